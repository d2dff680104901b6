"""The list of agents. Its rows grow into spare room, and shrink to two or three lines where there is none."""

import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.reactive import Reactive
from textual.strip import Strip

from ait.monitor.rows import Listing, Row
from ait.text import duration, one_line
from ait.tui.drawing.lines import BLANK, Lines, OnDemand, line
from ait.tui.drawing.theme import Ink
from ait.tui.monitor.row_lines import Shape, row_height, row_lines

AGE_STEP = 10
"""Ages move in steps of so many seconds, since each step is a repaint."""
_GROWTH = ((5, 8, 1), (2, 4, 1), (2, 2, 1), (1, 2, 1), (1, 1, 1), (1, 1, 0))
"""Lines for the prompt, for the outcome and between rows. The first that fits is used."""


class AgentList(Lines):
    # Textual would lay out and paint the whole screen again whenever an agent comes or goes.
    virtual_size = Reactive(Size(0, 0), repaint=False)

    def __init__(
        self, listing: Listing, when_empty: Callable[[int, Ink], list[Strip]], clicked: Callable[[int, bool], object]
    ) -> None:
        """`clicked` gets the row's index, and whether the click was a double one."""
        super().__init__(self._draw_rows, id="agents", classes="panel active")
        self._listing, self._when_empty, self._clicked = listing, when_empty, clicked
        self._tops: list[int] = []
        """The line on which each row begins."""
        self._heights: list[int] = []

    def watch_virtual_size(self, before: Size, after: Size) -> None:
        if self.show_vertical_scrollbar and after.height >= self.scroll_y + self.size.height + 1:
            self.vertical_scrollbar.window_virtual_size = after.height
        else:
            self.refresh(layout=True)

    def lines_needed(self, width: int, room: int) -> int:
        """How much of `room` the whole list would fill, whatever the filter."""
        rows, headings = self._listing.everyone, self._headings()
        if 2 * len(rows) >= room:
            return room
        return min(room, _total(rows, *_fitted(rows, width, room - headings)) + headings)

    def _headings(self) -> int:
        return len(self._listing.groups) if self._listing.grouping else 0

    def show_selected(self) -> None:
        if (index := self._listing.index) < len(self._tops):
            top = self._tops[index]
            heading = top > 0 and self._row_at(top - 1) is None
            self.reveal(top - heading, self._heights[index] + heading)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (index := self._row_at(offset.y + self.scroll_offset.y)) is not None:
            self._clicked(index, event.chain > 1)

    def _row_at(self, y: int) -> int | None:
        return _row_at(self._tops, self._heights, y)

    def _draw_rows(self, width: int, ink: Ink) -> Sequence[Strip]:
        listing, now = self._listing, time.time()
        rows, selected = listing.rows, listing.selected
        shapes, gap = _fitted(rows, width, self.size.height - self._headings())
        heights, tops = list(map(row_height, rows, shapes)), list[int]()
        self._heights, self._tops = heights, tops
        headings, end = {}, 0
        for name, group in listing.groups.items():
            if listing.grouping:
                headings[end], end = (name, len(group)), end + 1
            for height in heights[len(tops) : len(tops) + len(group)]:
                tops.append(end)
                end += height + gap
        pinned = {index for index, row in enumerate(rows) if listing.is_pinned(row)}

        @cache
        def lines_of(index: int) -> Sequence[Strip]:
            row = rows[index]
            return row_lines(row, shapes[index], row is selected, index in pinned, _age(row, now), ink)

        def draw(y: int) -> Strip:
            if (index := _row_at(tops, heights, y)) is not None:
                return lines_of(index)[y - tops[index]]
            return _heading(*headings[y], width, ink) if y in headings else BLANK

        return OnDemand(end - gap, draw) if rows else self._when_empty(width, ink)


def _row_at(tops: Sequence[int], heights: Sequence[int], y: int) -> int | None:
    index = bisect_right(tops, y) - 1
    return index if index >= 0 and y < tops[index] + heights[index] else None


def _fitted(rows: Sequence[Row], width: int, room: int) -> tuple[list[Shape], int]:
    """Each row's shape, and the lines between rows."""
    chip = len("suspended" if any(row.agent.suspended for row in rows) else "waiting")
    for prompt_lines, outcome_lines, gap in _GROWTH if 2 * len(rows) <= room else ():
        shapes = [Shape(width, chip, prompt_lines, outcome_lines)] * len(rows)
        if _total(rows, shapes, gap) <= room:
            return shapes, gap
    # Only their prompts tell agents with one title apart, so those keep a line however long the list is.
    titles = [(row.agent.source, row.agent.project, row.agent.task or row.agent.branch) for row in rows]
    counts, compact, prompted = Counter(titles), Shape(width, chip), Shape(width, chip, prompt_lines=1)
    return [prompted if counts[title] > 1 else compact for title in titles], 0


def _total(rows: Sequence[Row], shapes: Sequence[Shape], gap: int) -> int:
    return sum(map(row_height, rows, shapes)) + gap * max(0, len(rows) - 1)


def _heading(name: str, count: int, width: int, ink: Ink) -> Strip:
    return line(Text.assemble((f" {one_line(name)}", ink.accent + ink.strong), (f"  {count}", ink.faint)), width)


def _age(row: Row, now: float) -> str:
    age = (now - row.agent.since) // AGE_STEP * AGE_STEP
    return duration(age) if age > 0 else "now"
