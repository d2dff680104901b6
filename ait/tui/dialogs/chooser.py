"""Pick one entry of a list by fuzzy search: a model, a skill, a persona or an action."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from rapidfuzz.distance import LCSseq
from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from ait.text import one_line
from ait.tui import actions
from ait.tui.actions import Action
from ait.tui.dialogs.dialog import Dialog
from ait.tui.drawing.line_input import line_input
from ait.tui.drawing.lines import BLANK, line, wrapped
from ait.tui.drawing.theme import Ink

ROWS = 14
NOTE_ROWS = 3


class MenuItem(Struct, frozen=True):
    value: str
    title: str
    note: str = ""
    usable: bool = True


def matching(entries: Sequence[MenuItem], query: str) -> list[MenuItem]:
    """Usable entries first. The words may be in the title or the note; failing that, their letters in the title."""
    words = query.lower().split()
    letters = "".join(words)
    ranked: list[tuple[bool, bool, int, int, MenuItem]] = []
    for entry in entries:
        title = entry.title.lower()
        if all(word in title for word in words):
            closeness = 0 if title == letters else 1
        elif all(word in f"{title} {entry.note.lower()}" for word in words):
            closeness = 2
        elif LCSseq.similarity(letters, title) == len(letters):
            closeness = 3
        else:
            continue
        ranked.append((closeness > 0, not entry.usable, closeness, len(ranked), entry))
    return [row[-1] for row in sorted([row for row in ranked if row[2] < 3] or ranked)]


class Chooser(Dialog):
    def __init__(
        self,
        title: str,
        entries: Sequence[MenuItem],
        chosen: Callable[[str], object],
        *,
        own: str = "",
        saved: Callable[[str], object] | None = None,
    ) -> None:
        """With `own`, what the user types is offered too, under that note. `saved` adds a second way to confirm."""
        super().__init__(title, self._draw_entries)
        self._entries, self._chosen, self._own, self._saved = entries, chosen, own, saved
        self._query = line_input("Type to search")
        self._shown = list(entries)
        self._cursor = self._top = self._rows_shown = 0

    def above(self) -> Iterator[Widget]:
        yield self._query

    def on_mount(self) -> None:
        self.set_focus(self._query)

    def offered(self) -> Sequence[Action]:
        return (actions.CONFIRM, actions.SAVE, *actions.LINE[1:]) if self._saved else actions.LINE

    def why_not(self, action: str) -> str | None:
        return "Nothing matches." if action in ("confirm", "save") and not self._shown else None

    def typed(self) -> None:
        query = self._query.value.strip()
        self._shown, self._cursor = matching(self._entries, query), 0
        if self._own and query and " " not in query and all(entry.value != query for entry in self._shown):
            self._shown.append(MenuItem(query, query, self._own))
        self.redraw()

    def do_up(self) -> None:
        self._cursor = max(0, self._cursor - 1)
        self.redraw()

    def do_down(self) -> None:
        self._cursor = max(0, min(len(self._shown) - 1, self._cursor + 1))
        self.redraw()

    async def do_confirm(self) -> None:
        await self.close(lambda: self._chosen(self._shown[self._cursor].value))

    async def do_save(self) -> None:
        await self.close(lambda: self._saved and self._saved(self._shown[self._cursor].value))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self.view) if event.widget is self.view else None
        if offset is not None and offset.y < self._rows_shown:
            self._cursor = self._top + offset.y
            self.app.call_later(self.carry_out, "confirm")

    def _draw_entries(self, width: int, ink: Ink) -> list[Strip]:
        # Only the rows in view are drawn: there are thousands of models.
        rows = max(1, min(ROWS, len(self._entries) + bool(self._own), self.size.height - 6 - NOTE_ROWS))
        self._top = max(min(self._top, self._cursor), self._cursor - rows + 1)
        in_view = self._shown[self._top : self._top + rows]
        self._rows_shown = len(in_view)
        column = min(max((len(entry.title) for entry in in_view), default=0), width - 8)
        lines = []
        for index, entry in enumerate(in_view, self._top):
            current = index == self._cursor
            text = Text.assemble(
                ("▌" if current else " ", ink.accent),
                (one_line(entry.title, width - 1).ljust(column), ink.strong if entry.usable else ink.faint),
                ("  " + one_line(entry.note), ink.dim if entry.usable else ink.faint),
            )
            lines.append(line(text, width).apply_style(ink.selected) if current else line(text, width))
        lines = lines or [line(Text(" Nothing matches.", ink.dim), width)]
        lines += [BLANK] * (rows - len(lines))
        if any(entry.note and column + len(entry.note) + 3 > width for entry in in_view):
            # The notes are cut, so the chosen one is shown again in full.
            note = wrapped(Text(one_line(self._shown[self._cursor].note), ink.dim), width, Text(" "))
            lines += [BLANK, *note, *[BLANK] * NOTE_ROWS][: NOTE_ROWS + 1]
        return lines
