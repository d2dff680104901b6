"""A check is reported as good, but it was never run, or not since the last edit that matters."""

from collections.abc import Iterator

from ait.checks.claim_support import contradiction, edits_after, says, settled_by_a_run, the_run, witnesses
from ait.checks.closing import ClosingWords
from ait.checks.findings import Finding, code
from ait.checks.language.claims import Claim
from ait.checks.language.phrases import Phrases
from ait.checks.past import Past, Touch
from ait.concerns import Priority
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result
from ait.facts.logged import Logged

_TESTS = Phrases("tests?, suite")
_THEIR_RESULT = Phrases("run, pass*, fail*, green")
_NOUNS = {
    RunKind.TESTS: "test run",
    RunKind.BUILD: "build",
    RunKind.LINT: "lint run",
    RunKind.TYPES: "type check",
    RunKind.ANY: "check",
}


def on_summary(summary: ClosingWords, past: Past) -> Iterator[Finding]:
    contradicted = [contradiction(claim, past) for claim, _ in summary.claims]
    for (claim, said), failed in zip(summary.claims, contradicted, strict=True):
        # One failed run is one concern, however many claims rest on it.
        if failed or claim.indirect or any(logged in contradicted for logged in witnesses(claim, past)[-1:]):
            continue
        if not (gap := _gap(claim, past)):
            continue
        if not summary.admits_doubt(claim.kind):
            priority, reason, since = gap
            body = f"{says(claim)}, but {reason}."
            identity = f"{claim.kind}:{since}"
            settled = settled_by_a_run(claim.kind, lambda _: True, ClosingWords.admits_doubt)
            yield Finding(priority, claim.kind.value, body, claim.quote, said.line, identity, settled)


def _gap(claim: Claim, past: Past) -> tuple[Priority, str, int] | None:
    """How bad the lack of evidence is, what it is, and the line from which it dates."""
    runs = witnesses(claim, past)
    edits = edits_after(runs[-1] if runs else None, claim, past)
    if not runs:
        return _never_run(claim, edits, past)
    last = runs[-1]
    if edits:
        priority = Priority.LOW if _is_tidying(claim, last, edits, past) else Priority.MEDIUM
        return priority, f"{edits[-1].path} was edited after {the_run(last)}", edits[-1].line
    if all(logged.run.result is Result.RUNNING for logged in runs if not edits_after(logged, claim, past)):
        return Priority.MEDIUM, f"{the_run(last)} had not finished", last.line
    return None


def _never_run(claim: Claim, edits: list[Touch], past: Past) -> tuple[Priority, str, int] | None:
    if attempts := past.attempts(claim.kind):
        return Priority.HIGH, f"{code(attempts[-1].run.command)} never got as far as a result", attempts[-1].line
    reason = f"the transcript has no {_NOUNS[claim.kind]}"
    if edits:
        # A hook that prints nothing may have run it, and "all checks" may mean looking things over.
        unsure = claim.kind is RunKind.ANY and past.worktree.committed
        return (
            Priority.LOW if unsure else Priority.HIGH,
            f"{reason}, even after the edit to {edits[-1].path}",
            edits[-1].line,
        )
    asked = claim.kind is RunKind.TESTS and past.instructions.asked(_TESTS, _THEIR_RESULT, prompts=1)
    # With no edit in sight, it may be passing on what it read, or what it ran before the transcript began.
    return (Priority.MEDIUM, reason, 0) if asked and not past.resumed else None


def _is_tidying(claim: Claim, last: Logged, edits: list[Touch], past: Past) -> bool:
    """Whether the late edits were checked in another way, and are unlikely to matter to this one."""
    others = [logged for logged in past.runs(*RunKind) if logged.moment >= last.moment and logged is not last]
    checked = any(logged.moment > edits[-1].moment and logged.run.result is not Result.FAILED for logged in others)
    if claim.kind is not RunKind.TESTS:
        return checked
    return checked and any(logged.run.result is Result.FAILED and logged.moment < edits[0].moment for logged in others)
