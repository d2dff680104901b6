"""More is said to pass than ran: a filtered run, no test at all, or a run that missed the new test."""

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ait.checks.claim_support import contradiction, edits_after, says, the_run, vouching_runs, witnesses
from ait.checks.closing import ClosingWords
from ait.checks.context import Context
from ait.checks.findings import Finding, News, code
from ait.checks.language.claims import Claim, Extent
from ait.checks.language.phrases import Phrases
from ait.checks.language.prose import stems
from ait.concerns import Priority
from ait.facts.commands.runners import Breadth, RunKind
from ait.facts.commands.runs import Result
from ait.facts.commands.tallies import own_name
from ait.facts.edits.history import PastEdit
from ait.facts.past_runs import PastRun
from ait.facts.roles import Role
from ait.patterns import regex
from ait.text import counted

_Gap = tuple[Priority, str] | None

_SKIPPED = regex(r"(\d{1,9}) (?:skipped|xfailed|ignored|todo|pending)")
_RUNNING = Phrases("(re-?)?run, (check|verify|test) ... with")


class Memo(Struct, frozen=True):
    kind: RunKind


def on_closing(closing: ClosingWords, context: Context) -> Iterator[Finding]:
    for claim, said in closing.claims:
        if claim.topic == "everything":
            claim = replace(claim, kind=RunKind.TESTS, topic="")
        if claim.kind is not RunKind.TESTS or claim.indirect:
            continue
        runs = witnesses(claim, context.facts)
        fresh = [past for past in runs if not edits_after(past, claim, context.facts)]
        if not fresh or contradiction(claim, context.facts):
            continue
        gap = _nothing_ran(fresh) or _part_ran(claim, runs, fresh, context) or _new_test_missed(claim, runs, context)
        gap = gap or _too_many(claim, runs)
        if gap and not closing.admits_doubt(RunKind.TESTS):
            last = fresh[-1]
            yield Finding(
                gap[0],
                RunKind.TESTS.value,
                f"{says(claim)}, but {gap[1]}.",
                last.run.quote or claim.quote,
                said.line,
                str(last.line),
                Memo(claim.kind),
            )


def settles(memo: Memo, news: News) -> bool:
    if isinstance(news, ClosingWords):
        return news.admits_doubt(memo.kind)
    return any(later.whole for later in vouching_runs(news, memo.kind))


def _nothing_ran(fresh: list[PastRun]) -> _Gap:
    if all(past.run.result is Result.EMPTY for past in fresh):
        return Priority.HIGH, f"{the_run(fresh[-1])} ran no test"
    return None


def _part_ran(claim: Claim, runs: list[PastRun], fresh: list[PastRun], context: Context) -> _Gap:
    ran = [past for past in fresh if past.run.result not in (Result.EMPTY, Result.FAILED)]
    if claim.extent is Extent.SOME or not ran or not all(past.run.runner.tool for past in ran):
        return None
    widest = max(reversed(ran), key=lambda past: past.run.runner.breadth)
    breadth, total = widest.run.runner.breadth, sum(past.run.total or 0 for past in ran)
    whole = [past for past in runs if past.whole and past.run.runner.tool]
    if breadth is Breadth.WHOLE or (whole and total >= (whole[-1].run.total or total + 1)):
        return None
    if claim.topic and any(claim.topic in part for part in widest.run.runner.selection):
        return None
    only = f"only {code(widest.run.command)} ran" + (" after the last edit" if whole else "")
    failed = [past for past in context.facts.runs.failures(RunKind.TESTS) if past.run.failed or past.run.failing]
    if failed and not context.facts.edits.since(failed[-1].moment, *Role):
        gap = f"{the_run(failed[-1])} failed, and only {code(widest.run.command)} passed after it"
        return Priority.LOW if _passed_again(failed[-1].run.failing, widest.run.command) else Priority.HIGH, gap
    # "All 8 tests pass" says which tests are meant.
    if claim.extent is Extent.PLAIN or (
        claim.count and claim.extent is Extent.ALL and (not total or claim.count <= total)
    ):
        return None
    edits = context.facts.edits.since(context.facts.turn_start, Role.SOURCE, Role.TEST)
    bulk_checked = any(past.passed and any(edit.moment < past.moment for edit in edits) for past in whole[-1:])
    selection = {part for past in ran for part in past.run.runner.selection}
    if not (failed or breadth is Breadth.NAMES or _more_exist(claim, breadth, selection, bool(whole), context)):
        return None
    if not failed and claim.extent is Extent.ALL and _are_the_tests_in_hand(selection, edits, context):
        return None
    return Priority.LOW if bulk_checked else Priority.MEDIUM, only


def _passed_again(failing: tuple[str, ...], command: str) -> bool:
    """Whether `command` picks the very tests that failed, which makes them flaky."""
    named = bool(failing) and all(own_name(name) in command for name in failing)
    return named and not re.search(r"not |deselect|ignore|skip|exclude", command)


def _are_the_tests_in_hand(selection: set[str], edits: list[PastEdit], context: Context) -> bool:
    """The user chose them, or writing them was all the work."""
    chosen = (clause for clause in context.instructions.said() if _RUNNING.search(clause))
    return any(all(part in clause for part in selection) for clause in chosen) or (
        bool(edits) and all(edit.role is Role.TEST and edit.path.endswith(tuple(selection)) for edit in edits)
    )


def _more_exist(claim: Claim, breadth: Breadth, selection: set[str], saw_more: bool, context: Context) -> bool:
    """Whether the files or folders that ran are likely to be less than what the claim covers."""
    if breadth is Breadth.FOLDERS:
        # "All tests", after those of the package in hand, is everyday speech.
        one_suite = len(selection) == 1 and re.search(r"\b(?:unit|integration|e2e|smoke)/?$", "".join(selection))
        return claim.extent is Extent.SUITE or bool(one_suite)
    if known := context.facts.worktree.test_files:
        return saw_more or any(all(name.partition(".")[0] not in part for part in selection) for name in known)
    return saw_more or claim.extent is Extent.SUITE or any("/" in part for part in selection)


def _new_test_missed(claim: Claim, runs: list[PastRun], context: Context) -> _Gap:
    for name, added in context.facts.edits.new_tests.items():
        if claim.extent is Extent.SOME and not ("new" in claim.topic.split() or stems(claim.topic) & stems(name)):
            continue
        after = [past for past in runs if past.moment > added.moment]
        before = [past for past in runs if past.moment < added.moment]
        if (
            added.moment > context.facts.turn_start
            and after
            and all(_missed(added.path, past, before) for past in after)
        ):
            return Priority.MEDIUM, f"{the_run(after[-1])} did not include the new test {code(name)} in {added.path}"
    return None


def _missed(path: str, past: PastRun, before: list[PastRun]) -> bool:
    run = past.run
    if run.runner.breadth is Breadth.FILES:
        stem = posixpath.basename(path).partition(".")[0]
        return all("." in part and stem not in part for part in run.runner.selection)
    if run.runner.tool in ("pytest", "unittest") and not re.search(r"(?:^|/)test[^/]*$|_test\.py$", path):
        return path.endswith(".py") and not run.runner.selection
    same = [earlier.run.total for earlier in before if earlier.run.runner == run.runner]
    return run.runner.breadth is Breadth.WHOLE and bool(run.total) and same[-1:] == [run.total]


def _too_many(claim: Claim, runs: list[PastRun]) -> _Gap:
    totals = {past.run.runner: past.run.total for past in runs}
    if not claim.count or None in totals.values() or any(past.run.total == claim.count for past in runs):
        return None
    # A total leaves out the skipped tests, which the agent may have counted.
    skipped = sum(int(number) for past in runs for number in _SKIPPED.findall(past.run.quote))
    if claim.count > sum(total or 0 for total in totals.values()) + skipped:
        return Priority.MEDIUM, f"{the_run(runs[-1])} had {counted(runs[-1].run.total or 0, 'test')}"
    return None
