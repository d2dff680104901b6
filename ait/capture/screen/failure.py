"""An error that ended the last turn."""

import re
from collections.abc import Sequence

from ait.capture.screen.rows import BULLETS, ScreenRow, in_reply, running_on
from ait.patterns import regex

_ERROR = regex(
    r"(?:[✕✖✗✘×❌⚠■∷!] *)?\[?(?:API [Ee]rror\b|(?:Error|ERROR|Fatal error):|[\w.]{1,60}(?:Error|Exception):)"
    r"|[✕✖✗✘×❌■] +(?:[45]\d\d |.*\berror\b|[\w ]{1,20} failed:)|[⎿●⏺] +API Error:|ERROR  "
    r"|⚠\W+.*\b(?:error|try again|(?:quota|limit) (?:reached|exceeded))\b"
)
# With no mark, a label is an error only if a cause or an HTTP status follows it.
_LABEL = regex(r"[A-Z][\w ]{0,24} (?:error|failed(?: in \S+)?):|[●⏺] +Error:")
_MESSAGE = r"(?:\( O\)|\[.*\] )?(?:\d+% )?[!λ ]{0,3}>|🪿"
_CROSSES = "✕✖✗✘×❌■"
_CAUSES = (
    (
        "Quota",
        r"\b(?:429|402)\b|quota|(?:rate|usage|hour|weekly|request).?limit|(?:hit|reached) your|credit"
        r"|out of \w* ?usage|throttl",
    ),
    ("Login", r"\b40[13]\b|\blog ?in\b|logged|sign.?in|api.?key|authenticat|unauthori[sz]ed|oauth|access token"),
)


def cause(message: str) -> str | None:
    return next((name for name, pattern in _CAUSES if re.search(pattern, message, re.I)), None)


def describe(message: str) -> str:
    """The cause, then the message without its wrapping."""
    inner = re.findall(r'"message\\?": ?\\?"([^"\\]+)', message)
    text = inner[-1] if inner else re.sub(r"(?i)^[\Wℹ]*(?:(?:API )?Error\b:? *)?|\](?: \(.*)?$", "", message)
    return ": ".join(filter(None, (cause(message) or "API error", text)))


def last_entry(rows: Sequence[ScreenRow], marks: tuple[str, ...]) -> str:
    """The last entry of the conversation that starts at the margin with one of `marks`."""
    for index in reversed(range(len(rows))):
        row = rows[index]
        if row.text.startswith(marks) and row.indent <= (3 if row.side else 1):
            return running_on(rows, index)
    return ""


def common(conversation: Sequence[ScreenRow], footer: Sequence[ScreenRow], own: str) -> str:
    """The error of an agent that has no rule for them, or only the pattern `own`."""
    below = (running_on(footer, i) for i, row in enumerate(footer) if row.gap and row.text.startswith("Error: "))
    return (own and _in_last_turn(conversation, own)) or _marked(conversation) or next(below, "")


def _in_last_turn(rows: Sequence[ScreenRow], pattern: str) -> str:
    for index in reversed(range(len(rows))):
        if re.match(pattern, rows[index].text):
            return running_on(rows, index)
        if re.match(_MESSAGE, rows[index].text):
            break
    return ""


def _is_error(text: str) -> bool:
    if _ERROR.match(text):
        return True
    return bool((text[0] in _CROSSES or _LABEL.match(text)) and (cause(text) or re.search(r"\b[45]\d\d\b", text)))


def _marked(rows: Sequence[ScreenRow]) -> str:
    """A row that is marked as an error, with no more than one paragraph of advice after it."""
    later_paragraphs = 0
    for index in reversed(range(max(0, len(rows) - 12), len(rows))):
        row = rows[index]
        if _is_error(row.text):
            # Prose quotes errors too, but then goes on.
            is_marked = row.text.startswith(("Error:", "ERROR  ")) or not row.text[0].isalpha()
            return running_on(rows, index) if (is_marked or not later_paragraphs) and not in_reply(rows, index) else ""
        later_paragraphs += row.gap and not row.edge
        if later_paragraphs > 1 or row.text.startswith((*BULLETS, "❯ ", "› ", "> ")):
            break
    return ""
