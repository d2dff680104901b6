"""Shortening text that is already masked, keeping the part that a reviewer needs."""

import re
from bisect import bisect
from itertools import accumulate, islice

from ait.facts.commands import tallies
from ait.patterns import regex

SIZES = (300, 1200, 5000)
"""In characters: the gist of an output, enough to check a claim by, and all that is ever worth sending."""

_LINE = 400
# This only chooses lines to quote. Green runs log such lines too, so it never decides that something failed.
_CAUSE = regex(
    r"^(?:E {2,}|fatal:|panic:|[✗✘✖×] )|(?:Error|Exception)\b"
    r"|\b(?i:error|fail(?:ed|ure)?|warning|expected|received|assert\w{0,9}|denied|not found)\b"
)
_RULE = (
    r"(?i)\b(?:don['’]?t|do not|never|must|always|only|avoid|stop|without|instead|make sure|ensure|no need"
    r"|should(?: not|n['’]t)|leave|keep|important|required)\b"
)


def clip(text: str, limit: int) -> str:
    """About `limit` characters from both ends, since a message opens with its point and ends with its caveats."""
    if len(text) <= limit + 20:
        return text
    start, end = text[: limit * 2 // 3], text[len(text) - limit // 3 :]
    return f"{start.rpartition(' ')[0] or start} […] {end.partition(' ')[2] or end}"


def is_rule(text: str) -> bool:
    return re.search(_RULE, text) is not None


def rules(instruction: str) -> list[str]:
    """The sentences that forbid or demand something. They outlive the turn in which they were said."""
    sentences = re.split(r"(?<=[.!?]) |\n", instruction)
    return [clip(sentence.strip(), 240) for sentence in sentences if is_rule(sentence)]


def output(text: str) -> tuple[str, ...]:
    """What a tool printed, at each of `SIZES`. The verdict is kept first, then what went wrong, then both ends."""
    lines = [clip(line.rstrip(), _LINE) for line in text.split("\n") if line.strip()]
    if sum(map(len, lines)) <= SIZES[0]:
        return ("\n".join(lines),) * len(SIZES)
    shown = tallies.excerpt(text)
    summaries = _holding([tally.quote for tally in tallies.read(shown).values()], lines)
    failures = _holding(tallies.result_lines(shown, successes=False)[:8], lines)
    causes = list(islice((index for index, line in enumerate(lines) if _CAUSE.search(line)), 8))
    ends = sorted(range(len(lines)), key=lambda index: min(2 * index + 3, len(lines) - index))
    # The first error is the one that caused the others.
    order = [*summaries[-3:], *failures[:2], *failures[-2:], *ends[:1], *causes[:1], *ends[:4], *failures, *causes]
    order = list(dict.fromkeys([*order, *(index + 1 for index in causes[:2] if index + 1 < len(lines)), *ends]))
    lengths = list(accumulate(len(lines[index]) + 1 for index in order))
    picks = (set(order[: bisect(lengths, size) or 1]) for size in SIZES)
    return tuple(with_gaps([line if index in pick else "" for index, line in enumerate(lines)]) for pick in picks)


def with_gaps(lines: list[str]) -> str:
    """One mark stands for each run of empty lines."""
    return "\n".join(line or "[…]" for index, line in enumerate(lines) if line or not index or lines[index - 1])


def _holding(quotes: list[str], lines: list[str]) -> list[int]:
    starts = [start for quote in quotes if (start := quote.partition("\n")[0].strip()[:80])]
    return [index for index, line in enumerate(lines) if any(start in line for start in starts)] if starts else []
