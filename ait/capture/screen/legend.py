"""The keys that a dialog offers. A prompt's footer offers keys too, but to send a message or to interrupt."""

import re
from collections.abc import Sequence

from ait.capture.screen.prompt import InputBox
from ait.capture.screen.rows import ScreenRow, in_reply
from ait.patterns import regex

# Enter settles something, or the arrows move.
_CHOICE = regex(
    r"(?:enter|return|[⏎↵])[\]⟩]?:?(?: to| =)? ?(?:select|confirm|continue|choose|accept|approve|toggle|submit a)"
    r"|\bspace(?: to)? (?:select|toggle)|^press any key"
    r"|(?:[↑▲] ?/? ?[↓▼]|⇆|← ?/? ?→|up/down|arrow keys)(?:/j/?k)?[\]⟩]?:?(?: to)? ?"
    r"(?:select|nav|choose|move|browse|option)"
    r"|\d/\d:select|esc dismiss"
    r"|[↓⇆] +enter +esc$"  # A narrow pane puts the words below their keys.
)
# A footer may have these too, so they count only inside a frame, or where there is no prompt.
_WAY_OUT = regex(
    r"^enter to submit ·|(?:^|[·•|;] )esc (?:to (?:cancel|exit|go back)|(?:to )?(?:close|dismiss))(?:$| [·•|])"
)
# Escape is offered during work too, so it needs a list with a pointer, or beside it a key that a prompt has no use for.
_ESCAPE = r"(?:^|[·•|│,] |  |[/(]| or )esc\S{0,10}(?: to | |:)(?:cancel|exit|close|(?:go )?back|skip|dismiss)"
_SETTLES = r"(?:(?<![\w+])enter\b|[⏎↵]|↑/?↓)(?!:?(?: to| for)? ?(?:send|queue|steer|interrupt|new ?line|hist))"

_LAST_ROWS = 4
_TITLE_ROWS = 3


def find(rows: Sequence[ScreenRow], start: int, prompt: InputBox | None) -> int | None:
    """The row of a dialog's keys, near the end. A framed dialog may have the agent's footer below it."""
    below = [i for i in range(start, len(rows)) if len(rows) - i <= _LAST_ROWS * (2 if rows[i].side else 1)]
    texts = {i: rows[i].text.lower() for i in below}
    keys = [i for i in below for _ in _CHOICE.finditer(texts[i])]
    # A prompt's own footer may have one such key, and a list of completions more.
    in_footer = prompt and not any(row.edge for row in rows[prompt.stop :])
    if prompt and in_footer and (prompt.completing or (prompt.certain and len(keys) < 2)):
        keys = []
    placed = (i for i in below if rows[i].side or (prompt is None and i >= len(rows) - 2))
    exits = [i for i in placed if _WAY_OUT.search(texts[i])]
    exits += [i for i in _escapes(rows, start, prompt) if re.search(_SETTLES, rows[i].text.lower())]
    return keys[0] if keys else next((i for i in exits if not in_reply(rows, i)), None)


def offers_choice(rows: Sequence[ScreenRow]) -> bool:
    return any(_CHOICE.search(row.text.lower()) for row in rows)


def offers_escape(rows: Sequence[ScreenRow], start: int, prompt: InputBox | None) -> bool:
    # In brackets, the hint belongs to a status line.
    return any("(" not in rows[i].text for i in _escapes(rows, start, prompt))


def _escapes(rows: Sequence[ScreenRow], start: int, prompt: InputBox | None) -> list[int]:
    """The rows that offer a way out: near the end, or under a frame's title. A sure prompt has none."""
    if prompt and (prompt.certain or prompt.completing):
        return []
    live = range(start, len(rows))
    title = live[:_TITLE_ROWS] if prompt and rows[start].edge else ()
    texts = {i: rows[i].text.lower() for i in (*live[-_LAST_ROWS:], *title)}
    return [i for i, text in texts.items() if "esc" in text and re.search(_ESCAPE, text)]
