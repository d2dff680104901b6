"""The engine of a panel shadow: it follows one agent, keeps its record current, and reviews at the right moments."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from ait import log
from ait.capture.agent import Agent
from ait.capture.transcript import reading
from ait.config import Settings
from ait.errors import AitError
from ait.record.advancing import advance
from ait.record.marks import mark_of, with_code_change
from ait.shadow.pane.final_summary import FinalSummary
from ait.shadow.pane.triggers import Triggers
from ait.shadow.pane.waker import POLL, Waker
from ait.shadow.review.job import ASKED, Job
from ait.shadow.review.messages import Changed, Finished, Listener, Message, Notice
from ait.shadow.review.worker import WARM, Worker
from ait.store import Advice, Mark, Overview, Review, ReviewClaim, ReviewOutcome, Store, StoreError
from ait.text import duration

OPENED = "the shadow opened"
LEAST_GAP = 0.3
"""Seconds between two looks, however fast a transcript grows."""


class Scheduler:
    """Its methods may be called from any thread, and never wait for a model. `listener` is called on other threads."""

    def __init__(
        self,
        observe: Callable[[], Agent],
        settings: Settings,
        store: Store,
        listener: Listener,
        task: str | None = None,
        eager: bool = True,
    ) -> None:
        """An eager one reviews as soon as it starts."""
        self.eager = eager
        self.persona = settings.persona
        self.agent: Agent | None = None
        self._observe, self._settings, self._store, self._listener = observe, settings, store, listener
        self._task = task
        self._mark = Mark()
        self._triggers = Triggers(settings)
        self._summary = FinalSummary(settings, store, task)
        self._waker = Waker()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._requests: deque[tuple[str, str | None, str]] = deque()
        self._results: deque[Review] = deque()
        self._worker: Worker | None = None
        self._busy_at: Mark | None = None
        self._cool_at = 0.0
        self._awaited = 0
        self._advice: Advice | None = None
        self._said: set[str] = set()
        self._paused = self._stopped = False

    @property
    def finished_turns(self) -> int | None:
        return self._mark.finished_turns

    @property
    def paused(self) -> bool:
        """No review starts by itself, and no summary is written. The checks go on."""
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._paused = paused
        self._waker.poke()

    def start(self) -> None:
        if self.eager:
            self._requests.appendleft((OPENED, None, ""))
        self._thread.start()

    def review(self, skill: str | None = None, question: str | None = None) -> None:
        """Review now, or as soon as the running review ends."""
        if (request := (ASKED, skill, question or "")) not in list(self._requests):
            self._requests.append(request)
        self._waker.poke()

    def cancel(self) -> None:
        """Stop the running review, and drop those that wait."""
        self._requests.clear()
        if self._busy_at is not None and (worker := self._worker):
            worker.stop()

    def finish(self) -> None:
        """The agent has ended. Its summary is written by a process that outlives this one."""
        self._summary.write(self._paused)
        self.stop()

    def stop(self) -> None:
        self._stopped = True
        if worker := self._worker:
            worker.stop()
        self._waker.poke()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        look_at = looked_at = 0.0
        while not self._stopped:
            if self._waker.wait(look_at - time.monotonic()):
                look_at = min(look_at, looked_at + LEAST_GAP)
            try:
                self._collect()
                if time.monotonic() >= look_at or (self._requests and self._busy_at is None):
                    looked_at = time.monotonic()
                    look_at = looked_at + POLL
                    if (interval := self._look()) is None:
                        continue
                    look_at = time.monotonic() + interval
                self._dispatch()
                self._show_advice()
            except AitError as error:
                self._warn(str(error))
            except Exception as error:  # A thread that died in silence would look like an agent with nothing wrong.
                self._warn(log.fault("following an agent", error))
        if self._worker:
            self._worker.stop()
        self._waker.stop()
        with suppress(StoreError):
            for claim in ReviewClaim:
                self._store.claims.hold(claim, ())

    def _look(self) -> float | None:
        """Observe the agent and check its work. Returns the seconds until the next look, or None if it is not seen."""
        try:
            agent = self._observe()
        except AitError as error:
            # The agent is ending, or tmux stalls. That matters only to someone who waits for a review.
            if self._requests:
                self._warn(str(error))
            return None
        before, overview = self._mark, Overview()
        try:
            self._store.claims.hold(ReviewClaim.SCHEDULE, [agent.key])
            overview = advance(self._store, agent).overview
        except StoreError as error:
            self._warn(str(error))
        if overview.problems:
            self._warn(" ".join(overview.problems))
        self.agent, mark = agent, with_code_change(mark_of(agent, overview, before), self._store, agent, overview)
        self._mark = mark
        self._summary.note(agent, mark)
        self._waker.follow(reading.watch_paths(agent.session) if agent.session else (), self._store.path.parent)
        if moved := (mark.session, mark.line, mark.state) != (before.session, before.line, before.state):
            self._listener(Changed())
        return self._waker.interval(mark.state, moved)

    def _dispatch(self) -> None:
        if self.agent is None or self._busy_at is not None or self._stopped:
            return
        order = partial(
            Job, self.agent, replace(self._settings, persona=self.persona), task=self._task, mark=self._mark
        )
        if self._requests:
            if self._requests[0][0] == OPENED and self._is_reviewed_elsewhere(self.agent):
                return
            self._submit(order(*self._requests.popleft()).with_model())
        elif trigger := self._triggers.due_in(self._store, self.agent, self._mark):
            job = order(trigger.reason, trigger.skill, automatic=True).with_model()
            if not (hindrance := self._hindrance(job)):
                self._submit(job)
            elif self._is_news(hindrance):
                self._store.log.add(job.agent.key, "held", f"No review although {trigger.reason}: {hindrance}.")
        if self._worker and self._busy_at is None and time.monotonic() >= self._cool_at:
            self._worker.stop()
            self._worker = None

    def _is_reviewed_elsewhere(self, agent: Agent) -> bool:
        """The opening review waits for one that another process runs, and is dropped if that one completes."""
        with suppress(StoreError):
            review = self._store.reviews.verdict(agent.key)
            if review and review.outcome is ReviewOutcome.RUNNING:
                self._awaited = review.id
                return True
            if review and review.id == self._awaited and review.outcome.complete:
                self._requests.popleft()
                return True
        return False

    def _hindrance(self, job: Job) -> str:
        if self._paused:
            return "the shadow is paused"
        if job.choice is None:
            return "there is no model"
        return "backing off after a failure" if time.monotonic() < self._triggers.not_before else ""

    def _submit(self, job: Job) -> None:
        self._said.clear()
        if not (self._worker and self._worker.submit(job)):
            self._worker = Worker(job, self._relay)
        self._busy_at = self._mark
        with suppress(StoreError):
            self._store.claims.hold(ReviewClaim.DUE, [] if job.question else [job.agent.key])

    def _relay(self, message: Message) -> None:
        if not self._stopped:
            self._listener(message)
        if isinstance(message, Finished):
            self._results.append(message.review)
            self._waker.poke()

    def _collect(self) -> None:
        if not self._results:
            return
        review, now = self._results.popleft(), time.monotonic()
        self._triggers.record_own(self._busy_at or Mark(), review, asked=review.trigger == ASKED)
        self._busy_at = None
        with suppress(StoreError):
            self._store.claims.hold(ReviewClaim.DUE, ())
        self._cool_at = now if review.outcome is ReviewOutcome.NO_MODEL else now + WARM
        if self._triggers.not_before > now and review.outcome not in (ReviewOutcome.NO_MODEL, ReviewOutcome.CANCELLED):
            with suppress(AitError):
                wait = duration(self._triggers.not_before - now + 0.5)
                self._store.log.add(review.key, "back-off", f"No automatic review for {wait}.")

    def _show_advice(self) -> None:
        """Other processes write too: a monitor rejects a concern, or `ait review` runs."""
        if self.agent is None:
            return
        advice = self._store.advice(self.agent.key, latest=1)
        if self._busy_at is not None:  # The text of our own review reaches the listener as deltas.
            advice = replace(advice, reviews=tuple(replace(review, text="") for review in advice.reviews))
        if advice != self._advice:
            self._advice = advice
            self._listener(Changed())

    def _warn(self, text: str) -> None:
        if self._is_news(text):
            self._listener(Notice(text, warning=True))

    def _is_news(self, text: str) -> bool:
        """Each thing is said once between two reviews."""
        news = text not in self._said
        self._said.add(text)
        return news
