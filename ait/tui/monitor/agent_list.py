"""The list of agents. Its rows grow into spare room, and shrink to two or three lines where there is none."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from rich.text import Text
from textual import events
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
    def __init__(
        self, listing: Listing, when_empty: Callable[[int, Ink], list[Strip]], clicked: Callable[[int, bool], object]
    ) -> None:
        """`clicked` gets the row's index, and whether the click was a double one."""
        super().__init__(self._draw_rows, id="agents", classes="panel active")
        self._listing, self._when_empty, self._clicked = listing, when_empty, clicked
        self._row_at: list[int | None] = []

    def lines_needed(self, width: int, room: int) -> int:
        """How much of `room` the whole list would fill, whatever the filter."""
        rows, headings = self._listing.everyone, self._headings()
        if 2 * len(rows) >= room:
            return room
        return min(room, _total(rows, *_fitted(rows, width, room - headings)) + headings)

    def _headings(self) -> int:
        return len(self._listing.groups) if self._listing.grouping else 0

    def show_selected(self) -> None:
        if (index := self._listing.index) in self._row_at:
            first = self._row_at.index(index)
            heading = first > 0 and self._row_at[first - 1] is None
            self.reveal(first - heading, self._row_at.count(index) + heading)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            y = offset.y + self.scroll_offset.y
            if y < len(self._row_at) and (index := self._row_at[y]) is not None:
                self._clicked(index, event.chain > 1)

    def _draw_rows(self, width: int, ink: Ink) -> Sequence[Strip]:
        listing, now = self._listing, time.time()
        self._row_at = []
        makers: list[Callable[[], Strip]] = []
        index = 0
        shapes, gap = _fitted(listing.rows, width, self.size.height - self._headings())
        for name, rows in listing.groups.items():
            if listing.grouping:
                self._row_at.append(None)
                makers.append(partial(_heading, name, len(rows), width, ink))
            for row in rows:
                look = (row, shapes[index], row is listing.selected, listing.is_pinned(row), now, ink)
                height = row_height(row, shapes[index])
                makers += (partial(_line, number, *look) for number in range(height))
                self._row_at += [index] * height
                index += 1
                if gap and index < len(shapes):
                    self._row_at.append(None)
                    makers.append(lambda: BLANK)
        return OnDemand(len(makers), lambda y: makers[y]()) if makers else self._when_empty(width, ink)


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


def _line(number: int, row: Row, shape: Shape, selected: bool, pinned: bool, now: float, ink: Ink) -> Strip:
    age = (now - row.agent.since) // AGE_STEP * AGE_STEP
    return row_lines(row, shape, selected, pinned, duration(age) if age > 0 else "now", ink)[number]
