"""The diff view: a list of files, and their patches one after another."""

from bisect import bisect_left
from pathlib import PurePath

from textual import events
from textual.app import ComposeResult
from textual.containers import Container

from ait.monitor.diff import Diff
from ait.text import one_line
from ait.tui import actions
from ait.tui.dialogs.reader import Reader
from ait.tui.drawing.lines import Lines
from ait.tui.monitor.diff_lines import file_list, list_height, section_lines, sections

_SIDE_BY_SIDE = 110


class DiffView(Reader):
    ACTIONS = actions.DIFF

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self._diff, self._sections = Diff(), sections(Diff())
        self.files = Lines(lambda width, ink: file_list(self._diff, self._current, width, ink), id="files")
        self._panes = Container(self.files, self.view, id="diff")
        self._arrange()

    def compose(self) -> ComposeResult:
        with self.frame:
            yield self._panes
            yield self._keys

    def show(self, diff: Diff) -> None:
        self._diff, self._sections, self.section = diff, sections(diff), 0
        found = self._sections
        self.fill(len(found), lambda index, width, ink: section_lines(diff, found[index], width, ink), self._place)
        self._arrange()

    def _place(self, section: int) -> str:
        if not (files := self._diff.files):
            return ""
        return f"{one_line(PurePath(files[self._current].path).name, 40)} · {self._current + 1} of {len(files)}"

    def on_resize(self) -> None:
        self._arrange()
        self.show_place()

    def _arrange(self) -> None:
        width, height = self.app.size
        is_wide, listed = width >= _SIDE_BY_SIDE, list_height(self._diff)
        if is_wide != self._panes.has_class("wide"):
            self._panes.set_class(is_wide, "wide")
        self.files.display = is_wide or listed > 1
        self.files.styles.height = "1fr" if is_wide else min(listed, max(2, height // 5)) + 1

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.files and (offset := event.get_content_offset(self.files)) is not None:
            self._go_to_file(offset.y + self.files.scroll_offset.y)

    @property
    def _current(self) -> int:
        """The index of the file at the top."""
        return min(max(0, self._sections[self.section][0]), len(self._diff.files) - 1)

    def show_place(self) -> None:
        super().show_place()
        self.files.redraw()
        if self._diff.files:
            self.files.reveal(self._current, 2)

    def _go_to_file(self, index: int) -> None:
        self.go_to(bisect_left(self._sections, (index, 0)))

    def why_not(self, action: str) -> str | None:
        return "No file has changed." if action == "find_file" and not self._diff.files else None

    def do_next_file(self) -> None:
        if (index := max(0, self._sections[self.section][0]) + 1) <= self._sections[-1][0]:
            self._go_to_file(index)

    def do_previous_file(self) -> None:
        index, stretch = self._sections[self.section]
        self._go_to_file(index - (stretch == self.line == 0))

    async def do_find_file(self) -> None:
        from ait.tui.dialogs.chooser import Chooser, MenuItem

        entries = [MenuItem(str(index), file.path, file.note) for index, file in enumerate(self._diff.files)]
        await self.app.push_screen(Chooser("Go to a file", entries, lambda index: self._go_to_file(int(index))))
