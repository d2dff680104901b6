"""One review from start to end: capture, context, checks, skill, model, store."""

import threading
import time
from contextlib import suppress

from msgspec.structs import replace

from ait import log
from ait.errors import AitError
from ait.shadow.advice import history
from ait.shadow.review.answer.model_calls import ModelCalls
from ait.shadow.review.job import Job
from ait.shadow.review.messages import Delta, Finished, Listener, Notice, Started
from ait.shadow.review.preparation import NothingToReadError, PreparedReview, prepare
from ait.store import Review, ReviewKind, ReviewOutcome, Store, StoreError

SHARE_EVERY = 0.2
"""Seconds between the writes that let a monitor show a running review."""


class Reviewer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._told: set[str] = set()

    def run(self, job: Job, listener: Listener) -> Review:
        """For a review that nobody waits for: even one that cannot be prepared is recorded, as a failure."""
        try:
            return self.conduct(prepare(self._store, job), listener)
        except AitError as error:
            reason = str(error)
            if isinstance(error, NothingToReadError) and job.kind is ReviewKind.SUMMARY:
                self._store.log.add(job.agent.key, "held", f"No summary. {reason}")
                return replace(job.review(time.time()), outcome=ReviewOutcome.CANCELLED)
        except Exception as error:
            reason = log.fault("preparing a review", error)
        failed = job.failed(self._store, reason)
        listener(Finished(failed))
        return failed

    def conduct(self, prepared: PreparedReview, listener: Listener) -> Review:
        store, job = self._store, prepared.job
        for problem in prepared.problems:
            if problem not in self._told:
                self._told.add(problem)
                listener(Notice(problem, warning=True))
        review = store.reviews.begin(job.agent, prepared.review)
        listener(Started(review))
        calls = ModelCalls(prepared, review, store, _Display(store, review, listener).show)
        try:
            review = (
                calls.conduct(job.choice)
                if job.choice
                else replace(review, outcome=ReviewOutcome.NO_MODEL, error=job.no_model)
            )
        except Exception as error:
            review = replace(review, outcome=ReviewOutcome.FAILED, error=log.fault("running a review", error))
        review = self._record(prepared, review, calls.resolved)
        listener(Finished(review))
        return review

    def _record(self, prepared: PreparedReview, review: Review, resolved: list[int]) -> Review:
        store, agent = self._store, prepared.job.agent
        try:
            if review.kind is ReviewKind.SUMMARY:
                # From the store, so that they are on record whatever the model says, and with no model.
                advice = store.advice(agent.key, latest=0)
                standing = history.section("Still standing at the end", advice.concerns + advice.handled)
                review = replace(review, text=f"{review.text}\n\n{standing}".strip())
            review = store.reviews.finish(agent, review, resolved if review.outcome.complete else ())
            if review.outcome.complete and prepared.skill.concerns:
                store.reviews.save_coverage(agent, prepared.coverage)
        except StoreError as error:
            # The answer is paid for, so it is shown all the same.
            return replace(review, outcome=ReviewOutcome.FAILED, error=f"This review could not be saved. {error}")
        return review


class _Display:
    """Passes a running review's text to the listener at once, and to other processes through the store."""

    def __init__(self, store: Store, review: Review, listener: Listener) -> None:
        self._store, self._review, self._listener = store, review, listener
        self._pieces: list[str] = []
        self._share_due = False

    def show(self, text: str) -> None:
        if not text:
            return
        self._pieces.append(text)
        self._listener(Delta(text))
        # By a timer, so that the last words before a stall are shared too, and a busy store delays no text.
        if not self._share_due:
            self._share_due = True
            timer = threading.Timer(SHARE_EVERY, self._share)
            timer.daemon = True
            timer.start()

    def _share(self) -> None:
        self._share_due = False
        with suppress(StoreError):
            self._store.reviews.progress(self._review, "".join(self._pieces))
