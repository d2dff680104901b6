"""What the keys of both monitors do. What can block goes to the agent's source, in the background."""

import asyncio
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING

from textual import events

from ait.capture.agent import Agent
from ait.errors import AitError
from ait.monitor.board import Board
from ait.monitor.feed import Feed
from ait.monitor.leader import WAKE
from ait.monitor.rows import Grouping, Row
from ait.monitor.sources import ShadowChoice
from ait.text import one_line
from ait.tui import actions
from ait.tui.actions import Action
from ait.tui.background import in_thread
from ait.tui.dialogs.dialog import Interruption, Question
from ait.tui.dialogs.picker import pick_concerns
from ait.tui.monitor import viewers
from ait.tui.monitor.answering_mode import AnsweringMode, is_on_dialog
from ait.tui.monitor.layout import MonitorLayout
from ait.tui.monitor.typing_mode import TypingMode

if TYPE_CHECKING:
    from textual.widgets import Input

    from ait.tui.monitor.reviewing import Reviewing

_ON_AN_AGENT = {
    "shadow", "choose_shadow", "close_shadow", "concerns", "jump", "diff", "task", "advice", "type", "pin", "kill",
    "recap", "review_agent", "review_with", "ask_about", "forward_answer", "cancel_review",
}  # fmt: skip


class MonitorScreen(MonitorLayout):
    def __init__(self, board: Board, *, mini: bool = False, popup: bool = False) -> None:
        super().__init__(board, mini=mini)
        self._popup = popup
        self._filter: Input | None = None
        self._typing: TypingMode | None = None
        self._warmed_up = False

    @property
    def row(self) -> Row:
        assert self.listing.selected, "why_not has seen to that"
        return self.listing.selected

    @property
    def source(self) -> Feed:
        return self.board.source_of(self.row.agent)

    def on_mount(self) -> None:
        with suppress(RuntimeError):  # Only the main thread can take signals.
            asyncio.get_running_loop().add_signal_handler(WAKE, self.board.refresh)

    def offered(self) -> Sequence[Action]:
        return actions.TYPING if self._typing else actions.LINE if self.focused else self.ACTIONS

    def why_not(self, action: str) -> str | None:
        row = self.listing.selected
        if action in _ON_AN_AGENT and row is None:
            return "No agent is selected."
        if action == "close_shadow" and row and not row.agent.shadow:
            return "This agent has no shadow."
        if action == "next" and self.listing.next_in_need() is None:
            return "No agent needs you."
        return None

    async def press(self, event: events.Key) -> None:
        self.board.key_pressed()
        if not self.board.seen:
            self.board.refresh()
        if self._typing and event.key not in self.actions_now()[0].keys:
            self._typing.press(event)
        else:
            await super().press(event)
        if self.listing.selected and not self._warmed_up:
            self._warmed_up, source = True, self.source
            self.call_after_refresh(self.ait.in_background, "loading the actions", lambda: in_thread(source.warm_up))

    def pasted(self, text: str) -> None:
        if self._typing:
            self._typing.paste(text)
        else:
            super().pasted(text)

    def clicked(self, index: int, twice: bool) -> None:
        if not self._typing:
            self._select(index)
            if twice:
                self.app.call_later(self.carry_out, "jump")

    def _select(self, index: int) -> None:
        left, was_previewed = self.listing.selected, self.preview.display
        self.listing.select(index)
        # A preview counts as read once the user moves on from it: sooner, its row would leave from under the cursor.
        if left and left.unread and was_previewed and left is not self.listing.selected:
            self.ait.in_background("noting what is read", lambda: in_thread(lambda: self.board.mark_read(left)))
        self.show_list()

    def do_up(self) -> None:
        self._select(self.listing.index - 1)

    def do_down(self) -> None:
        self._select(self.listing.index + 1)

    def do_first(self) -> None:
        self._select(0)

    def do_last(self) -> None:
        self._select(len(self.listing.rows) - 1)

    def do_page_up(self) -> None:
        self._select(self.listing.index - self.agents.size.height // 2)

    def do_page_down(self) -> None:
        self._select(self.listing.index + self.agents.size.height // 2)

    def do_advice_up(self) -> None:
        self.advice.move(pages=-1)

    def do_advice_down(self) -> None:
        self.advice.move(pages=1)

    def do_next(self) -> None:
        self._select(self.listing.next_in_need() or 0)

    def do_group(self) -> None:
        ways = list(Grouping)
        self.listing.grouping = ways[(ways.index(self.listing.grouping) + 1) % len(ways)]
        self.rearrange()

    def do_pin(self) -> None:
        self.listing.pins ^= {self.row.agent.key}
        self.rearrange()

    async def do_filter(self) -> None:
        from ait.tui.drawing.line_input import line_input

        if self._filter is None:
            self._filter = line_input("Filter by project, branch, state, agent…")
            await self.mount(self._filter, before=-1)
        self._filter.display = True
        self.set_focus(self._filter)
        self.show()

    def typed(self) -> None:
        self.listing.query = self._filter.value if self._filter else ""
        self.rearrange()

    def do_confirm(self) -> None:
        self.set_focus(None)
        if self._filter:
            self._filter.display = False
        self.show()

    def do_discard(self) -> None:
        self.do_confirm()
        self.do_clear_filter()

    def do_clear_filter(self) -> None:
        self.app.clear_notifications()
        if self._filter:
            self._filter.value = ""
        self.typed()

    def _act(self, doing: str, action: Callable[[], str | None]) -> None:
        """Carry out `action` beside the keys, and show what it says."""

        async def work() -> None:
            if said := await in_thread(action):
                self.ait.say(said)
            self.board.refresh()

        self.ait.in_background(doing, work, changes=True)

    def do_jump(self, to_shadow: bool = False) -> None:
        row, source = self.row, self.source
        go = source.jump_to_shadow if to_shadow else source.jump

        async def jump() -> None:
            async with self.ait.deciding:  # What was confirmed is on the clipboard by the time the user is there.
                pass
            if session := await in_thread(lambda: go(row.agent)):
                self._lend_terminal(lambda: source.attach(session))
            with suppress(AitError):  # A store that cannot be used has its own message, and the jump has worked.
                await in_thread(lambda: self.board.mark_read(row))
            self.board.refresh()
            if self._popup:
                self.app.call_later(self.ait.finish_and_exit)

        self.ait.in_background("jumping to an agent", jump, changes=True)

    def _lend_terminal(self, program: Callable[[], object]) -> None:
        # Textual does not take the terminal back if an exception passes through `suspend`.
        suspended = ExitStack()
        suspended.enter_context(self.app.suspend())
        try:
            program()
        finally:
            suspended.close()

    def do_shadow(self) -> None:
        if self.row.agent.shadow:
            self.do_jump(to_shadow=True)
        else:
            self._open_shadow(self.row.agent, None)

    async def do_choose_shadow(self) -> None:
        from ait.tui.monitor.shadow_choice import choose_shadow

        agent = self.row.agent
        await choose_shadow(self.ait, self.source, agent, lambda choice: self._open_shadow(agent, choice))

    def _open_shadow(self, agent: Agent, choice: ShadowChoice | None) -> None:
        self._act("opening a shadow", partial(self.board.source_of(agent).open_shadow, agent, choice))

    def do_close_shadow(self) -> None:
        self._act("closing a shadow", partial(self.source.close_shadow, self.row.agent))

    async def do_concerns(self, answer: bool = False) -> None:
        row, jump_key = self.row, self.key_for("jump")
        await pick_concerns(self.ait, self.board.tmux, self.source, row.agent, row.stale, jump_key, answer=answer)

    async def do_forward_answer(self) -> None:
        await self.do_concerns(answer=True)

    def do_review_agent(self) -> None:
        self._reviewing().review(self.row.agent)

    async def do_review_with(self) -> None:
        await self._reviewing().choose_skill(self.row.agent)

    async def do_ask_about(self) -> None:
        await self._reviewing().ask(self.row.agent)

    def do_cancel_review(self) -> None:
        self._reviewing().cancel(self.row.agent)

    async def do_review_all(self) -> None:
        row = self.listing.selected
        await self._reviewing().switch(self.source if row else next(iter(self.board.sources.values())))

    def _reviewing(self) -> "Reviewing":
        from ait.tui.monitor.reviewing import Reviewing

        return Reviewing(self.ait, self.board, self._act)

    async def do_diff(self) -> None:
        await viewers.view_changes(self.ait, self.source, self.row.agent)

    async def do_recap(self) -> None:
        await viewers.view_recap(self.ait, self.board, self.row.agent)

    async def do_recap_all(self) -> None:
        await viewers.view_recap(self.ait, self.board, None)

    async def do_task(self) -> None:
        await viewers.view_task(self.ait, self.source, self.row.agent)

    async def do_advice(self) -> None:
        await viewers.view_advice(self.ait, self.source, self.row)

    async def do_kill(self) -> None:
        agent, pane = self.row.agent, self.row.agent.pane
        kill = partial(self._act, "killing an agent", partial(self.source.kill, agent))
        where = f"{pane.session}:{pane.window_index}, pane {pane.id}{agent.source and f', on {agent.source}'}"
        text = f"Kill {agent.name} in {agent.project} ({where})? Its pane closes, and all that runs there ends."
        await self.app.push_screen(Question("Kill agent", one_line(text), kill))

    def do_type(self) -> None:
        self.typing_to, self.is_answering = self.row, is_on_dialog(self.row, self.preview)
        if self.is_answering:
            self.app.clear_notifications()  # They would cover the dialog.
            self._typing = AnsweringMode(self.ait, self.board, self.row.agent, self.preview, self.do_stop_typing)
        else:
            self._typing = TypingMode(self.ait, self.board, self.row.agent)
        self.show()

    def show(self) -> None:
        super().show()
        if isinstance(self._typing, AnsweringMode) and self.listing.selected:
            self._typing.follow(self.row)

    def typing_ended(self) -> None:
        self.do_stop_typing()
        text = "The agent that you were typing to is no longer listed. Press Esc to go back to the monitor."
        self.app.push_screen(Interruption("Typing mode ended", text))

    def do_stop_typing(self) -> None:
        if isinstance(self._typing, AnsweringMode):
            self._typing.leave()
        self._typing, self.typing_to, self.is_answering = None, None, False
        self.show()

    def do_demo(self) -> None:
        self._lend_terminal(lambda: subprocess.run([sys.executable, "-P", "-m", "ait", "demo"], check=False))
