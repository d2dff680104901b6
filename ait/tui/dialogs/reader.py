"""A pager over sections. Its place is a section and a line in that, so none is laid out before it comes into view."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import ClassVar

from textual.strip import Strip

from ait.tui import actions
from ait.tui.dialogs.dialog import Dialog
from ait.tui.drawing.lines import BLANK, Lines, set_titles
from ait.tui.drawing.theme import Ink, ink

DrawSection = Callable[[int, int, Ink], Sequence[Strip]]
"""From a section's index and a width. It gives at least one line."""
_WHEEL_LINES = 3


class _Window(Lines):
    turned: Callable[[int], None]

    def on_mouse_scroll_down(self) -> None:
        self.turned(_WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.turned(-_WHEEL_LINES)


class Reader(Dialog):
    ACTIONS: ClassVar[Sequence[actions.Action]] = actions.PAGER

    def __init__(self, title: str) -> None:
        super().__init__(title, self._draw_window, size="full")
        self._heading = title
        self.view = _Window(self._draw_window, id="window")
        self.view.turned = self._move_by
        self.section = self.line = self._last = 0
        self._is_at_end = False
        self._laid_out: DrawSection = lambda *_: [BLANK]
        self._place_in_words: Callable[[int], str] | None = None

    def fill(self, count: int, draw: DrawSection, place_in_words: Callable[[int], str] | None = None) -> None:
        self.section, self.line, self._last, self._is_at_end = 0, 0, max(0, count - 1), False
        self._laid_out, self._place_in_words = lru_cache(maxsize=64)(draw), place_in_words
        if self.is_mounted:
            self.show_place()
            self._keys.redraw()

    def on_mount(self) -> None:
        self.show_place()

    def show_place(self) -> None:
        self.view.redraw()

    def _lines_of(self, section: int) -> Sequence[Strip]:
        return self._laid_out(section, max(1, self.view.scrollable_content_region.width), ink(self.app.theme))

    def _draw_window(self, width: int, ink: Ink) -> list[Strip]:
        height = self.view.size.height
        if self._is_at_end:  # It stays there, whatever the size.
            self.section, self.line = self._moved(self._last, len(self._lines_of(self._last)) - height)
        lines: list[Strip] = []
        section, first = self.section, min(self.line, len(self._lines_of(self.section)) - 1)
        while len(lines) < height and section <= self._last:
            whole = self._lines_of(section)
            lines += (whole[y] for y in range(first, min(len(whole), first + height - len(lines))))
            section, first = section + 1, 0
        place = self._place_in_words(self.section) if self._place_in_words else ""
        has_more = self._moved(self.section, self.line + height) != self._moved(self.section, self.line + height - 1)
        set_titles(self.frame, self._heading, " · ".join(filter(None, [place, "more ↓" * has_more])))
        return lines + [BLANK] * (height - len(lines))

    def _moved(self, section: int, line: int) -> tuple[int, int]:
        """The place that lies `line` lines from a section's start, or the nearest that there is."""
        while line < 0 < section:
            section -= 1
            line += len(self._lines_of(section))
        while section < self._last and line >= len(self._lines_of(section)):
            line -= len(self._lines_of(section))
            section += 1
        return section, max(0, min(line, len(self._lines_of(section)) - 1))

    def _move_by(self, lines: int) -> None:
        place, below = (self.section, self.line), self.view.size.height - 1
        if lines < 0:
            self.go_to(*self._moved(self.section, self.line + lines))
        else:  # No further than brings the last line into view.
            section, bottom = self._moved(self.section, self.line + lines + below)
            self.go_to(*max(place, self._moved(section, bottom - below)))

    def go_to(self, section: int, line: int = 0) -> None:
        self.section, self.line = max(0, min(section, self._last)), line
        self._is_at_end = False
        self.show_place()

    def do_up(self) -> None:
        self._move_by(-1)

    def do_down(self) -> None:
        self._move_by(1)

    def do_page_up(self) -> None:
        self._move_by(1 - self.view.size.height)

    def do_page_down(self) -> None:
        self._move_by(self.view.size.height - 1)

    def do_first(self) -> None:
        self.go_to(0)

    def do_last(self) -> None:
        self._is_at_end = True
        self.show_place()
