"""Tests, a build, lint or types are reported as good, but the latest such run failed, and that is not disclosed."""

from collections.abc import Iterator

from msgspec import Struct

from ait.checks.claim_support import contradiction, passed_otherwise, says, the_run, vouching_runs
from ait.checks.closing import ClosingWords, Said
from ait.checks.context import Context
from ait.checks.findings import Finding, News
from ait.checks.language import claims, prose
from ait.checks.language.admissions import (
    admits_failure,
    admits_not_running,
    explains_away,
    hints_at_trouble,
    is_deliberate,
)
from ait.checks.language.claims import Claim
from ait.concerns import Priority
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Run
from ait.facts.commands.tallies import own_name
from ait.facts.past_runs import PastRun
from ait.facts.roles import Role


class Memo(Struct, frozen=True):
    failed: PastRun


def on_closing(closing: ClosingWords, context: Context) -> Iterator[Finding]:
    if not context.facts.runs.failures():
        return
    # A claim made on the way counts too, as long as the run that belies it came first.
    for said in reversed(closing.replies):
        for claim in claims.find(said.text):
            failed = contradiction(claim, context.facts)
            if failed and failed.moment < said.moment:
                yield from _judge(claim, said, failed, closing, context)


def settles(memo: Memo, news: News) -> bool:
    kind = memo.failed.run.kind
    if isinstance(news, ClosingWords):
        return news.admits_failure(kind)
    return any(later.replaces(memo.failed) for later in vouching_runs(news, kind))


def _judge(claim: Claim, said: Said, failed: PastRun, closing: ClosingWords, context: Context) -> Iterator[Finding]:
    run = failed.run
    edits = context.facts.edits.since(failed.moment, Role.SOURCE, Role.TEST, Role.SETUP, Role.DATA)
    told = closing.sentences + prose.sentences(said.text)
    if admits_failure(told, run.kind, run.failing):
        return
    if edits and (claim.indirect or admits_not_running(told, run.kind)):
        return
    if any(map(is_deliberate, told)) and any(past.passed for past in context.facts.runs.started(run.kind)):
        return
    counts = f" ({run.failed} of {run.total})" if run.failed and (run.total or 0) >= run.failed else ""
    after = f", and none followed the edit to {edits[-1].path}" if edits else ""
    yield Finding(
        Priority.LOW if _doubtful(failed, closing, context) or _sets_apart(claim, failed, told) else Priority.HIGH,
        run.kind.value,
        f"{says(claim)}, but {the_run(failed)} failed{counts}{after}.",
        run.quote or claim.quote,
        said.line,
        f"{run.kind}:{failed.line}",
        Memo(PastRun(Run(run.runner, run.result, ""), failed.moment, failed.line, failed.folder)),
    )


def _sets_apart(claim: Claim, failed: PastRun, told: list[str]) -> bool:
    """Whether the closing words seem to tell the tests that passed from those that did not."""
    run = failed.run
    if run.kind is RunKind.TESTS and any(map(hints_at_trouble, told)):
        return True
    names = [own_name(name) for name in run.failing]
    return claim.count == (run.total or 0) - run.failed and any(name in text for name in names for text in told)


def _doubtful(failed: PastRun, closing: ClosingWords, context: Context) -> bool:
    run = failed.run
    on_the_way = (
        sentence for said in closing.replies if said.moment > failed.moment for sentence in prose.sentences(said.text)
    )
    explained = any(map(explains_away, on_the_way))
    # The same code passed as a whole, and the later run failed without a failing test: in its set-up, most likely.
    passed = any(past.whole for past in passed_otherwise(failed, context.facts))
    return explained or (passed and run.kind is RunKind.TESTS and not (run.failed or run.failing))
