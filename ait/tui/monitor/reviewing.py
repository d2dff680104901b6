"""The keys that review and ask from a monitor, with no pane."""

from collections.abc import Callable
from functools import partial

from ait.capture.agent import Agent
from ait.monitor.board import Board
from ait.monitor.feed import Feed
from ait.text import one_line, plain
from ait.tui.app import AitApp
from ait.tui.background import in_thread
from ait.tui.dialogs.chooser import Chooser, MenuItem
from ait.tui.dialogs.dialog import Question
from ait.tui.dialogs.line_prompt import LinePrompt
from ait.tui.dialogs.loading import open_when_ready


class Reviewing:
    def __init__(self, app: AitApp, board: Board, act: Callable[[str, Callable[[], str | None]], None]) -> None:
        """`act` carries out an action in the background, and shows what it says."""
        self._app, self._board, self._act = app, board, act

    def review(self, agent: Agent, skill: str | None = None, question: str = "") -> None:
        self._act("starting a review", partial(self._board.source_of(agent).review, agent, skill, question))

    def cancel(self, agent: Agent) -> None:
        def cancel() -> str:
            cancelled = self._board.source_of(agent).cancel_review(agent)
            return "Cancelled." if cancelled else "This monitor runs no review of that agent."

        self._act("cancelling a review", cancel)

    async def choose_skill(self, agent: Agent) -> None:
        title = one_line(f"Skill · {agent.name} in {agent.project}")

        async def prepare() -> Chooser:
            skills = await in_thread(lambda: self._board.source_of(agent).skills(agent))
            return Chooser(title, [MenuItem(s.name, s.name, s.note) for s in skills], partial(self.review, agent))

        await open_when_ready(self._app, title, prepare)

    async def ask(self, agent: Agent) -> None:
        title = one_line(f"Ask · {agent.name} in {agent.project}")
        note = "A model reads the work and the recent advice. The agent is not told."
        await self._app.push_screen(LinePrompt(title, "Your question", note, partial(self.review, agent, None)))

    async def switch(self, source: Feed) -> None:
        """On is for one machine, whose terms the user has read. Off is for all, and needs no question."""
        title = "Review every agent automatically?"

        def turn_on() -> str:
            source.set_auto_review(True)
            return "Automatic reviews are on, in every monitor. The same key turns them off."

        def turn_off(each: Feed) -> str:
            each.set_auto_review(False)
            return "Automatic reviews are off, in every monitor."

        async def prepare() -> Question:
            terms = plain(await in_thread(source.auto_review_terms))
            return Question(title, terms, partial(self._act, "turning on automatic reviews", turn_on))

        if not source.view().auto_review:
            await open_when_ready(self._app, title, prepare)
            return
        for each in self._board.sources.values():
            if each.view().auto_review:
                self._act("turning off automatic reviews", partial(turn_off, each))
