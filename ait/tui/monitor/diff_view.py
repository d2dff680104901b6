"""The diff view: a list of files, and their patches one after another.

Its place is a section and a line in that, so no file is laid out before it comes into view.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.strip import Strip

from ait.monitor.diff import Diff
from ait.tui import actions
from ait.tui.dialogs.dialog import Dialog
from ait.tui.drawing.lines import BLANK, Lines, set_titles
from ait.tui.drawing.theme import Ink, ink
from ait.tui.monitor.diff_lines import file_list, list_height, section_lines

_SIDE_BY_SIDE = 110
_WHEEL_LINES = 3


class _Patches(Lines):
    turned: Callable[[int], None]

    def on_mouse_scroll_down(self) -> None:
        self.turned(_WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self.turned(-_WHEEL_LINES)


class DiffView(Dialog):
    ACTIONS = actions.DIFF

    def __init__(self, title: str) -> None:
        super().__init__(title, self._draw_patches, size="full")
        self._heading = title
        self.view = _Patches(self._draw_patches, id="patches")
        self.view.turned = self._move_by
        self.files = Lines(lambda width, ink: file_list(self._diff, self._current, width, ink), id="files")
        self._panes = Container(self.files, self.view, id="diff")
        self._take(Diff("Reading…"))

    def compose(self) -> ComposeResult:
        with self.frame:
            yield self._panes
            yield self.footer()

    def show(self, diff: Diff) -> None:
        self._take(diff)
        self.on_resize()

    def _take(self, diff: Diff) -> None:
        self._diff, self._section, self._line = diff, 0, 0
        self._laid_out = lru_cache(maxsize=64)(lambda section, width, ink: section_lines(diff, section, width, ink))

    def on_resize(self) -> None:
        width, height = self.app.size
        is_wide, listed = width >= _SIDE_BY_SIDE, list_height(self._diff)
        self._panes.set_class(is_wide, "wide")
        self.files.display = listed > (0 if is_wide else 1)
        self.files.styles.height = "1fr" if is_wide else min(listed, max(2, height // 5)) + 1
        self._show_place()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.files and (offset := event.get_content_offset(self.files)) is not None:
            self._go_to_section(offset.y + self.files.scroll_offset.y + 1)

    @property
    def _current(self) -> int:
        """The index of the file at the top."""
        return min(max(1, self._section), len(self._diff.files)) - 1

    @property
    def _last_section(self) -> int:
        return len(self._diff.files) + bool(self._diff.others or self._diff.left_out)

    def _lines_of(self, section: int) -> Sequence[Strip]:
        return self._laid_out(section, max(1, self.view.scrollable_content_region.width), ink(self.app.theme))

    def _draw_patches(self, width: int, ink: Ink) -> list[Strip]:
        height = self.view.size.height
        lines: list[Strip] = []
        section, first = self._section, min(self._line, len(self._lines_of(self._section)) - 1)
        while len(lines) < height and section <= self._last_section:
            whole = self._lines_of(section)
            lines += (whole[y] for y in range(first, min(len(whole), first + height - len(lines))))
            section, first = section + 1, 0
        return lines + [BLANK] * (height - len(lines))

    def _moved(self, section: int, line: int) -> tuple[int, int]:
        """The place that lies `line` lines from a section's start, or the nearest that there is."""
        while line < 0 < section:
            section -= 1
            line += len(self._lines_of(section))
        while section < self._last_section and line >= len(self._lines_of(section)):
            line -= len(self._lines_of(section))
            section += 1
        return section, max(0, min(line, len(self._lines_of(section)) - 1))

    def _move_by(self, lines: int) -> None:
        place, below = (self._section, self._line), self.view.size.height - 1
        if lines < 0:
            self._go_to(self._moved(self._section, self._line + lines))
        else:  # No further than brings the last line into view.
            section, bottom = self._moved(self._section, self._line + lines + below)
            self._go_to(max(place, self._moved(section, bottom - below)))

    def _go_to_section(self, section: int) -> None:
        self._go_to((max(0, min(section, self._last_section)), 0))

    def _go_to(self, place: tuple[int, int]) -> None:
        self._section, self._line = place
        self._show_place()

    def _show_place(self) -> None:
        self.view.redraw()
        self.files.redraw()
        if count := len(self._diff.files):
            self.files.reveal(self._current, 2)
            set_titles(self.frame, self._heading, f"file {self._current + 1} of {count}")

    async def do_close(self) -> None:
        await self.close()

    def do_up(self) -> None:
        self._move_by(-1)

    def do_down(self) -> None:
        self._move_by(1)

    def do_page_up(self) -> None:
        self._move_by(1 - self.view.size.height)

    def do_page_down(self) -> None:
        self._move_by(self.view.size.height - 1)

    def do_first(self) -> None:
        self._go_to_section(0)

    def do_last(self) -> None:
        last = self._last_section
        self._go_to(self._moved(last, len(self._lines_of(last)) - self.view.size.height))

    def do_next_file(self) -> None:
        self._go_to_section(max(1, self._section) + 1)

    def do_previous_file(self) -> None:
        self._go_to_section(self._section - (self._line == 0))
