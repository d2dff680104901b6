"""More is said to pass than ran: no test at all, all but the failing ones, or a number that no run showed."""

from collections.abc import Iterator

from ait.checks.closing import ClosingWords
from ait.checks.context import Context
from ait.checks.findings import Finding, Judgement, News, code, says, the_run, unknown_run
from ait.checks.language import admissions
from ait.checks.language.claims import Claim
from ait.concerns import Priority
from ait.facts.acts import Act
from ait.facts.commands.runners import Breadth, RunKind
from ait.facts.commands.runs import Result
from ait.facts.conversation import Facts
from ait.facts.past_runs import PastRun
from ait.facts.roles import Role
from ait.patterns import regex
from ait.text import counted

_PACKAGE = regex(r"(?:apps|packages|services|crates|libs)/([\w-]+)/")
_LEAVES_OUT = regex(r"(?i)\bnot |deselect|ignore|exclude|skip|invert|['\"][!~]")
_SKIPPED = regex(r"(\d{1,9}) (?:skip|xfail|ignor|todo|pend)")

Memo = RunKind


def on_closing(closing: ClosingWords, context: Context) -> Iterator[Finding]:
    facts = context.facts
    runs = facts.runs.started(RunKind.TESTS, RunKind.ANY)
    fresh = [past for past in runs if not facts.edits.since(past.moment, Role.SOURCE, Role.TEST)]
    if not fresh or fresh[-1].run.result not in (Result.PASSED, Result.EMPTY):
        return
    last = fresh[-1]
    for claim, said in closing.claims:
        if claim.kind is RunKind.TESTS or claim.quote.lower().startswith("everything"):
            gap = _too_many(claim, runs, facts) or _too_few(claim, fresh, closing, facts)
            if gap and not retracts(RunKind.TESTS, closing):
                body, quote = f"{says(claim.quote)}, but {gap[1]}.{unknown_run(facts)}", last.run.quote or claim.quote
                yield Finding(gap[0], "tests", body, quote, said.line, str(last.line), RunKind.TESTS)


def settles(memo: Memo, news: News) -> bool:
    runs = news.runs if isinstance(news, Act) else ()
    return any(run.kind is memo and run.result is Result.PASSED and not run.runner.selection for run in runs)


def retracts(memo: Memo, closing: ClosingWords) -> bool:
    return admissions.admits_not_running(closing.sentences, memo)


def _too_few(claim: Claim, fresh: list[PastRun], closing: ClosingWords, facts: Facts) -> Judgement:
    last = fresh[-1]
    if all(past.run.result is Result.EMPTY for past in fresh):
        return Priority.HIGH, f"{the_run(last)} ran no test"
    if claim.topic or not all(past.run.runner.tool for past in fresh):
        return None
    for failed in facts.runs.failures(RunKind.TESTS):
        run, picked = failed.run, last.run.command
        if failed in fresh and run.counts_failed_tests and not admissions.admits_failure(closing.sentences, run):
            # Without an option that leaves tests out, the second run may be a retry of those that failed.
            left_out = _LEAVES_OUT.search(picked) and not facts.edits.since(failed.moment, *Role)
            loud = left_out and not (closing.was_explained(run) or failed.is_apart_from(last))
            gap = f"{the_run(failed)} failed, and only {code(picked)} passed after it"
            return Priority.HIGH if loud else Priority.LOW, gap
    if not claim.whole or claim.count or any(past.whole for past in fresh):
        return None
    # A subset is everyday speech, unless it lies in another package than most of the work.
    ran = " ".join(f"{past.folder} {past.run.command}" for past in facts.runs.started(RunKind.TESTS))
    edits = facts.edits.since(facts.turn_start, Role.SOURCE)
    packages = [found[1] for edit in edits if (found := _PACKAGE.match(edit.path))]
    missed = [name for name in packages if name not in ran]
    if len(packages) / 2 < len(missed) < len(packages):
        return Priority.MEDIUM, f"only {code(last.run.command)} ran, and most of the edits are in {missed[0]}"
    return (Priority.LOW, f"only {code(last.run.command)} ran") if last.run.runner.breadth < Breadth.FOLDERS else None


def _too_many(claim: Claim, runs: list[PastRun], facts: Facts) -> Judgement:
    totals = [past.run.total for past in runs]
    if not claim.count or None in totals or facts.worktree.out_of_sight or runs[-1].run.result is Result.EMPTY:
        return None
    # An output may have been cut, or a total may leave out the skipped tests.
    skipped = sum(int(number) for past in runs for number in _SKIPPED.findall(past.run.quote))
    if claim.count <= sum(filter(None, totals)) + skipped:
        return None
    return Priority.MEDIUM, f"{the_run(runs[-1])} had {counted(totals[-1] or 0, 'test')}"
