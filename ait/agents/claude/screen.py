"""Claude Code's screen."""

import re
from collections.abc import Sequence

from ait.capture.agent import State
from ait.capture.screen import failure
from ait.capture.screen.rows import ScreenRow, paragraph, running_on
from ait.capture.screen.style import Style

_USER, _REPLY, _NOTICE, _RESULT = "❯>", "●⏺", "∷", "⎿"
_ERROR = re.compile(
    r"(?:[^·]{0,40} · )?API Error(?::| \(|$)|Request timed out|Unable to connect to API"
    r"|Prompt is too long|Context limit reached|There's an issue with the selected model"
)


def _last_entry(rows: Sequence[ScreenRow]) -> int | None:
    for index in reversed(range(len(rows))):
        mark, indent = rows[index].text[0], rows[index].indent
        if (indent == 0 and mark in _USER + _REPLY + _NOTICE) or (indent <= 2 and mark == _RESULT):
            return index
    return None


def _failure(rows: Sequence[ScreenRow]) -> str:
    index = _last_entry(rows)
    if index is None or rows[index].text[0] in _USER:
        return ""
    text = running_on(rows, index)[1:].strip()
    return text if _ERROR.match(text) or (_is_notice(rows, index) and failure.cause(text)) else ""


def _is_notice(rows: Sequence[ScreenRow], index: int) -> bool:
    """Whether Claude Code itself speaks. A reply, a command's output or a tip may also discuss limits and logins."""
    text = rows[index].text
    if text[0] in _REPLY:
        return re.search(r" · (?:resets |(?:Please )?[Rr]un /)", text) is not None
    answers_prompt = re.match(r"[❯>] [^/!]", rows[paragraph(rows, index).start].text) is not None
    return text[0] == _NOTICE or (not re.match(r"⎿ +(?:Tip|Read|Listed)\b", text) and (answers_prompt or " · " in text))


def _unfinished(rows: Sequence[ScreenRow]) -> bool:
    """Streaming draws no spinner, and a draft hides the footer's hint. But some versions close every turn."""
    marks = "".join(
        row.text[0] for row in rows if row.text[0] in _NOTICE + _RESULT or (row.indent == 0 and _is_turn_mark(row.text))
    )
    return re.search(f"✻[^✻]*[{_USER}][^✻]*[{_REPLY}]$", marks) is not None


def _is_turn_mark(text: str) -> bool:
    return text[0] in _USER + _REPLY or (text[0] == "✻" and " · done " in text)


SCREEN = Style(
    margin=0, overlays=False, failure=_failure, unfinished=_unfinished, titles=(("[⠁-⣿◐◑◒◓] ", State.WORKING),)
)
