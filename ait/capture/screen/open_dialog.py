"""Where on a screen its dialog begins, and what tells that dialog from any other."""

import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ait.bounded import digest
from ait.capture.screen import dialog, prompt, question
from ait.capture.screen.dialog import ScreenDialog
from ait.capture.screen.rows import ScreenRow, split
from ait.capture.screen.state import style_of
from ait.patterns import regex
from ait.text import plain

_OPTION = regex(r"\W*(\d{1,2})[.)\]] ")
# Pointers, spinners and frames, and the spaces, which depend on where a line was wrapped.
_DECORATION = regex(r"^> |[\s•›‣\u2190-\u2bff]")
_UNFRAMED_ROWS = 8
"""A question on the last line has no frame to say where its subject begins."""


class DialogMark(Struct, frozen=True):
    """Moving the selection changes neither part. The empty mark stands for a screen that shows no dialog."""

    subject: str = ""
    """Stands for the question, and the command or the edit that it is about."""
    options: str = ""
    """Stands for the numbered answers, which change as the user types into one. Empty matches any."""

    def matches(self, now: "DialogMark") -> bool:
        return self.subject == now.subject and self.options in ("", now.options)


class OpenDialog(Struct, frozen=True):
    mark: DialogMark = DialogMark()
    line: int | None = None
    """The screen's line at which it begins."""


def open_dialog(agent: str, screen: str) -> OpenDialog:
    """`screen` may have colours."""
    style = style_of(agent)
    rows = split(screen, style.sidebar)
    found = dialog.find(rows, prompt.find(rows, style), style) if rows and not prompt.ends_in_shell(rows) else None
    if found is None:
        return OpenDialog()
    start, stop = _subject(rows, found)
    texts = [row.text for row in rows[start:stop]]
    if found.rule == "yes-or-no":
        texts[-1] = re.sub(r"(?<=[\s:?\])])\w{1,6}$", "", texts[-1])  # The answer so far.
    options = (row.text for row in rows[stop:] if _OPTION.match(row.text))
    return OpenDialog(DialogMark(_digest(texts), _digest(options)), _line_of(screen, rows[start:]))


def _subject(rows: Sequence[ScreenRow], found: ScreenDialog) -> tuple[int, int]:
    at = min(found.at, len(rows))
    start = at - len(question.rows_above(rows, at))
    if found.rule in ("yes-or-no", "status"):
        return max(start, at - _UNFRAMED_ROWS), at + (found.rule == "yes-or-no")
    if found.rule == "heading":
        return start, len(rows)
    if found.rule == "legend":
        firsts = (i for i in reversed(range(start + 1, at)) if (n := _OPTION.match(rows[i].text)) and n[1] == "1")
        return start, next(firsts, at)
    if found.rule == "options" and not _OPTION.match(rows[at].text) and not rows[at].text[0].isalnum():
        # In a list with no numbers, `at` can be wherever the pointer is.
        column = rows[at].indent + 2
        while at > start + 1 and rows[at - 1].indent == column and not rows[at].gap:
            at -= 1
    return start, at


def _digest(texts: Iterable[str]) -> str:
    return f"{digest(''.join(_DECORATION.sub('', text) for text in texts)):x}"


def _line_of(screen: str, last_rows: Sequence[ScreenRow]) -> int:
    lines = plain(screen).replace("\xa0", " ").split("\n")
    line = len(lines)
    for row in reversed(last_rows):
        line = next((i for i in reversed(range(line)) if row.text in lines[i]), 0)
    return line
