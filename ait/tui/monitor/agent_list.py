"""The list of agents: two or three lines each. In a narrow pane, detail is dropped from the right."""

import time
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from rich.style import Style
from rich.text import Text
from textual import events
from textual.strip import Strip

from ait.facts.turns import TestStatus
from ait.monitor.rows import Listing, Row
from ait.recap.wording import overlap_in_words
from ait.store import ReviewOutcome
from ait.text import duration, one_line
from ait.tui.drawing.advice import outcome_tone
from ait.tui.drawing.lines import BLANK, Lines, OnDemand, joined, line
from ait.tui.drawing.theme import Ink

AGE_STEP = 10
"""Ages move in steps of so many seconds, since each step is a repaint."""
_CHIP = len("waiting")
_TIGHT = 48
_ROOMY = 72
"""From this width on, the tests and the size of the change fit on a row's first line."""


def state_tone(row: Row, ink: Ink) -> Style:
    if row.word != "done":
        return {"waiting": ink.warn, "error": ink.bad, "working": ink.busy}.get(row.word, ink.dim)
    if row.in_trouble:
        return ink.bad
    is_checked = row.is_over and not row.problem
    is_sound = row.overview.tests.status in (TestStatus.PASSED, TestStatus.NO_CODE)
    return ink.good if is_checked and is_sound else ink.accent


def count_tone(word: str, rows: Sequence[Row], ink: Ink) -> Style:
    """That of the worst among the rows with this word."""
    tones = [state_tone(row, ink) for row in rows if row.word == word]
    return next((tone for tone in (ink.bad, ink.accent) if tone in tones), tones[0])


class AgentList(Lines):
    def __init__(
        self, listing: Listing, when_empty: Callable[[int, Ink], list[Strip]], clicked: Callable[[int, bool], object]
    ) -> None:
        """`clicked` gets the row's index, and whether the click was a double one."""
        super().__init__(self._draw_rows, id="agents", classes="panel active")
        self._listing, self._when_empty, self._clicked = listing, when_empty, clicked
        self._row_at: list[int | None] = []

    def lines_needed(self, width: int) -> int:
        listing = self._listing
        return sum(_height(row, width) for row in listing.everyone) + (len(listing.groups) if listing.grouping else 0)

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
        airy = sum(_height(row, width) + 1 for row in listing.rows) + len(listing.groups) <= self.size.height
        for name, rows in listing.groups.items():
            if listing.grouping:
                self._row_at.append(None)
                makers.append(partial(_heading, name, len(rows), width, ink))
            for row in rows:
                look = (row, row is listing.selected, listing.is_pinned(row), now, width, ink)
                height = _height(row, width)
                makers += (partial(_line, number, *look) for number in range(height))
                self._row_at += [index] * height
                index += 1
                if airy:
                    self._row_at.append(None)
                    makers.append(lambda: BLANK)
        return OnDemand(len(makers), lambda y: makers[y]()) if makers else self._when_empty(width, ink)


def _heading(name: str, count: int, width: int, ink: Ink) -> Strip:
    return line(Text.assemble((f" {one_line(name)}", ink.accent + ink.strong), (f"  {count}", ink.faint)), width)


def _height(row: Row, width: int) -> int:
    # Not by whether its record has been read yet, which would make the rows jump after the first paint.
    return 3 if row.overlaps or row.badge.forwarded or (width < _ROOMY and row.agent.session) else 2


def _line(number: int, row: Row, selected: bool, pinned: bool, now: float, width: int, ink: Ink) -> Strip:
    age = (now - row.agent.since) // AGE_STEP * AGE_STEP
    return _lines(row, selected, pinned, duration(age) if age > 0 else "now", width, ink)[number]


@lru_cache(maxsize=128)
def _lines(row: Row, selected: bool, pinned: bool, age: str, width: int, ink: Ink) -> tuple[Strip, ...]:
    agent, dot = row.agent, Text(" · ", ink.faint)
    bar = Text("▌" if selected else " ", ink.accent)
    tone = state_tone(row, ink)
    title = Text.assemble(
        bar, ink.chip(row.word, tone, _CHIP), " ", ("◆ " if pinned else "", ink.accent),
        (_source(row, width), ink.accent), (agent.project, ink.dim if row.cut_off else ink.strong),
        " ", (agent.task or agent.branch, ink.dim),
    )  # fmt: skip
    work, gap = [_tests(row, ink), Text(row.size, ink.dim)], Text("  ")
    signs = joined([_review_mark(row, width, ink), _badge(row, ink), Text(f"{age:>3}", ink.dim)], Text(" "))
    marks = Text.assemble(joined([*(work if width >= _ROOMY else ()), signs], gap), " ")
    was = f"was {agent.verdict.state}{row.doing and ': '}" if row.cut_off else ""
    doing = Text(
        one_line(was + row.doing), tone if row.word in ("waiting", "error") else ink.warn if row.asks else ink.dim
    )
    facts = [f"{one_line(agent.pane.session, max(4, width // 6))}:{agent.pane.window_index}", *_transcript_facts(row)]
    # What the agent asks matters more than these, except for the place, which tells agents in one folder apart.
    room = width - _CHIP - 6 - min(doing.cell_len, max(28, width // 2))
    while len(facts) > 1 and len(" · ".join(facts)) > room:
        facts.pop()
    lines: tuple[Strip, ...] = (
        line(title, width, marks),
        line(
            Text.assemble(bar, (f" {one_line(agent.name, _CHIP + 1):<{_CHIP + 1}} ", ink.faint), doing),
            width,
            Text.assemble(joined([Text(fact, ink.faint) for fact in reversed(facts)], dot), " "),
        ),
    )
    if _height(row, width) == 3:
        lines += (line(Text.assemble(bar, _third_line(row, [] if width >= _ROOMY else work, width - 2, ink)), width),)
    return tuple(each.apply_style(ink.selected) for each in lines) if selected else lines


def _source(row: Row, width: int) -> str:
    """Its host or its socket, where the list has several sources."""
    name = row.agent.source.rpartition("/")[2].rpartition("@")[2]
    return f"{one_line(name, max(8, width // 5))}:" if name else ""


def _third_line(row: Row, work: list[Text], width: int, ink: Ink) -> Text:
    """It lines up under the second if it can. Where it must give way, the size of the change goes first."""
    forwarded = Text(f"{row.badge.forwarded} forwarded" if row.badge.forwarded else "", ink.warn)
    warnings = [forwarded, Text(overlap_in_words(row.overlaps), ink.warn)]
    text = joined([*work, *warnings], Text("  "))
    if text.cell_len >= width:
        text = joined([*work[:1], *warnings], Text("  "))
    return Text.assemble(" " * (_CHIP + 3 if text.cell_len + _CHIP + 3 <= width else 1), text)


def _tests(row: Row, ink: Ink) -> Text:
    tones = {TestStatus.PASSED: ink.good, TestStatus.NO_CODE: ink.faint}
    return Text(row.tests, ink.bad if row.fails else tones.get(row.overview.tests.status, ink.warn))


def _badge(row: Row, ink: Ink) -> Text:
    count = row.badge.high + row.badge.medium
    if row.problem and not count:
        return Text("unchecked", ink.warn)
    return Text(f"✗ {count}" if count else "", ink.strong + (ink.bad if row.badge.high else ink.warn))


def _review_mark(row: Row, width: int, ink: Ink) -> Text:
    """The latest review's outcome in a word, so that failed and stale never look like clean."""
    sign, word, badge = "◐" if row.agent.shadow else "○", row.review_word, row.badge
    outcome = ReviewOutcome.RUNNING if row.reviewing else badge.review.outcome if badge.review else None
    if outcome is ReviewOutcome.NO_MODEL and not row.agent.shadow:
        word = outcome.label  # A shadow says so in its pane.
    if word == "concerns" and not (badge.standing or badge.low):
        return Text(f"{sign} reviewed", ink.dim)  # The user has dealt with them all.
    if word == "concerns" and (badge.high or badge.medium) and width < _TIGHT:
        return Text(sign, ink.accent)  # The count beside it says as much.
    if not (word and outcome):
        return Text(sign if row.agent.shadow else "", ink.accent)
    return Text(f"{sign} {word}", ink.dim if word == "stale" else outcome_tone(outcome, ink))


def _transcript_facts(row: Row) -> list[str]:
    if row.agent.session is None:
        return ["no transcript"]
    return [fact for fact in (row.context, _short_model(row.overview.model)) if fact]


def _short_model(model: str) -> str:
    return one_line(model.rpartition("/")[2].removeprefix("claude-"), 16)
