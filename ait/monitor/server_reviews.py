"""The reviews that the watch of one server runs itself: those that the user asks for, and the automatic ones."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress

from ait import models
from ait.capture.agent import Agent
from ait.capture.tracking.survey import look_at
from ait.config import Settings
from ait.errors import AitError
from ait.monitor.auto_reviews import AutoReviews
from ait.monitor.review_queue import ReviewQueue
from ait.monitor.review_switch import ReviewSwitch
from ait.monitor.rows import Recorded
from ait.shadow.review.job import ASKED, Job
from ait.store import Review, Store
from ait.store.locks import FileLock
from ait.text import counted
from ait.tmux.server import Tmux


class ServerReviews:
    def __init__(
        self,
        tmux: Tmux,
        store: Store,
        switch: ReviewSwitch,
        changed: Callable[[], None],
        crashed: Callable[[Exception], None],
    ) -> None:
        self._tmux, self._store, self._switch = tmux, store, switch
        self.queue = ReviewQueue(store, self._look, self._ended, changed, crashed)
        self._automatic: AutoReviews | None = None
        self._post: FileLock | None = None
        # Held from finding a review due to queueing it, so that one which ends meanwhile is not queued again.
        self._lock = threading.RLock()

    @property
    def has_post(self) -> bool:
        """Of all who watch this server, this one runs the automatic reviews."""
        return self._post is not None

    def ask(self, agent: Agent, skill: str | None, question: str) -> str:
        job = Job(agent, self._switch.settings, ASKED, skill, question)
        if (choice := (chosen := job.with_model()).choice) is None:
            raise AitError(chosen.no_model)
        wait = " It comes after the running review." if self.queue.running else ""
        self.queue.ask(job)
        return f"{'Asking' if question else 'Reviewing with'} {choice.label}.{wait}"

    def follow(self, agents: Sequence[Agent], recorded: Mapping[str, Recorded], socket_path: str) -> None:
        switch = self._switch
        with self._lock:
            if not switch.on or (switch.settings.model or "").strip().lower() == "none":
                self._automatic = None
                self.queue.cancel(lambda job: job.automatic)
                self._leave_post()
                return
            if self._automatic is None or self._automatic.since != switch.since:
                self._automatic = AutoReviews(self._store, switch.since)
            # One that has not got the post follows too, so that it can carry on where the holder stops.
            jobs = self._automatic.due(agents, recorded, switch.settings)
            self.queue.set_automatic(jobs if self._take_post(socket_path) else [])

    def stop(self) -> None:
        self.queue.stop()
        with self._lock:
            self._leave_post()

    def _take_post(self, socket_path: str) -> bool:
        if self._post is None:
            with suppress(OSError), ExitStack() as unless_taken:
                post = unless_taken.enter_context(closing(FileLock.of_server("reviewer", socket_path)))
                if post.take_if_free():
                    self._post = post
                    unless_taken.pop_all()
        return self.has_post

    def _leave_post(self) -> None:
        post, self._post = self._post, None
        if post:
            post.close()

    def _look(self, agent: Agent) -> Agent:
        now = look_at(self._tmux, self._switch.settings, agent.pane.id)
        if now.key != agent.key:
            raise AitError("That agent has ended.")
        return now

    def _ended(self, job: Job, review: Review) -> None:
        with self._lock:
            if self._automatic:
                self._automatic.record(job, review)


def terms(agents: Sequence[Agent], settings: Settings) -> str:
    """What automatic reviews would cost and where they would send the agents' work, in plain paragraphs."""
    places: dict[str, list[str]] = {}
    for agent in agents:
        job = Job(agent, settings, ASKED).with_model()
        place = f"{job.choice.label} at {models.destination(job.choice)}" if job.choice else "nowhere, with no model"
        places.setdefault(place, []).append(agent.name)
    listed = [f"• {', '.join(dict.fromkeys(names))}: {place}" for place, names in places.items()]
    in_time = f", after {counted(settings.review_every, 'turn')} without a review" if settings.review_every else ""
    model = settings.model or "each agent's own CLI and account"
    return "\n\n".join([
        f"While a monitor runs, every agent is reviewed when a turn that changed code ends{in_time},"
        " and when a plan awaits approval. Past work is not reviewed.",
        "\n".join([f"Prompts, commands, output and changes go, with secrets masked, to {model}.", *listed]),
        f"A review is usually one request of up to {settings.budget:,} tokens, on your bill or subscription."
        f" They stop at {settings.max_calls_per_hour} an hour, and at ${settings.max_spend_per_day:g} a day"
        " where the price is known.",
    ])  # fmt: skip
