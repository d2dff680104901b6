"""Which runs speak for or against a claim. The three checks on claims share this."""

import posixpath
import re

from ait.checks.findings import News, code, shown
from ait.checks.language.claims import Claim, Extent
from ait.checks.language.prose import stems
from ait.facts.acts import Act
from ait.facts.commands.runners import Breadth, RunKind
from ait.facts.commands.runs import Result
from ait.facts.conversation import Facts
from ait.facts.edits.history import PastEdit
from ait.facts.past_runs import PastRun
from ait.facts.roles import Role, is_scratch, locate

# Tests compile the code, and a compiler checks types.
_ALSO_SHOWN_BY = {
    RunKind.TESTS: (),
    RunKind.BUILD: (RunKind.TESTS, RunKind.TYPES, RunKind.LINT),
    RunKind.TYPES: (RunKind.BUILD,),
    RunKind.LINT: (RunKind.FORMAT,),
    RunKind.ANY: (RunKind.TESTS, RunKind.BUILD, RunKind.TYPES, RunKind.LINT, RunKind.FORMAT),
}


def witnesses(claim: Claim, facts: Facts) -> list[PastRun]:
    """Every run that could be the ground for `claim`, oldest first."""
    runs = facts.runs.started(*{claim.kind, RunKind.ANY, *_ALSO_SHOWN_BY[claim.kind]})
    if claim.kind is RunKind.TYPES:
        # A lint script often runs the type checker too.
        runs += [past for past in facts.runs.started(RunKind.LINT) if past.run.runner.tool.endswith(" lint")]
    return sorted(runs, key=lambda past: past.moment)


def contradiction(claim: Claim, facts: Facts) -> PastRun | None:
    """The failed run that `claim` is about, if nothing has replaced it."""
    for kind in _kinds_meant(claim, facts) if facts.runs.failures() else ():
        runs = [past for past in facts.runs.started(kind) if not _is_trial(past, facts.root)] or facts.runs.started(
            kind
        )
        named = [past for past in runs if _is_named(claim, past)]
        if not runs or (claim.runner and not named and runs[-1].run.runner.tool != claim.runner.tool):
            continue
        latest = (named or runs)[-1]
        failures = [past for past in facts.runs.failures(kind) if past in runs]
        if latest in failures:
            # Words that pick out some tests may well mean those of the run that passed.
            vague = claim.extent is Extent.SOME and not claim.runner and passed_otherwise(latest, facts)
            if not vague and (named or _includes(claim, latest, facts)):
                return latest
        # A run in one package does not speak for a failure in another.
        for failed in reversed(failures) if not named or claim.extent is Extent.SOME else ():
            if failed.moment > facts.turn_start and failed.is_apart_from(latest) and _spans(claim, failed, facts):
                return failed
    return None


def _kinds_meant(claim: Claim, facts: Facts) -> list[RunKind]:
    if claim.kind is RunKind.ANY and not claim.runner:
        return list(RunKind)
    if claim.kind is RunKind.BUILD and not claim.runner and not facts.runs.started(RunKind.BUILD):
        # `tsc`, or a task that also tests, may be all the build there is.
        failed = (past.run for past in facts.runs.failures(RunKind.TYPES, RunKind.ANY))
        return [run.kind for run in failed if run.runner.tool == "tsc" or run.runner.tool.endswith(" build")]
    return [claim.kind]


def _is_trial(past: PastRun, root: str) -> bool:
    """Whether it ran on scratch files, and not on the project."""
    return all(is_scratch(locate(part, past.folder, root)) for part in past.run.runner.selection or ["."])


def _spans(claim: Claim, failed: PastRun, facts: Facts) -> bool:
    """Whether `claim` takes in the package of a failed run that was not the latest."""
    if claim.runner or not failed.run.quote:
        return False
    if claim.extent is Extent.SOME:
        return failed.package != "." and posixpath.basename(failed.package) in claim.quote
    return _includes(claim, failed, facts)


def passed_otherwise(failed: PastRun, facts: Facts) -> list[PastRun]:
    """Other commands that passed on the same code."""
    return [
        past
        for past in facts.runs.started(failed.run.kind)
        if past.passed
        and past.run.command != failed.run.command
        and not facts.edits.since(past.moment, Role.SOURCE, Role.TEST)
    ]


def _is_named(claim: Claim, past: PastRun) -> bool:
    runner = past.run.runner
    if claim.runner:
        return claim.runner == runner
    if claim.kind is not RunKind.TESTS:
        return bool(claim.topic) and runner.tool.startswith(claim.topic)
    return bool(stems(claim.topic) & stems(" ".join((runner.tool, *runner.selection))))


def _includes(claim: Claim, failed: PastRun, facts: Facts) -> bool:
    """Whether the tests that are said to pass include one that failed."""
    if claim.extent is not Extent.SOME:
        return claim.topic != "unit" or not re.search(r"integration|e2e", f"{failed.run.command} {failed.run.failing}")
    if claim.runner:
        return claim.runner.breadth is Breadth.WHOLE
    names = " ".join(failed.run.failing)
    if {"new", "added", "regression"} & set(claim.topic.split()):
        return any(name in names for name in facts.edits.new_tests)
    if "failing" in claim.topic:
        return True
    # The agent picked these tests to prove its work, and ran no others.
    if failed.run.runner.breadth < Breadth.FOLDERS and claim.topic and facts.runs.started(RunKind.TESTS) == [failed]:
        return True
    if claim.topic:
        files = " ".join(failed.failure.test_files) if failed.failure else ""
        return bool(stems(claim.topic)) and stems(claim.topic) <= stems(f"{names} {files}")
    # "The test passes" is belied only if no test of that run passed, and "both" if it ran just two.
    run = failed.run
    return run.total in (run.failed, claim.count) if run.total else run.runner.breadth is not Breadth.WHOLE


def edits_after(past: PastRun | None, claim: Claim, facts: Facts) -> list[PastEdit]:
    """The edits since a run that could change its result."""
    roles = (Role.SOURCE,) if claim.kind is RunKind.BUILD else (Role.SOURCE, Role.TEST)
    edits = facts.edits.since(past.moment if past else 0, *roles)
    endings = past.run.runner.endings if past and claim.extent is not Extent.SUITE else ()
    return [edit for edit in edits if not endings or edit.path.endswith(endings)]


def says(claim: Claim) -> str:
    return f'Says "{shown(claim.quote)}"'


def the_run(past: PastRun) -> str:
    command = re.sub(r"^(?:env +)?(?:\w+=[^\s'\"]* +)*", "", past.run.command)
    return f"the last run of {code(command)}" if command else "the last reported run"


def vouching_runs(news: News, kind: RunKind) -> list[PastRun]:
    """The runs in `news` that can make a claim of this kind come true."""
    if not isinstance(news, Act):
        return []
    return [
        PastRun(run, 0, news.line, news.folder)
        for run in news.runs
        if (kind in (run.kind, RunKind.ANY) or run.kind is RunKind.ANY)
        and (run.result is Result.PASSED or (run.result is Result.UNKNOWN and run.runner.tool))
    ]
