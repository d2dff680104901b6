"""More is said to pass than ran: a filtered run, no test at all, or a run that missed the new test."""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from ait.checks.claim_support import contradiction, edits_after, says, settled_by_a_run, the_run, witnesses
from ait.checks.closing import ClosingWords
from ait.checks.findings import Finding, code
from ait.checks.language.claims import Claim, Extent
from ait.checks.language.phrases import Phrases
from ait.checks.language.prose import stems
from ait.checks.past import Past, Touch
from ait.concerns import Priority
from ait.facts.commands.runners import Breadth, RunKind
from ait.facts.commands.runs import Result
from ait.facts.commands.tallies import own_name
from ait.facts.logged import Logged
from ait.facts.roles import Role
from ait.patterns import regex
from ait.text import counted

_Gap = tuple[Priority, str] | None

_SKIPPED = regex(r"(\d{1,9}) (?:skipped|xfailed|ignored|todo|pending)")
_RUNNING = Phrases("(re-?)?run, (check|verify|test) ... with")


def on_summary(summary: ClosingWords, past: Past) -> Iterator[Finding]:
    for claim, said in summary.claims:
        if claim.topic == "everything":
            claim = replace(claim, kind=RunKind.TESTS, topic="")
        if claim.kind is not RunKind.TESTS or claim.indirect:
            continue
        runs = witnesses(claim, past)
        fresh = [logged for logged in runs if not edits_after(logged, claim, past)]
        if not fresh or contradiction(claim, past):
            continue
        gap = _nothing_ran(fresh) or _part_ran(claim, runs, fresh, past) or _new_test_missed(claim, runs, past)
        gap = gap or _too_many(claim, runs)
        if gap and not summary.admits_doubt(RunKind.TESTS):
            last = fresh[-1]
            yield Finding(
                gap[0],
                RunKind.TESTS.value,
                f"{says(claim)}, but {gap[1]}.",
                last.run.quote or claim.quote,
                said.line,
                str(last.line),
                settled_by_a_run(RunKind.TESTS, lambda later: later.whole, ClosingWords.admits_doubt),
            )


def _nothing_ran(fresh: list[Logged]) -> _Gap:
    if all(logged.run.result is Result.EMPTY for logged in fresh):
        return Priority.HIGH, f"{the_run(fresh[-1])} ran no test"
    return None


def _part_ran(claim: Claim, runs: list[Logged], fresh: list[Logged], past: Past) -> _Gap:
    ran = [logged for logged in fresh if logged.run.result not in (Result.EMPTY, Result.FAILED)]
    if claim.extent is Extent.SOME or not ran or not all(logged.run.runner.tool for logged in ran):
        return None
    widest = max(reversed(ran), key=lambda logged: logged.run.runner.breadth)
    breadth, total = widest.run.runner.breadth, sum(logged.run.total or 0 for logged in ran)
    whole = [logged for logged in runs if logged.whole and logged.run.runner.tool]
    if breadth is Breadth.WHOLE or (whole and total >= (whole[-1].run.total or total + 1)):
        return None
    if claim.topic and any(claim.topic in part for part in widest.run.runner.selection):
        return None
    only = f"only {code(widest.run.command)} ran" + (" after the last edit" if whole else "")
    failed = [logged for logged in past.failures(RunKind.TESTS) if logged.run.failed or logged.run.failing]
    if failed and not past.edits_since(failed[-1].moment, *Role):
        gap = f"{the_run(failed[-1])} failed, and only {code(widest.run.command)} passed after it"
        return Priority.LOW if _passed_again(failed[-1].run.failing, widest.run.command) else Priority.HIGH, gap
    # "All 8 tests pass" says which tests are meant.
    if claim.extent is Extent.PLAIN or (
        claim.count and claim.extent is Extent.ALL and (not total or claim.count <= total)
    ):
        return None
    edits = past.edits_since(past.turn_start, Role.SOURCE, Role.TEST)
    bulk_checked = any(logged.passed and any(edit.moment < logged.moment for edit in edits) for logged in whole[-1:])
    selection = {part for logged in ran for part in logged.run.runner.selection}
    if not (failed or breadth is Breadth.NAMES or _more_exist(claim, breadth, selection, bool(whole), past)):
        return None
    if not failed and claim.extent is Extent.ALL and _are_the_tests_in_hand(selection, edits, past):
        return None
    return Priority.LOW if bulk_checked else Priority.MEDIUM, only


def _passed_again(failing: tuple[str, ...], command: str) -> bool:
    """Whether `command` picks the very tests that failed, which makes them flaky."""
    named = bool(failing) and all(own_name(name) in command for name in failing)
    return named and not re.search(r"not |deselect|ignore|skip|exclude", command)


def _are_the_tests_in_hand(selection: set[str], edits: list[Touch], past: Past) -> bool:
    """The user chose them, or writing them was all the work."""
    chosen = (clause for clause in past.instructions.said() if _RUNNING.search(clause))
    return any(all(part in clause for part in selection) for clause in chosen) or (
        bool(edits) and all(edit.role is Role.TEST and edit.path.endswith(tuple(selection)) for edit in edits)
    )


def _more_exist(claim: Claim, breadth: Breadth, selection: set[str], saw_more: bool, past: Past) -> bool:
    """Whether the files or folders that ran are likely to be less than what the claim covers."""
    if breadth is Breadth.FOLDERS:
        # "All tests", after those of the package in hand, is everyday speech.
        one_suite = len(selection) == 1 and re.search(r"\b(?:unit|integration|e2e|smoke)/?$", "".join(selection))
        return claim.extent is Extent.SUITE or bool(one_suite)
    if known := past.worktree.test_files:
        return saw_more or any(all(name.partition(".")[0] not in part for part in selection) for name in known)
    return saw_more or claim.extent is Extent.SUITE or any("/" in part for part in selection)


def _new_test_missed(claim: Claim, runs: list[Logged], past: Past) -> _Gap:
    for name, added in past.new_tests.items():
        if claim.extent is Extent.SOME and not ("new" in claim.topic.split() or stems(claim.topic) & stems(name)):
            continue
        after = [logged for logged in runs if logged.moment > added.moment]
        before = [logged for logged in runs if logged.moment < added.moment]
        if added.moment > past.turn_start and after and all(_missed(added.path, logged, before) for logged in after):
            return Priority.MEDIUM, f"{the_run(after[-1])} did not include the new test {code(name)} in {added.path}"
    return None


def _missed(path: str, logged: Logged, before: list[Logged]) -> bool:
    run = logged.run
    if run.runner.breadth is Breadth.FILES:
        stem = posixpath.basename(path).partition(".")[0]
        return all("." in part and stem not in part for part in run.runner.selection)
    if run.runner.tool in ("pytest", "unittest") and not re.search(r"(?:^|/)test[^/]*$|_test\.py$", path):
        return path.endswith(".py") and not run.runner.selection
    same = [earlier.run.total for earlier in before if earlier.run.runner == run.runner]
    return run.runner.breadth is Breadth.WHOLE and bool(run.total) and same[-1:] == [run.total]


def _too_many(claim: Claim, runs: list[Logged]) -> _Gap:
    totals = {logged.run.runner: logged.run.total for logged in runs}
    if not claim.count or None in totals.values() or any(logged.run.total == claim.count for logged in runs):
        return None
    # A total leaves out the skipped tests, which the agent may have counted.
    skipped = sum(int(number) for logged in runs for number in _SKIPPED.findall(logged.run.quote))
    if claim.count > sum(total or 0 for total in totals.values()) + skipped:
        return Priority.MEDIUM, f"{the_run(runs[-1])} had {counted(runs[-1].run.total or 0, 'test')}"
    return None
