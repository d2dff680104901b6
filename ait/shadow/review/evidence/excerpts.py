"""Shortening text that is already masked, keeping the part that a reviewer needs."""

import re

from ait.facts.commands import tallies

_LINE = 200

# These only choose lines to quote. Green runs log such lines too, so they never decide that something failed.
_ERROR = r"^(?:\[?ERROR\b|error(?:\[\w{1,9}\])?:|fatal:|panic:|Traceback \(|npm (?:ERR!|error)|FAIL|[✗✘✖×] )"
_CAUSE = (
    r"^E {2,}|\w(?:Error|Exception)\b|\b(?i:error|fail(?:ed|ure)?|expected|received|assert\w{0,9}|denied|not found)\b"
    r"|\.\w{1,4}:\d{1,6}:"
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
    """The sentences that forbid or demand something. They outlive the round in which they were said."""
    sentences = re.split(r"(?<=[.!?]) |\n", instruction)
    return [clip(sentence.strip(), 240) for sentence in sentences if is_rule(sentence)]


def output(text: str, *, failed: bool) -> tuple[str, str]:
    """The verdict in a command's output, in a few lines, and a fuller excerpt."""
    lines = [clip(line.strip(), _LINE) for line in text.split("\n") if line and not line.isspace()]
    shown = tallies.excerpt(text)
    summaries = _holding([tally.quote for tally in tallies.read(shown).values()], lines)
    marked = tallies.result_lines(shown, successes=not failed)
    results = _holding(marked[:8] + marked[-4:], lines)
    errors = _matching(_ERROR, lines)
    last = list(range(len(lines)))[:-5:-1]
    if not failed and (results or not errors):
        verdict = summaries + results[-2:]
        return _pick(lines, verdict), _pick(lines, verdict + last)
    causes = _matching(_CAUSE, lines)
    # The totals come last, and the first error is the one that caused the others.
    verdict = summaries + results[:2] + results[-3:] + errors[:1] + causes[:1] + ([] if results else last[:2])
    fuller = verdict + results[:8] + causes[:5] + [index + 1 for index in causes[:2]] + last
    return _pick(lines, verdict), _pick(lines, fuller)


def _holding(quotes: list[str], lines: list[str]) -> list[int]:
    starts = [start for quote in quotes if (start := quote.partition("\n")[0].strip()[:80])]
    return [index for index, line in enumerate(lines) if any(start in line for start in starts)]


def _matching(pattern: str, lines: list[str]) -> list[int]:
    search = re.compile(pattern).search
    return [index for index, line in enumerate(lines) if search(line)]


def _pick(lines: list[str], indexes: list[int]) -> str:
    return "\n".join(dict.fromkeys(lines[index] for index in sorted(indexes) if index < len(lines)))
