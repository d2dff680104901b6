"""What the runners themselves print about a run. A pipe hides the exit code, so this is the better witness."""

import re
from collections import defaultdict
from enum import Enum, auto
from itertools import chain

from msgspec import Struct, field

from ait.facts.commands.runners import RunKind
from ait.patterns import regex
from ait.text import plain

_HEAD, _TAIL = 3_000, 8_000
_MAX_NAMES = 12


class _Means(Enum):
    COUNTS = auto()
    GOOD = auto()
    BAD = auto()
    EMPTY = auto()
    TOTAL = auto()
    FAILING_TEST = auto()
    """The pattern's group is the test's name."""


_PYTEST_COUNT = r"\d++ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests \w+)"
# One line of each runner's output, from its first visible character.
_MARKS: dict[tuple[RunKind, _Means], tuple[str, ...]] = {
    (RunKind.TESTS, _Means.COUNTS): (
        rf"(?:=++ )?{_PYTEST_COUNT}(?:, {_PYTEST_COUNT})*(?: in [\d.]+ ?s|(?: =+)?$(?<=ed|==))",  # pytest
        r"FAILED \((?:failures|errors)=",  # unittest
        r"Tests:? +\d+ (?:passed|failed|skipped|todo)",  # jest, vitest
        r"\d++ (?:pass|fail)(?:ed|ing)?(?: \([\d.]+m?[sm]\))?$",  # bun, mocha, playwright
        r"[#ℹ] (?:pass|fail) \d+$",  # node
        r"test result: \w+\. \d+ passed",  # cargo
        r"ok \| \d+ passed",  # deno
        r"FAILED \| \d+ passed",
        r"\d++ (?:examples?|tests?|runs?),(?: \d+ assertions?,)? \d+ failures?",  # rspec, minitest, mix
        r"Tests(?: run)?: \d+, (?:Failures|Assertions): (?!.*Time elapsed)",  # maven, phpunit
        r"\d++ tests? completed, \d+ failed",  # gradle
        r"[PF]a(?:ss|il)ed! +- Failed: ",  # dotnet
        r"Test summary: total: \d",
    ),
    (RunKind.TESTS, _Means.TOTAL): (r"Ran \d{1,9} tests? in ",),
    (RunKind.TESTS, _Means.EMPTY): (
        r"(?:=++ )?[Nn]o tests? (?:ran|(?:files |were )?found|to run|executed|is available)",
        r"ok +\t\S+\t.*\[no tests to run\]",
        r"\? +\t\S+\t\[no test files\]",
    ),
    (RunKind.TESTS, _Means.GOOD): (
        r"ok +\t?\S+\s+(?:[\d.]+s|\(cached\))",
        r"OK(?: \((?:skipped=|expected |\d+ test).*)?$",
    ),
    (RunKind.TESTS, _Means.BAD): (
        r"FAIL(?:$|\s+\S+\s+(?:[\d.]+s|\[\w+ failed\]))",  # go
        r"Test (?:Suites:|Files) +\d+ failed",
        r"ImportError while loading conftest",
        r"error: test failed",
        r"There (?:are|were) (?:test failures|failing tests)",
        r"\d++% tests passed, [1-9]",  # ctest
    ),
    (RunKind.TESTS, _Means.FAILING_TEST): (
        r"FAILED (\S+\.py\S*)",  # pytest
        r"ERROR (\S+\.py\S*)",
        r"FAIL: (\w+) \(",  # unittest
        r"ERROR: (\w+) \(",
        r"--- FAIL: (\S+)",  # go
        r"test (\S+) \.\.\. FAILED",  # cargo
        r"[✕●] (?!Console)(.+)",  # jest
        r"FAIL +\S+ > (.+)",  # vitest
        r"\(fail\) (.+)",  # bun
        r"not ok \d+ - (.+)",  # node
        r"rspec \S+ # (.+)",
        r"Failed (\S+) \[\d",  # dotnet
        r"\w++ > (.+) FAILED$",  # gradle
        r"(\S++) ++(?:(?:-- )?Time elapsed.*<<< |FAILED +\[)",  # maven, pytest -v
    ),
    (RunKind.TYPES, _Means.BAD): (
        r"Found \d+ errors? in ",  # mypy, tsc
        r"[^\s:(]++(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d",
        r"[^\s:]++(?<=\.py):[\d:]+ error: ",
        r"[1-9]\d*+ errors?, \d+ warnings?, \d+ (?:informations?|notes?)",  # pyright
    ),
    (RunKind.TYPES, _Means.GOOD): (
        r"Success: no issues found",
        r"0 errors, \d+ warnings?, \d+ (?:informations?|notes?)",
    ),
    (RunKind.LINT, _Means.GOOD): (
        r"All checks passed!",  # ruff
        r"Found \d+ errors? \(\d+ fixed, 0 remaining",
        r"0 issues\.",  # golangci-lint
        r"\d++ files? inspected, no offenses",  # rubocop
    ),
    (RunKind.LINT, _Means.BAD): (
        r"Found [1-9]\d* errors?(?:\.| \()",  # ruff, biome
        r"× Some \w+ were emitted",
        r"✖ \d+ problems? \([1-9]",  # eslint
        r"[1-9]\d*+ issues:$",
        r"[^\s:]++(?<=\.py):\d+:\d+: [A-Z]{1,4}\d{3,4}\b",  # flake8, pylint
        r"\d++ files? inspected, [1-9]",
    ),
    (RunKind.FORMAT, _Means.BAD): (r"\d++ files? would be reformatted", r"Code style issues found"),
    (RunKind.BUILD, _Means.BAD): (
        r"(?:\*\* )?BUILD FAIL(?:ED|URE)",  # gradle, maven, xcodebuild
        r"\d++ errors? generated\.",  # clang
        r"Build FAILED",
        r"Failed to compile",
        r"error(?:: could not compile| during build)",
        r"# \S+\n\S+\.go:\d+:\d+: ",
        r"[^\s:.]++\.(?:c|cc|cpp|h|java):[\d:]+ (?:fatal )?error: ",
    ),
    (RunKind.BUILD, _Means.GOOD): (
        r"(?:\*\* )?BUILD SUCCE(?:SS|EDED)",
        r"Build succeeded",
        r"✓ (?:built in|Compiled succ)",
        r"Finished .{3,60} target\(s\)",
    ),
    (RunKind.ANY, _Means.GOOD): (r"congratulations :\)",),  # tox
    (RunKind.ANY, _Means.BAD): (
        r"make(?:\[\d+\])?: \*\*\* .*Error \d+$",
        r"npm (?:ERR!|error) (?:Lifecycle|Test failed)",
        r"ELIFECYCLE",  # pnpm
        r"error Command failed with exit",  # yarn
        r'error: script "\S+" exited',  # bun
        r"ERROR task failed",  # mise
        r"evaluation failed :\(",  # tox
        r"husky - [\w-]+ (?:script|hook) (?:failed|exited)",
        r"[\w -]{1,60}+\.{5,80}+Failed$",  # pre-commit
    ),
}
_MEANINGS = [meaning for meaning, patterns in _MARKS.items() for _ in patterns]
# Task runners put the task's name before each line: `[lint:go] `, `web:test: `, `apps/web test: `.
_PREFIX = r"\n(?:\[[\w:. -]{1,40}+\]|[\w@/.-]{1,40}+[: ](?:test|lint|build|typecheck)[\w:-]{0,20}:)?[ \t]*+(?=\S)"
# An empty group ends each pattern, rather than one around it, so that `re` can rule most out by their first letter.
_ALTERNATIVES = (f"{pattern}(?P<m{at}>)" for at, pattern in enumerate(chain.from_iterable(_MARKS.values())))
_MARK = regex(f"{_PREFIX}(?P<start>)(?:{'|'.join(_ALTERNATIVES)})", re.M)
_COUNT = regex(r"(\d{1,9}) ([a-z]+)")
_LABELLED_COUNT = regex(r"([A-Za-z]+)(?:: *|=| )(\d{1,9})")
_LEADS_WITH_LABELS = regex(r"[#ℹ]|Tests(?: run)?: \d+,|\w+! |Test summary|FAILED \(")
_DURATION = regex(r" [(\[][\d.]+ ?m?s[)\]]$")


class Tally(Struct):
    """Everything that one output says about one kind of check."""

    good: bool = False
    bad: bool = False
    ends_well: bool = False
    """Its last word is a success, whatever came before."""
    concluded: bool = False
    """It has a summary line, and not only what looks like the name of a failing test."""
    failed: int = 0
    total: int | None = None
    failing: list[str] = field(default_factory=list)
    quote: str = ""
    weight: tuple[bool, ...] = ()
    """Of the quote: a failure says more than a success, and a count more than a name."""


def excerpt(output: str) -> str:
    """The two ends of an output, without colours. Runners print their results there."""
    if len(output) > _HEAD + _TAIL:
        output = f"{output[:_HEAD]}\n{output[-_TAIL:]}"
    if "\r" in output:
        output = output.replace("\r\n", "\n").replace("\r", "\n")
    return plain(output) if "\x1b" in output else output


def read(output: str) -> dict[RunKind, Tally]:
    """The results in an `excerpt`. Lines that an application logs are no results, whatever their words."""
    tallies: dict[RunKind, Tally] = defaultdict(Tally)
    text = f"\n{output}\n"
    for match in _MARK.finditer(text):
        kind, means = _meaning(match)
        name = match[(match.lastindex or 0) - 1] if means is _Means.FAILING_TEST else ""
        _add(tallies[kind], means, _line(text, match), name)
    return dict(tallies)


def result_lines(output: str, *, successes: bool) -> list[str]:
    """The lines from which `read` takes its results, with or without those that only say that all is well."""
    text = f"\n{output}\n"
    skipped = () if successes else (_Means.GOOD, _Means.EMPTY)
    return [_line(text, match) for match in _MARK.finditer(text) if _meaning(match)[1] not in skipped]


def _meaning(match: re.Match[str]) -> tuple[RunKind, _Means]:
    return _MEANINGS[int((match.lastgroup or "")[1:])]


def _line(text: str, match: re.Match[str]) -> str:
    return text[match.start("start") : text.find("\n", match.end())][:300]


def own_name(test: str) -> str:
    """A failing test's name, without its file, its group and its parameters."""
    return re.split(r"::| > | › ", test.partition("[")[0] or test)[-1]


def _add(tally: Tally, means: _Means, line: str, name: str) -> None:
    # unittest says OK after running nothing.
    good, bad = means is _Means.GOOD and tally.total != 0, means is _Means.BAD or bool(name)
    if means is _Means.COUNTS:
        good, bad = _count(tally, line)
    elif means is _Means.TOTAL:
        tally.total = (tally.total or 0) + int(line.split()[1])
    elif name and (name := _DURATION.sub("", name)[:120]) not in tally.failing and len(tally.failing) < _MAX_NAMES:
        tally.failing.append(name)
    if (weight := (bad, good, means is _Means.COUNTS or means is _Means.TOTAL, bool(name))) >= tally.weight:
        tally.quote, tally.weight = line.strip("= "), weight
    tally.concluded |= (good or bad) and not name
    tally.good |= good
    tally.bad |= bad
    tally.ends_well = (good or tally.ends_well) and not bad


def _count(tally: Tally, line: str) -> tuple[bool, bool]:
    labelled = _LEADS_WITH_LABELS.match(line)
    pairs = _LABELLED_COUNT.findall(line) if labelled else [pair[::-1] for pair in _COUNT.findall(line)]
    counts = [(word.lower(), int(number)) for word, number in pairs]
    failed = sum(number for word, number in counts if word.startswith(("fail", "error")))
    passed = sum(number for word, number in counts if word.startswith(("pass", "succeeded")))
    ran = next((number for word, number in counts if word.startswith(("example", "test", "run"))), passed + failed)
    tally.failed += failed
    # unittest gives its total on a line of its own.
    if not line.startswith("FAILED ("):
        tally.total = (tally.total or 0) + ran
    return ran > 0 and not failed, failed > 0
