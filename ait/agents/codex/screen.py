"""Codex's screen."""

from collections.abc import Sequence

from ait.capture.agent import State
from ait.capture.screen.failure import last_entry
from ait.capture.screen.rows import ScreenRow
from ait.capture.screen.style import Style

_ERRORS = ("■", "🖐")
# Early versions head each message with the name of its author.
_MESSAGES = ("•", "›", "> ", "user", "codex")


def _failure(rows: Sequence[ScreenRow]) -> str:
    entry = last_entry(rows, _ERRORS + _MESSAGES)
    return entry if entry.startswith(_ERRORS) and "interrupted" not in entry[:40] else ""


SCREEN = Style(
    margin=1,
    overlays=False,
    # Some early versions indent it like a reply, and give it no glyph.
    status=r"\w[^(]* \((?:\d+[hms] ?)+• Esc",
    failure=_failure,
    streams_unseen=True,
    titles=((r"\[ [!.] \] Action Required", State.WAITING), ("[⠁-⣿] ", State.WORKING)),
)
