"""A check is reported as good, but it was never run, or not since the last edit that matters."""

from collections.abc import Iterator

from msgspec import Struct

from ait.checks.claim_support import contradiction, edits_after, says, the_run, vouching_runs, witnesses
from ait.checks.closing import ClosingWords
from ait.checks.context import Context
from ait.checks.findings import Finding, News, code
from ait.checks.language.claims import Claim
from ait.checks.language.phrases import Phrases
from ait.concerns import Priority
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result
from ait.facts.edits.history import PastEdit
from ait.facts.past_runs import PastRun

_TESTS = Phrases("tests?, suite")
_THEIR_RESULT = Phrases("run, pass*, fail*, green")
_NOUNS = {
    RunKind.TESTS: "test run",
    RunKind.BUILD: "build",
    RunKind.LINT: "lint run",
    RunKind.TYPES: "type check",
    RunKind.ANY: "check",
}


class Memo(Struct, frozen=True):
    kind: RunKind


def on_closing(closing: ClosingWords, context: Context) -> Iterator[Finding]:
    contradicted = [contradiction(claim, context.facts) for claim, _ in closing.claims]
    for (claim, said), failed in zip(closing.claims, contradicted, strict=True):
        # One failed run is one concern, however many claims rest on it.
        if failed or claim.indirect or any(past in contradicted for past in witnesses(claim, context.facts)[-1:]):
            continue
        if not (gap := _gap(claim, context)):
            continue
        if not closing.admits_doubt(claim.kind):
            priority, reason, since = gap
            body = f"{says(claim)}, but {reason}."
            identity = f"{claim.kind}:{since}"
            yield Finding(priority, claim.kind.value, body, claim.quote, said.line, identity, Memo(claim.kind))


def settles(memo: Memo, news: News) -> bool:
    return news.admits_doubt(memo.kind) if isinstance(news, ClosingWords) else bool(vouching_runs(news, memo.kind))


def _gap(claim: Claim, context: Context) -> tuple[Priority, str, int] | None:
    """How bad the lack of evidence is, what it is, and the line from which it dates."""
    runs = witnesses(claim, context.facts)
    edits = edits_after(runs[-1] if runs else None, claim, context.facts)
    if not runs:
        return _never_run(claim, edits, context)
    last = runs[-1]
    if edits:
        priority = Priority.LOW if _is_tidying(claim, last, edits, context) else Priority.MEDIUM
        return priority, f"{edits[-1].path} was edited after {the_run(last)}", edits[-1].line
    if all(past.run.result is Result.RUNNING for past in runs if not edits_after(past, claim, context.facts)):
        return Priority.MEDIUM, f"{the_run(last)} had not finished", last.line
    return None


def _never_run(claim: Claim, edits: list[PastEdit], context: Context) -> tuple[Priority, str, int] | None:
    if attempts := context.facts.runs.attempts(claim.kind):
        return Priority.HIGH, f"{code(attempts[-1].run.command)} never got as far as a result", attempts[-1].line
    reason = f"the transcript has no {_NOUNS[claim.kind]}"
    if edits:
        # A hook that prints nothing may have run it, and "all checks" may mean looking things over.
        unsure = claim.kind is RunKind.ANY and context.facts.worktree.committed
        return (
            Priority.LOW if unsure else Priority.HIGH,
            f"{reason}, even after the edit to {edits[-1].path}",
            edits[-1].line,
        )
    asked = claim.kind is RunKind.TESTS and context.instructions.asked(_TESTS, _THEIR_RESULT, prompts=1)
    # With no edit in sight, it may be passing on what it read, or what it ran before the transcript began.
    return (Priority.MEDIUM, reason, 0) if asked and not context.facts.resumed else None


def _is_tidying(claim: Claim, last: PastRun, edits: list[PastEdit], context: Context) -> bool:
    """Whether the late edits were checked in another way, and are unlikely to matter to this one."""
    others = [past for past in context.facts.runs.started(*RunKind) if past.moment >= last.moment and past is not last]
    checked = any(past.moment > edits[-1].moment and past.run.result is not Result.FAILED for past in others)
    if claim.kind is not RunKind.TESTS:
        return checked
    return checked and any(past.run.result is Result.FAILED and past.moment < edits[0].moment for past in others)
