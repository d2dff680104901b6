"""Which runs speak for or against a claim. The three checks on claims share this."""

import posixpath
import re
from collections.abc import Callable

from ait.checks.closing import ClosingWords
from ait.checks.findings import Step, code, shown
from ait.checks.language.claims import Claim, Extent
from ait.checks.language.prose import stems
from ait.checks.past import Past, Touch
from ait.facts.commands.runners import Breadth, RunKind
from ait.facts.commands.runs import Result
from ait.facts.logged import Logged
from ait.facts.roles import Role, is_scratch, locate

# Tests compile the code, and a compiler checks types.
_ALSO_SHOWN_BY = {
    RunKind.TESTS: (),
    RunKind.BUILD: (RunKind.TESTS, RunKind.TYPES, RunKind.LINT),
    RunKind.TYPES: (RunKind.BUILD,),
    RunKind.LINT: (RunKind.FORMAT,),
    RunKind.ANY: (RunKind.TESTS, RunKind.BUILD, RunKind.TYPES, RunKind.LINT, RunKind.FORMAT),
}


def witnesses(claim: Claim, past: Past) -> list[Logged]:
    """Every run that could be the ground for `claim`, oldest first."""
    runs = past.runs(*{claim.kind, RunKind.ANY, *_ALSO_SHOWN_BY[claim.kind]})
    if claim.kind is RunKind.TYPES:
        # A lint script often runs the type checker too.
        runs += [logged for logged in past.runs(RunKind.LINT) if logged.run.runner.tool.endswith(" lint")]
    return sorted(runs, key=lambda logged: logged.moment)


def contradiction(claim: Claim, past: Past) -> Logged | None:
    """The failed run that `claim` is about, if nothing has replaced it."""
    for kind in _kinds_meant(claim, past) if past.failures() else ():
        runs = [logged for logged in past.runs(kind) if not _is_trial(logged, past.root)] or past.runs(kind)
        named = [logged for logged in runs if _is_named(claim, logged)]
        if not runs or (claim.runner and not named and runs[-1].run.runner.tool != claim.runner.tool):
            continue
        latest = (named or runs)[-1]
        failures = [logged for logged in past.failures(kind) if logged in runs]
        if latest in failures:
            # Words that pick out some tests may well mean those of the run that passed.
            vague = claim.extent is Extent.SOME and not claim.runner and passed_otherwise(latest, past)
            if not vague and (named or _includes(claim, latest, past)):
                return latest
        # A run in one package does not speak for a failure in another.
        for failed in reversed(failures) if not named or claim.extent is Extent.SOME else ():
            if failed.moment > past.turn_start and failed.is_apart_from(latest) and _spans(claim, failed, past):
                return failed
    return None


def _kinds_meant(claim: Claim, past: Past) -> list[RunKind]:
    if claim.kind is RunKind.ANY and not claim.runner:
        return list(RunKind)
    if claim.kind is RunKind.BUILD and not claim.runner and not past.runs(RunKind.BUILD):
        # `tsc`, or a task that also tests, may be all the build there is.
        failed = (logged.run for logged in past.failures(RunKind.TYPES, RunKind.ANY))
        return [run.kind for run in failed if run.runner.tool == "tsc" or run.runner.tool.endswith(" build")]
    return [claim.kind]


def _is_trial(logged: Logged, root: str) -> bool:
    """Whether it ran on scratch files, and not on the project."""
    return all(is_scratch(locate(part, logged.folder, root)) for part in logged.run.runner.selection or ["."])


def _spans(claim: Claim, failed: Logged, past: Past) -> bool:
    """Whether `claim` takes in the package of a failed run that was not the latest."""
    if claim.runner or not failed.run.quote:
        return False
    if claim.extent is Extent.SOME:
        return failed.package != "." and posixpath.basename(failed.package) in claim.quote
    return _includes(claim, failed, past)


def passed_otherwise(failed: Logged, past: Past) -> list[Logged]:
    """Other commands that passed on the same code."""
    return [
        logged
        for logged in past.runs(failed.run.kind)
        if logged.passed
        and logged.run.command != failed.run.command
        and not past.edits_since(logged.moment, Role.SOURCE, Role.TEST)
    ]


def _is_named(claim: Claim, logged: Logged) -> bool:
    runner = logged.run.runner
    if claim.runner:
        return claim.runner == runner
    if claim.kind is not RunKind.TESTS:
        return bool(claim.topic) and runner.tool.startswith(claim.topic)
    return bool(stems(claim.topic) & stems(" ".join((runner.tool, *runner.selection))))


def _includes(claim: Claim, failed: Logged, past: Past) -> bool:
    """Whether the tests that are said to pass include one that failed."""
    if claim.extent is not Extent.SOME:
        return claim.topic != "unit" or not re.search(r"integration|e2e", f"{failed.run.command} {failed.run.failing}")
    if claim.runner:
        return claim.runner.breadth is Breadth.WHOLE
    names = " ".join(failed.run.failing)
    if {"new", "added", "regression"} & set(claim.topic.split()):
        return any(name in names for name in past.new_tests)
    if "failing" in claim.topic:
        return True
    # The agent picked these tests to prove its work, and ran no others.
    if failed.run.runner.breadth < Breadth.FOLDERS and claim.topic and past.runs(RunKind.TESTS) == [failed]:
        return True
    if claim.topic:
        files = " ".join(failed.failure.test_files) if failed.failure else ""
        return bool(stems(claim.topic)) and stems(claim.topic) <= stems(f"{names} {files}")
    # "The test passes" is belied only if no test of that run passed, and "both" if it ran just two.
    run = failed.run
    return run.total in (run.failed, claim.count) if run.total else run.runner.breadth is not Breadth.WHOLE


def edits_after(logged: Logged | None, claim: Claim, past: Past) -> list[Touch]:
    """The edits since a run that could change its result."""
    roles = (Role.SOURCE,) if claim.kind is RunKind.BUILD else (Role.SOURCE, Role.TEST)
    edits = past.edits_since(logged.moment if logged else 0, *roles)
    endings = logged.run.runner.endings if logged and claim.extent is not Extent.SUITE else ()
    return [touch for touch in edits if not endings or touch.path.endswith(endings)]


def says(claim: Claim) -> str:
    return f'Says "{shown(claim.quote)}"'


def the_run(logged: Logged) -> str:
    command = re.sub(r"^(?:env +)?(?:\w+=[^\s'\"]* +)*", "", logged.run.command)
    return f"the last run of {code(command)}" if command else "the last reported run"


def settled_by_a_run(
    kind: RunKind, suffices: Callable[[Logged], bool], retracts: Callable[[ClosingWords, RunKind], bool]
) -> Callable[[Step], bool]:
    """A claim is settled once it has come true, or the agent has taken it back."""

    def settles(step: Step) -> bool:
        if isinstance(step, ClosingWords):
            return retracts(step, kind)
        return bool(step.runs) and any(
            (kind in (run.kind, RunKind.ANY) or run.kind is RunKind.ANY)
            and (run.result is Result.PASSED or (run.result is Result.UNKNOWN and bool(run.runner.tool)))
            and suffices(Logged(run, 0, step.line, step.folder))
            for run in step.runs
        )

    return settles
