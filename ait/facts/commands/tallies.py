"""What the runners themselves print about a run. A pipe hides the exit code, so this is the better witness."""

import re
from collections import defaultdict
from itertools import chain

from msgspec import Struct, field

from ait.capture.transcript.clipping import head, tail
from ait.facts.commands.marks import MARKS, Means
from ait.facts.commands.runners import RunKind
from ait.patterns import regex
from ait.text import plain

_HEAD, _TAIL = 3_000, 8_000
MAX_NAMES = 12


_MEANINGS = [meaning for meaning, patterns in MARKS.items() for _ in patterns]
# Task runners put the task's name before each line: `[lint:go] `, `web:test: `, `apps/web test: `.
# Compose puts the container's there, `web-1  | `, and an image's build the step and the time, `#9 1.25 `.
_PREFIX = (
    r"\n(?:\[[\w:. -]{1,40}+(?<! )\]|#\d++ \d++\.\d++ "
    r"|[\w@/.-]{1,40}+(?:[: ](?:test|lint|build|typecheck)[\w:-]{0,20}:|(?<=[-_]\d) ++\|))?[ \t]*+(?=.)"
)
# An empty group ends each pattern, rather than one around it, so that `re` can rule most out by their first letter.
_ALTERNATIVES = (f"{pattern}(?P<m{at}>)" for at, pattern in enumerate(chain.from_iterable(MARKS.values())))
_MARK = regex(f"{_PREFIX}(?P<start>)(?:{'|'.join(_ALTERNATIVES)})", re.M)
# What vitest, cargo-watch, nodemon, pytest-watcher and `dotnet watch` print when a file has changed.
_NEW_ROUND = regex(r"\n(?: ?RERUN  |\[Running '|\[nodemon\] restarting|\[ptw\] Detected|dotnet watch . File changed)")
_COUNT = regex(r"(\d{1,9}) ([a-z]+)")
_LABELLED_COUNT = regex(r"([A-Za-z]+)(?:: *|=| +)(\d{1,9})")
_LEADS_WITH_LABELS = regex(r"[#ℹ]|Tests(?: run)?: \d+,|\w+! |Test summary|FAILED \(")
_BARE_COUNTS = regex(r"\d+ passed, \d+ failed")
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
    parts: list[str] = field(default_factory=list)
    """The files and packages that failed."""
    quote: str = ""
    weight: tuple[bool, ...] = ()
    """Of the quote: a failure says more than a success, and a count more than a name."""


def excerpt(output: str) -> str:
    """The two ends of an output, without colours. Runners print their results there."""
    if len(output) > _HEAD + _TAIL:
        output = f"{head(output, _HEAD)}\n{tail(output, _TAIL)}"
    if "\r" in output:
        output = output.replace("\r\n", "\n").replace("\r", "\n")
    return plain(output) if "\x1b" in output else output


def read(output: str) -> dict[RunKind, Tally]:
    """The results in an `excerpt`. Lines that an application logs are no results, whatever their words."""
    tallies: dict[RunKind, Tally] = defaultdict(Tally)
    text = f"\n{output}\n"
    for match in _MARK.finditer(text):
        kind, means = _meaning(match)
        named = match[(match.lastindex or 0) - 1] if means in (Means.FAILING_TEST, Means.FAILING_PART) else ""
        if means is Means.FAILING_PART:
            tallies[kind].parts = [*tallies[kind].parts, head(named, 200)][:MAX_NAMES]
            means, named = Means.BAD, ""
        _add(tallies[kind], means, _line(text, match), named)
    return dict(tallies)


def last_round(output: str) -> str:
    """Of a runner that watches files, only the latest run speaks of the code as it is."""
    return output[max((match.start() for match in _NEW_ROUND.finditer(output)), default=0) :]


def ends_with_count(lines: list[str]) -> bool:
    tests = read("\n".join(lines[-6:])).get(RunKind.TESTS)
    return bool(tests and tests.total)


def result_lines(output: str, *, successes: bool) -> list[str]:
    """The lines from which `read` takes its results, with or without those that only say that all is well."""
    text = f"\n{output}\n"
    skipped = () if successes else (Means.GOOD, Means.LOOKS_GOOD, Means.EMPTY)
    return [_line(text, match) for match in _MARK.finditer(text) if _meaning(match)[1] not in skipped]


def _meaning(match: re.Match[str]) -> tuple[RunKind, Means]:
    return _MEANINGS[int((match.lastgroup or "")[1:])]


def _line(text: str, match: re.Match[str]) -> str:
    return head(text[match.start("start") : text.find("\n", match.end())], 300)


def own_name(test: str) -> str:
    """A failing test's name, without its file, its group and its parameters."""
    return re.split(r"::| > | › ", test.partition("[")[0] or test)[-1]


def _add(tally: Tally, means: Means, line: str, name: str) -> None:
    # unittest says OK after running nothing.
    good = means is Means.GOOD or (means is Means.LOOKS_GOOD and tally.total != 0)
    bad = means is Means.BAD or bool(name)
    if means is Means.COUNTS:
        good, bad = _count(tally, line)
    elif means is Means.TOTAL:
        ran = int(line.split()[1])
        if "across" not in line:
            tally.total = (tally.total or 0) + ran
        elif not tally.total and tally.quote == "0 fail":  # `tail` cut off bun's count of passes.
            tally.total, good = ran, ran > 0
    elif name and (name := head(_DURATION.sub("", name), 120)) not in tally.failing and len(tally.failing) < MAX_NAMES:
        tally.failing.append(name)
    if (weight := (bad, good, means is Means.COUNTS or means is Means.TOTAL, bool(name))) >= tally.weight:
        tally.quote, tally.weight = line.strip("= "), weight
    # An audit or a `doctor` command also says "8 passed, 0 failed".
    vague = (means is Means.LOOKS_GOOD and not tally.total) or (means is Means.COUNTS and _BARE_COUNTS.fullmatch(line))
    tally.concluded |= (good or bad) and not name and not vague
    tally.good |= good
    tally.bad |= bad
    tally.ends_well = (good or tally.ends_well) and not bad


def _count(tally: Tally, line: str) -> tuple[bool, bool]:
    labelled = _LEADS_WITH_LABELS.match(line)
    pairs = _LABELLED_COUNT.findall(line) if labelled else [pair[::-1] for pair in _COUNT.findall(line)]
    counts = [(word.lower(), int(number)) for word, number in pairs]
    failed = sum(number for word, number in counts if word.startswith(("fail", "error")))
    passed = sum(number for word, number in counts if word.startswith(("pass", "succeeded")))
    ran = next(
        (number for word, number in counts if word.startswith(("example", "test", "run", "spec"))), passed + failed
    )
    ran += sum(number for word, number in counts if word.startswith(("doctest", "propert")))
    tally.failed += failed
    # unittest gives its total on a line of its own.
    if not line.startswith("FAILED ("):
        tally.total = (tally.total or 0) + ran
    return ran > 0 and not failed, failed > 0
