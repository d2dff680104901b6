"""Gemini CLI's screen."""

from collections.abc import Sequence

from ait.capture.agent import State
from ait.capture.screen.failure import cause, last_entry
from ait.capture.screen.rows import ScreenRow
from ait.capture.screen.style import Style


def _failure(rows: Sequence[ScreenRow]) -> str:
    # A cross inside a frame is a tool that failed, which the model goes on from.
    rows = [row for row in rows if not row.side or row.text[0] == ">"]
    # In a short pane, only the note that follows an error may be left.
    entry = last_entry(rows, ("✕", "✦", ">")) or last_entry(rows, ("ℹ This request failed",))
    # A mistyped slash command gets a cross too.
    return entry if entry.startswith(("✕", "ℹ")) and ("error" in entry.lower() or cause(entry)) else ""


SCREEN = Style(
    margin=1,
    overlays=False,
    failure=_failure,
    titles=(("✋", State.WAITING), ("[✦⏲]", State.WORKING), ("◇", State.IDLE)),
)
