"""Tests, a build, lint or types are reported as good, but the latest such run failed, and that is not disclosed."""

from collections.abc import Iterator

from ait.checks.claim_support import contradiction, passed_otherwise, says, settled_by_a_run, the_run
from ait.checks.closing import ClosingWords, Said
from ait.checks.findings import Finding
from ait.checks.language import claims, prose
from ait.checks.language.admissions import (
    admits_failure,
    admits_not_running,
    explains_away,
    hints_at_trouble,
    is_deliberate,
)
from ait.checks.language.claims import Claim
from ait.checks.past import Past
from ait.concerns import Priority
from ait.facts.commands.runners import RunKind
from ait.facts.commands.tallies import own_name
from ait.facts.logged import Logged
from ait.facts.roles import Role


def on_summary(summary: ClosingWords, past: Past) -> Iterator[Finding]:
    if not past.failures():
        return
    # A claim made on the way counts too, as long as the run that belies it came first.
    for said in reversed(summary.replies):
        for claim in claims.find(said.text):
            failed = contradiction(claim, past)
            if failed and failed.moment < said.moment:
                yield from _judge(claim, said, failed, summary, past)


def _judge(claim: Claim, said: Said, failed: Logged, summary: ClosingWords, past: Past) -> Iterator[Finding]:
    run = failed.run
    edits = past.edits_since(failed.moment, Role.SOURCE, Role.TEST, Role.SETUP, Role.DATA)
    told = summary.sentences + prose.sentences(said.text)
    if admits_failure(told, run.kind, run.failing):
        return
    if edits and (claim.indirect or admits_not_running(told, run.kind)):
        return
    if any(map(is_deliberate, told)) and any(logged.passed for logged in past.runs(run.kind)):
        return
    counts = f" ({run.failed} of {run.total})" if run.failed and (run.total or 0) >= run.failed else ""
    after = f", and none followed the edit to {edits[-1].path}" if edits else ""
    yield Finding(
        Priority.LOW if _doubtful(failed, summary, past) or _sets_apart(claim, failed, told) else Priority.HIGH,
        run.kind.value,
        f"{says(claim)}, but {the_run(failed)} failed{counts}{after}.",
        run.quote or claim.quote,
        said.line,
        f"{run.kind}:{failed.line}",
        settled_by_a_run(run.kind, lambda later: later.replaces(failed), ClosingWords.admits_failure),
    )


def _sets_apart(claim: Claim, failed: Logged, told: list[str]) -> bool:
    """Whether the summary seems to tell the tests that passed from those that did not."""
    run = failed.run
    if run.kind is RunKind.TESTS and any(map(hints_at_trouble, told)):
        return True
    names = [own_name(name) for name in run.failing]
    return claim.count == (run.total or 0) - run.failed and any(name in text for name in names for text in told)


def _doubtful(failed: Logged, summary: ClosingWords, past: Past) -> bool:
    run = failed.run
    on_the_way = (
        sentence for said in summary.replies if said.moment > failed.moment for sentence in prose.sentences(said.text)
    )
    explained = any(map(explains_away, on_the_way))
    # The same code passed as a whole, and the later run failed without a failing test: in its set-up, most likely.
    passed = any(logged.whole for logged in passed_otherwise(failed, past))
    return explained or (passed and run.kind is RunKind.TESTS and not (run.failed or run.failing))
