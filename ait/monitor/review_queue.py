"""The reviews that a monitor runs with no pane: one at a time, in one worker that all agents share."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from ait import log
from ait.capture.agent import Agent
from ait.errors import AitError
from ait.monitor.background import BackgroundTask
from ait.shadow.review.job import Job
from ait.shadow.review.messages import Finished, Message
from ait.shadow.review.worker import WARM, Worker
from ait.store import Review, ReviewClaim, ReviewOutcome, Store, StoreError


class ReviewQueue:
    """What the user asks for goes first. Then each agent has one place in the line, in the order of falling due."""

    def __init__(
        self,
        store: Store,
        look: Callable[[Agent], Agent],
        ended: Callable[[Job, Review], None],
        changed: Callable[[], None],
        crashed: Callable[[Exception], None],
    ) -> None:
        """`look` gives an agent as it is now, with its screen. The callbacks are called on any thread."""
        self.due: frozenset[str] = frozenset()
        """The keys of the agents whose work is being reviewed, or waits for that."""
        self.running: Job | None = None
        self._store, self._look, self._ended, self._changed = store, look, ended, changed
        self._lock = threading.Lock()
        self._asked: list[Job] = []
        self._automatic: dict[str, Job] = {}
        self._worker: Worker | None = None
        self._cancelled = False
        self._cool_at = 0.0
        self._task = BackgroundTask(self._step, crashed)
        self._task.start()

    def ask(self, job: Job) -> None:
        with self._lock:
            if all(_request(job) != _request(other) for other in self._asked):
                self._asked.append(job)
        self._publish()

    def set_automatic(self, jobs: Sequence[Job]) -> None:
        """All that are due now. An agent that was waiting keeps its place, and one that is not named loses it."""
        with self._lock:
            running = self.running and not self.running.question and self.running.agent.key
            wanted = {job.agent.key: job for job in jobs if job.agent.key != running}
            self._automatic = {key: wanted[key] for key in self._automatic if key in wanted} | wanted
        self._publish()

    def cancel(self, unwanted: Callable[[Job], bool]) -> bool:
        """Whether there was any such job."""
        with self._lock:
            dropped = [job for job in (*self._asked, *self._automatic.values()) if unwanted(job)]
            self._asked = [job for job in self._asked if not unwanted(job)]
            self._automatic = {key: job for key, job in self._automatic.items() if not unwanted(job)}
            stops = self.running is not None and unwanted(self.running)
            if stops and not self._cancelled:
                self._cancelled = True
                self._stop_worker()
        for job in dropped:
            self._ended(job, replace(job.review(time.time()), outcome=ReviewOutcome.CANCELLED))
        self._publish()
        return stops or bool(dropped)

    def stop(self) -> None:
        """A running review is cancelled, and keeps what has arrived."""
        self._task.stop()
        with self._lock:
            self._cancelled = True
            self._stop_worker()

    def _publish(self) -> None:
        with self._lock:
            jobs = (*self._asked, *self._automatic.values(), *filter(None, [self.running]))
            before, self.due = self.due, frozenset(job.agent.key for job in jobs if not job.question)
        if jobs or before:
            self._task.ask()
        if self.due != before:
            self._changed()

    def _step(self) -> float | None:
        with suppress(StoreError):  # The review meets the same trouble, and reports it.
            self._store.claims.hold(ReviewClaim.DUE, self.due)
        with self._lock:
            if self.running:
                return None
            if not (self._asked or self._automatic):
                if (left := self._cool_at - time.monotonic()) > 0:
                    return left
                self._stop_worker()
                return None
            job = self._asked.pop(0) if self._asked else self._automatic.pop(next(iter(self._automatic)))
            if not job.question:
                self._automatic.pop(job.agent.key, None)
            self.running, self._cancelled = job, False
        try:
            self._submit(replace(job, agent=self._look(job.agent)).with_model())
        except Exception as error:
            reason = str(error) if isinstance(error, AitError) else log.fault("starting a review", error)
            self._finish(job.failed(self._store, reason))
        return None

    def _submit(self, job: Job) -> None:
        with self._lock:
            if not self._cancelled:
                if not (self._worker and self._worker.submit(job)):
                    self._worker = Worker(job, self._hear)
                return
        self._finish(replace(job.review(time.time()), outcome=ReviewOutcome.CANCELLED))

    def _hear(self, message: Message) -> None:
        if not isinstance(message, Finished):
            return
        review = message.review
        if not review.id and review.outcome is ReviewOutcome.FAILED and self.running:
            review = self.running.failed(self._store, review.error)  # With no pane, only the store can show it.
        self._finish(review)

    def _finish(self, review: Review) -> None:
        if job := self.running:
            self._ended(job, review)
        with self._lock:
            self.running, self._cool_at = None, time.monotonic() + WARM
        self._publish()
        self._task.ask()

    def _stop_worker(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None


def _request(job: Job) -> object:
    return job.agent.key, job.skill, job.question
