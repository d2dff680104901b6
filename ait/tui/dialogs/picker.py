"""The concern picker. Marks are only intentions: nothing happens before Enter."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from pathlib import Path

from rich.text import Text
from textual import events
from textual.strip import Strip

from ait.capture.agent import Agent
from ait.concerns import Concern, Status
from ait.shadow.advice import forward
from ait.store import Advice, Review
from ait.text import one_line, plain
from ait.tmux.server import Tmux
from ait.tui import actions
from ait.tui.app import AitApp
from ait.tui.background import in_thread
from ait.tui.dialogs.dialog import Dialog, Notice
from ait.tui.dialogs.loading import open_when_ready
from ait.tui.drawing.advice import STALE, concern_body, concern_heading
from ait.tui.drawing.lines import BLANK, set_titles, wrapped
from ait.tui.drawing.theme import Ink

ANSWER_REACH = 6
"""The answers among so many of the latest reviews are offered."""
Decisions = Sequence[tuple[Concern, Status]]
_MARKS = {Status.FORWARDED: "✓", Status.REJECTED: "✗", Status.SPUN_OFF: "t", Status.RESOLVED: "T", Status.OPEN: "↺"}
_DEEDS = {
    Status.FORWARDED: "forward",
    Status.REJECTED: "reject",
    Status.SPUN_OFF: "spin off",
    Status.RESOLVED: "save test run",
    Status.OPEN: "restore",
}


async def pick_concerns(
    app: AitApp,
    tmux: Tmux,
    keeper: forward.ConcernKeeper,
    agent: Agent,
    stale: bool,
    jump_key: str,
    *,
    answer: bool = False,
) -> None:
    """`tmux` is the server whose buffer gets what is forwarded. With `answer`, the latest answer is marked already."""
    title = one_line(f"Concerns · {agent.name} in {Path(agent.cwd).name}")

    async def prepare() -> Dialog:
        async with app.deciding:
            advice = await in_thread(lambda: keeper.advice(agent, ANSWER_REACH))
        if answer and not forward.answers(advice):
            return Notice(title, "There is no answer about this agent to forward.")
        if advice.concerns or advice.handled or advice.rejected or forward.answers(advice):
            return Picker(title, advice, stale, confirmed, answer)
        return Notice(title, "There are no concerns about this agent.")

    def confirmed(decisions: Decisions, answers: Sequence[Review]) -> None:
        async def apply() -> None:
            async with app.deciding:
                said = await in_thread(lambda: forward.apply(tmux, app.settings, keeper, agent, decisions, answers))
            copied = answers or any(status is Status.FORWARDED for _, status in decisions)
            app.say(f"{said} {jump_key} takes you there." if copied and jump_key else said)

        app.in_background("carrying out the picker's decisions", apply, changes=True)

    app.clear_notifications()
    await open_when_ready(app, title, prepare)


class Picker(Dialog):
    ACTIONS = actions.PICKER

    def __init__(
        self,
        title: str,
        advice: Advice,
        stale: bool,
        confirmed: Callable[[Decisions, Sequence[Review]], object],
        answer: bool = False,
    ) -> None:
        super().__init__(title, self._draw_items)
        self._heading = title
        answers = forward.answers(advice)
        first = answers[:1] if answer else []
        # A copy of one moment: a review that finishes now must not move the rows under the user's keys.
        self._items: list[Concern | Review] = [
            *first, *advice.concerns, *answers[len(first) :], *advice.handled, *advice.rejected
        ]  # fmt: skip
        self._stale = stale and any(not concern.check for concern in advice.concerns)
        self._confirmed = confirmed
        self._marks: dict[int, Status] = {0: Status.FORWARDED} if first else {}
        self._cursor = 0
        self._starts: list[int] = []
        self._show_plan()

    def do_up(self) -> None:
        self._move_to(self._cursor - 1)

    def do_down(self) -> None:
        self._move_to(self._cursor + 1)

    def do_first(self) -> None:
        self._move_to(0)

    def do_last(self) -> None:
        self._move_to(len(self._items))

    def do_forward(self) -> None:
        self._toggle(Status.FORWARDED)

    def do_reject(self) -> None:
        item = self._items[self._cursor]
        self._toggle(Status.OPEN if isinstance(item, Concern) and item.status is Status.REJECTED else Status.REJECTED)

    def do_spin_off(self) -> None:
        self._toggle(Status.SPUN_OFF)

    def do_test_run(self) -> None:
        self._toggle(Status.RESOLVED)

    def why_not(self, action: str) -> str | None:
        if isinstance(item := self._items[self._cursor], Review):
            return "An answer can only be forwarded." if action in ("reject", "spin_off", "test_run") else None
        unknown = item.test_command
        return (
            "This concern names no command that could be a test run." if action == "test_run" and not unknown else None
        )

    def do_forward_all(self) -> None:
        for index, item in enumerate(self._items):
            if isinstance(item, Concern) and item.status is Status.OPEN:
                self._marks.setdefault(index, Status.FORWARDED)
        self._move_to(self._cursor)

    async def do_confirm(self) -> None:
        marked = [(self._items[index], status) for index, status in sorted(self._marks.items())]
        decisions = [(item, status) for item, status in marked if isinstance(item, Concern)]
        answers = [item for item, _ in marked if isinstance(item, Review)]
        await self.close(lambda: self._confirmed(decisions, answers))

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.view and (offset := event.get_content_offset(self.view)) is not None:
            self._move_to(bisect_right(self._starts, offset.y + self.view.scroll_offset.y) - 1)
            self.do_forward()

    def _toggle(self, status: Status) -> None:
        if self._marks.pop(self._cursor, None) is not status:
            self._marks[self._cursor] = status
        self._move_to(self._cursor)

    def _show_plan(self) -> None:
        marks = list(self._marks.values())
        planned = [f"{deed} {marks.count(status)}" for status, deed in _DEEDS.items() if status in marks]
        set_titles(self.frame, self._heading, " · ".join(planned))

    def _move_to(self, index: int) -> None:
        self._cursor = max(0, min(len(self._items) - 1, index))
        self._show_plan()
        self.view.redraw()
        if self._starts:
            start = self._starts[self._cursor] if self._cursor else 0
            self.view.reveal(start, self._starts[self._cursor + 1] - start)

    def _draw_items(self, width: int, ink: Ink) -> list[Strip]:
        lines = [*wrapped(Text(STALE, ink.warn), width), BLANK] if self._stale else [BLANK]
        self._starts = []
        for index, item in enumerate(self._items):
            self._starts.append(len(lines))
            bar = Text("▌" if index == self._cursor else " ", ink.accent)
            mark = self._marks.get(index)
            tone = ink.dim if mark is None else ink.bad if mark is Status.REJECTED else ink.good
            heading = Text.assemble((f"[{_MARKS[mark] if mark else ' '}] ", tone))
            margin = Text.assemble(bar, "    " if width > 40 else "")
            if isinstance(item, Review):
                subject = (one_line(item.question or item.skill), ink.strong)
                heading += Text.assemble(ink.chip("answer", ink.accent, 6), " ", subject)
                body = wrapped(Text(plain(item.text).strip()), width, margin)  # As it will be pasted.
            else:
                heading += concern_heading(item, ink)
                if item.status is not Status.OPEN:
                    heading.append(f" · {item.status.replace('-', ' ')}", ink.accent)
                body = concern_body(item, width, ink, margin)
                if item.test_command and (key := self.key_for("test_run")):
                    body += wrapped(Text(f"{key}: this command is my test run", ink.accent), width, margin)
            block = [*wrapped(heading, width, bar), *body]
            if index == self._cursor:
                block = [strip.adjust_cell_length(width).apply_style(ink.selected) for strip in block]
            lines += [*block, BLANK]
        self._starts.append(len(lines))
        return lines
