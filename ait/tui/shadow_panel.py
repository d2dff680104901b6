"""The panel shadow: advice on one agent, and a line for questions."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from rich.text import Text
from textual.app import ComposeResult
from textual.strip import Strip

from ait.capture.agent import Agent
from ait.shadow.advice.forward import StoredConcerns, go_to_agent
from ait.shadow.review import messages
from ait.store import Advice, Review, ReviewOutcome, Store
from ait.text import dollars, duration, one_line
from ait.tmux.server import Tmux
from ait.tui import actions
from ait.tui.actions import Action
from ait.tui.background import in_thread
from ait.tui.dialogs.loading import open_when_ready
from ait.tui.drawing.advice import AdviceLines
from ait.tui.drawing.line_input import line_input
from ait.tui.drawing.lines import BLANK, Bar, Lines, joined, line, wrapped
from ait.tui.drawing.theme import Ink
from ait.tui.main_page import MainPage
from ait.tui.page import Scrolling

if TYPE_CHECKING:
    from ait.shadow.pane.scheduler import Scheduler

FRAME_SECONDS = 0.08
KEPT_REVIEWS = 20


class ShadowPanel(Scrolling, MainPage):
    ACTIONS = actions.SHADOW

    def __init__(
        self, tmux: Tmux, store: Store, agent: Agent, new_scheduler: "Callable[[messages.Listener], Scheduler]"
    ) -> None:
        super().__init__()
        self._tmux, self._agent, self._new_scheduler = tmux, agent, new_scheduler
        self._concerns = StoredConcerns(store)
        self._scheduler: Scheduler | None = None
        self._header = Bar(self._draw_header)
        self.view = Lines(self._draw_log, id="log", tail=True)
        self._question = line_input("Press a to ask about this agent", id="question")
        self._lines = AdviceLines()
        self._advice = Advice()
        self._live: Review | None = None
        """The review that is streaming, or the last one if it could not be stored."""
        self._receipts_open = self._frame_due = self._reload_due = self._reloading = False

    def compose(self) -> ComposeResult:
        yield self._header
        yield self.view
        yield self._question
        yield self.footer()

    def on_mount(self) -> None:
        self._clock = self.set_interval(1, self._header.redraw, pause=True)
        self.call_after_refresh(self.ait.in_background, "starting the shadow", self._begin)

    def on_descendant_focus(self) -> None:
        self.redraw()

    async def _begin(self) -> None:
        def listener(news: messages.Message) -> None:
            self.call_later(self.ait.reporting, "showing a review", lambda: self._hear(news))

        self._scheduler = await in_thread(lambda: self._new_scheduler(listener))
        self._reload()

    @property
    def scheduler(self) -> "Scheduler":
        assert self._scheduler, "why_not has seen to that"
        return self._scheduler

    @property
    def _streaming(self) -> bool:
        return self._live is not None and self._live.outcome is ReviewOutcome.RUNNING

    def _hear(self, news: messages.Message) -> None:
        match news:
            case messages.Delta() if self._live:
                self._live = replace(self._live, text=self._live.text + news.text)
                if not self._frame_due:
                    self._frame_due = True
                    self.set_timer(FRAME_SECONDS, self._frame)
            case messages.Started() | messages.Finished():
                self._live = news.review
                (self._clock.resume if self._streaming else self._clock.pause)()
                self.redraw()
                self._reload()
            case messages.Changed():
                self._reload()
            case messages.Notice():
                self.ait.say(news.text, "warning" if news.warning else "information")

    def _frame(self) -> None:
        self._frame_due = False
        self.view.redraw()

    def _reload(self) -> None:
        self._reload_due = True
        if not self._reloading:
            self._reloading = True
            self.ait.in_background("reading advice", self._read_store)

    async def _read_store(self) -> None:
        try:
            while self._reload_due:
                self._reload_due = False
                self._advice = await in_thread(lambda: self._concerns.advice(self._agent, KEPT_REVIEWS))
                self.redraw()
        finally:
            self._reloading = False

    def _reviews(self) -> list[Review]:
        live, stored = self._live, self._advice.reviews
        if live is None or (not self._streaming and any(r.id == live.id and r.finished for r in stored)):
            return list(stored)
        return [*(review for review in stored if review.id != live.id), live]

    def _is_stale(self) -> bool:
        reviews, scheduler = self._reviews(), self._scheduler
        agent = scheduler and scheduler.agent
        return bool(reviews and scheduler and agent and reviews[-1].is_stale(scheduler.finished_turns, agent.verdict))

    def offered(self) -> Sequence[Action]:
        if self.focused:
            return actions.LINE
        return [action for action in actions.SHADOW if self._streaming or action is not actions.CANCEL]

    def why_not(self, action: str) -> str | None:
        needs_scheduler = action in ("review", "skill", "pause", "choose_persona", "confirm")
        return "The shadow is still starting." if needs_scheduler and self._scheduler is None else None

    async def do_concerns(self, answer: bool = False) -> None:
        from ait.tui.dialogs.picker import pick_concerns

        agent = (self._scheduler and self._scheduler.agent) or self._agent
        jump_key = self.key_for("go_to_agent")
        await pick_concerns(self.ait, self._tmux, self._concerns, agent, self._is_stale(), jump_key, answer=answer)

    async def do_forward_answer(self) -> None:
        await self.do_concerns(answer=True)

    def do_go_to_agent(self) -> None:
        async def go() -> None:
            async with self.ait.deciding:  # What was confirmed is on the clipboard by the time the user is there.
                await in_thread(lambda: go_to_agent(self._tmux, self._agent))

        self.ait.in_background("going to the agent", go, changes=True)

    def do_ask(self) -> None:
        self.set_focus(self._question)

    def do_confirm(self) -> None:
        if question := self._question.value.strip():
            self._question.value = ""
            self._request(None, question)
        self.do_discard()

    def do_discard(self) -> None:
        self.set_focus(None)
        self.redraw()

    def do_review(self) -> None:
        self._request(None, None)

    def _request(self, skill: str | None, question: str | None) -> None:
        if self._streaming:
            self.ait.say("That comes after the running review. Esc cancels that one.")
        self.scheduler.review(skill, question)
        self.do_last()

    def do_cancel(self) -> None:
        self.scheduler.cancel()

    def do_receipts(self) -> None:
        self._receipts_open = not self._receipts_open
        self.redraw()

    def do_pause(self) -> None:
        self.scheduler.paused = not self.scheduler.paused
        self.redraw()

    async def do_skill(self) -> None:
        await self._choose("Skill", lambda name: self._request(name, None))

    async def do_choose_persona(self) -> None:
        def chosen(name: str) -> None:
            self.scheduler.persona = name
            self.ait.say(f"The next reviews speak as {name}.")
            self.redraw()

        await self._choose("Persona", chosen)

    async def _choose(self, kind: str, chosen: Callable[[str], None]) -> None:
        from ait.shadow import skills
        from ait.tui.dialogs.chooser import Chooser, MenuItem

        async def prepare() -> Chooser:
            catalogue = await in_thread(lambda: skills.load(Path(self._agent.cwd)))
            for problem in catalogue.problems:
                self.ait.say(problem, "warning")
            listed = catalogue.skills if kind == "Skill" else catalogue.personas
            entries = [MenuItem(name, name, skill.description) for name, skill in listed.items() if name != skills.ASK]
            return Chooser(kind, entries, chosen)

        await open_when_ready(self.ait, kind, prepare)

    def _draw_header(self, width: int, ink: Ink) -> Strip:
        agent, scheduler = self._agent, self._scheduler
        left = Text.assemble(
            ("shadow ", ink.accent + ink.strong), (f"{agent.name} in ", ink.dim), (agent.project, ink.strong)
        )
        reviews = self._reviews()
        cost = sum(review.receipt.cost or 0 for review in reviews)
        model = next((review.receipt.model for review in reversed(reviews) if review.receipt.model), "")
        facts = [scheduler.persona if scheduler else "", model, dollars(cost) if cost else ""]
        chips = ink.chip("paused", ink.warn) if scheduler and scheduler.paused else Text()
        if self._live and self._streaming:
            chips = joined([chips, ink.chip(duration(time.time() - self._live.started), ink.busy)], Text(" "))
        while facts and left.cell_len + chips.cell_len + len(" · ".join(facts)) + 3 > width:
            del facts[0]
        right = joined([Text(one_line(fact), ink.faint) for fact in facts], Text(" · ", ink.faint))
        return line(left, width, joined([right, chips], Text(" ")))

    def _draw_log(self, width: int, ink: Ink) -> list[Strip]:
        lines = self._lines.log(
            self._advice, self._reviews(), self._is_stale(), width, ink, receipts=self._receipts_open
        )
        waiting = self._scheduler and not self._scheduler.eager
        hint = "Waiting for the agent's first turns." if waiting else "Reading the agent's work…"
        return [BLANK, *(lines or wrapped(Text(hint, ink.dim), width))]
