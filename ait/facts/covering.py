"""Whether a later test run takes the place of an earlier one."""

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ait.facts.commands.runners import RERUNS_FAILED, Breadth, Runner
from ait.facts.commands.runs import CI, Result
from ait.facts.commands.tallies import MAX_NAMES
from ait.patterns import regex, word_set

if TYPE_CHECKING:
    from ait.facts.past_runs import PastRun

_APART_SUITE = regex(r"e2e|playwright|cypress|integration|smoke")
_EVERY_SUITE = regex(r"\b(?:all|ci|checks?|verify)\b")
_JAVASCRIPT = word_set("npm pnpm yarn bun deno node jest vitest mocha playwright cypress turbo nx ng")
_OWN_LANGUAGE = word_set("pytest unittest go cargo dotnet swift xcodebuild mix rspec phpunit flutter gradlew mvn")
_OPEN = (Result.RUNNING, Result.UNKNOWN)
_SAME_LANGUAGE = {"unittest": "pytest", "xcodebuild": "swift"}


def settles(later: "PastRun", earlier: "PastRun") -> bool:
    """A failure is settled by a run that covers it, or that covers the part of it that failed."""
    result, before = later.run.result, earlier.run.result
    in_ci = later.run.runner.tool == earlier.run.runner.tool == CI
    if (before is Result.RUNNING and later.run.command == earlier.run.command) or (in_ci and before in _OPEN):
        return True
    if result not in (Result.PASSED, Result.FAILED):
        return before is result and later.run.runner == earlier.run.runner
    if _covers(later, earlier):
        return before is not Result.PASSED or result is Result.FAILED or later.run.total is not None
    return result is Result.PASSED and before is Result.FAILED and covers_what_failed(later, earlier)


def _covers(later: "PastRun", earlier: "PastRun") -> bool:
    now, then = later.run.runner, earlier.run.runner
    if _differ_in_language(now, then) or _leaves_out_suite(later, earlier):
        return False
    if not later.replaces(earlier):
        return False
    paths = [pick for pick in then.picks if _is_path(pick)]
    return (
        not now.picks
        or later.whole
        or now.selection == then.selection
        or all(_is_picked(path.strip("./"), now.picks) for path in paths)
    )


def covers_what_failed(later: "PastRun", earlier: "PastRun") -> bool:
    failed, runner = earlier.run, later.run.runner
    if _differ_in_language(runner, failed.runner):
        return False
    if not (failed.quote or failed.failing) and runner.tool == failed.runner.tool:
        # No test was seen to fail, so most likely the command was wrong, and this is the right one.
        return True
    if not failed.counts_failed_tests and _asks_for_the_same(later, earlier):
        return True
    if any(pick in RERUNS_FAILED for pick in runner.selection):
        return True
    picks = [later.folder] if later.whole else runner.picks or runner.selection
    if runner.breadth is Breadth.NAMES:
        picks = [pick for pick in picks if not _is_path(pick) or "::" in pick]
    if any(pick.startswith("not ") for pick in runner.selection):
        return False
    if runner.breadth is not Breadth.NAMES and failed.parts and all(_is_picked(part, picks) for part in failed.parts):
        return True
    names = {name.partition("/")[0] if failed.runner.tool == "go test" else name for name in failed.failing}
    all_named = 0 < len(failed.failing) < MAX_NAMES and len(names) >= failed.failed
    if all_named and all(_is_picked(name, picks) for name in names):
        return True
    # Where the failures are not named, a file that the output names will do for them.
    files = earlier.failure.test_files if earlier.failure else frozenset()
    return runner.breadth is not Breadth.NAMES and bool(files) and all(_is_picked(file, picks) for file in files)


def _leaves_out_suite(later: "PastRun", earlier: "PastRun") -> bool:
    """End-to-end tests and the like run only where a task, a tag or a folder names them."""
    named = _APART_SUITE.search(later.run.command) or _EVERY_SUITE.search(later.run.runner.tool.lower())
    return bool(_APART_SUITE.search(earlier.run.runner.tool)) and not named


def _asks_for_the_same(later: "PastRun", earlier: "PastRun") -> bool:
    """The same filters with the path spelled another way, or the same files with no task runner around them."""
    now, then = later.run.runner, earlier.run.runner
    filters = [{pick for pick in runner.picks if not _is_path(pick)} for runner in (now, then)]
    if filters[1]:
        return filters[0] == filters[1]
    names = [{posixpath.basename(pick.rstrip("./")) for pick in runner.picks} for runner in (now, then)]
    if names[1]:
        return not filters[0] and names[0] >= names[1]
    # The task runner failed before its runner gave any result.
    unread = earlier.run.total is None and not earlier.run.parts and now.tool != then.tool
    return unread and now.breadth >= Breadth.FOLDERS and not _leaves_out_suite(later, earlier)


def _is_path(pick: str) -> bool:
    return bool(re.search(r"/|\.[a-z]{1,4}$", pick)) and not pick.startswith(("Test", "^"))


def _is_picked(failed: str, picks: Sequence[str]) -> bool:
    """Whether a path or a filter selects this failing test, file or package."""
    for pick in picks:
        for choice in re.split(r"\|| or ", pick):
            choice = choice.removesuffix("...").strip("./^$()*'\" ")
            name = posixpath.basename(choice)
            if len(choice) > 2 and (choice in failed or ("." in name and failed.startswith(name))):
                return True
    return False


def _differ_in_language(one: Runner, other: Runner) -> bool:
    languages = {_language(one), _language(other)}
    return len(languages) > 1 and "" not in languages


def _language(runner: Runner) -> str:
    program = runner.tool.partition(" ")[0]
    if program in _JAVASCRIPT:
        return "javascript"
    return _SAME_LANGUAGE.get(program, program) if program in _OWN_LANGUAGE else ""
