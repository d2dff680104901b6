"""The state that a screen alone shows."""

from collections.abc import Sequence

from ait.capture.agent import State, Verdict
from ait.capture.screen import activity, dialog, failure, prompt, question
from ait.capture.screen.rows import ScreenRow, joined, split
from ait.capture.screen.style import Style
from ait.patterns import regex
from ait.text import counted, one_line

_DETAIL = 200
_SHELLS = regex(r"\b(\d{1,3}) (?:background(?! agent)|shell|bash)")


def read(screen: str, style: Style) -> Verdict:
    rows = split(screen, style.sidebar)
    if not rows:
        return _verdict(State.UNKNOWN, "empty")
    if prompt.ends_in_shell(rows):
        return _verdict(State.UNKNOWN, "shell-prompt")
    box = prompt.find(rows, style)
    if asking := dialog.find(rows, box, style):
        if question.asks_for_plan(rows, asking):
            return Verdict(State.WAITING, "Approve the plan?", f"screen:dialog-{asking.rule}", plan=True)
        return _verdict(State.WAITING, f"dialog-{asking.rule}", question.describe(rows, asking))
    if sign := activity.find(rows, box, style):
        rule, words = sign
        if dialog.is_announced(words):
            return _verdict(State.WAITING, "dialog-status", words)
        return _verdict(State.WORKING, rule, words)
    if box is None:
        return _verdict(State.WORKING if style.hides_prompt else State.UNKNOWN, "no-prompt")
    conversation, footer = rows[: box.start], rows[box.stop :]
    if message := style.failure(conversation) if style.failure else failure.common(conversation, footer, style.error):
        return _verdict(State.ERROR, "error", failure.describe(message))
    if box.text and style.unfinished and style.unfinished(conversation):
        return _verdict(State.WORKING, "unfinished-turn")
    return _verdict(State.IDLE, "prompt", _background(conversation, footer))


def _verdict(state: State, rule: str, detail: str = "") -> Verdict:
    return Verdict(state, one_line(detail, _DETAIL), f"screen:{rule}")


def _background(conversation: Sequence[ScreenRow], footer: Sequence[ScreenRow]) -> str:
    """Shells that outlive their turn are not work, but the user should know of them."""
    notes = [row for row in conversation[-2:] if row.indent <= 2 and " · " in row.text and " running" in row.text]
    shells = _SHELLS.search(joined([*notes, *footer[:4]]).lower())
    return counted(int(shells[1]), "background shell") if shells else ""
