"""Follows every agent's transcript for a monitor, one small piece at a time, and has the fact checks run on it."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from ait.capture.agent import Agent, State
from ait.capture.tracking.watcher import Watcher
from ait.capture.transcript.events import Event
from ait.errors import AitError
from ait.monitor.rows import Details
from ait.record.findings import Findings
from ait.record.following import Follower
from ait.store import Store

PIECE = 128 * 1024
"""About two milliseconds of work."""
SCAN_SECONDS = 0.15
SETTLE_SECONDS = 1.0
"""An agent reports the end of its turn a moment before its transcript does."""


class _Unchecked:
    def feed(self, events: Sequence[Event]) -> None:
        """Only the leader runs the checks. The other monitors read its findings in the store."""


class _Follower:
    def __init__(self, store: Store, checking: bool) -> None:
        self.findings = Findings(store) if checking else None
        self.follower: Follower[Any] = self.findings.follower if self.findings else Follower(lambda _: _Unchecked())
        self.read_for: object = None
        """The session and the state when it last caught up."""


class Recorder:
    def __init__(self, store: Store, watcher: Watcher, report: Callable[[dict[str, Details]], None]) -> None:
        self._store, self._watcher, self._report = store, watcher, report
        self._checking = False
        self._followers: dict[str, _Follower] = {}
        self._details: dict[str, Details] = {}
        self._due: list[Agent] = []
        self._news = False
        self._scan_at = self._settled_at = 0.0

    def step(self, agents: list[Agent], checking: bool) -> float | None:
        """Read one piece. Returns how soon to call again even if nothing happens."""
        if checking != self._checking:
            self._checking, self._followers, self._due = checking, {}, []
        now = time.monotonic()
        if not self._due or now >= self._scan_at:
            self._scan(agents, now)
        if self._due and self._read(self._due[0]):
            del self._due[0]
        if self._news and (not self._due or time.monotonic() >= self._scan_at):
            self._news = False
            self._report(dict(self._details))
        return 0 if self._due else SCAN_SECONDS if now < self._settled_at else None

    def _scan(self, agents: list[Agent], now: float) -> None:
        self._scan_at = now + SCAN_SECONDS
        known, self._followers = self._followers, {}
        fresh, backlog = [], []
        for agent in agents:
            if agent.session is None:
                continue
            follower = self._followers[agent.key] = known.get(agent.key) or _Follower(self._store, self._checking)
            if follower.read_for is None:
                backlog.append(agent)
            elif follower.read_for != (agent.session, agent.verdict.state):
                self._settled_at = now + SETTLE_SECONDS
                fresh.append(agent)
            elif follower.follower.behind:
                fresh.append(agent)
        # A turn that has just ended goes before the history of agents that we have only just met.
        self._due = fresh + sorted(backlog, key=lambda agent: -agent.since if agent.verdict.state is State.IDLE else 0)
        for key in self._details.keys() - self._followers.keys():
            del self._details[key]
            self._news = True

    def _read(self, agent: Agent) -> bool:
        """Says whether there is no more to read for now."""
        follower = self._followers[agent.key]
        problems: Sequence[str] = ()
        try:
            if follower.findings:
                follower.findings.update(agent, PIECE)
                problems = follower.findings.problems
            else:
                follower.follower.follow(agent, PIECE)
            if follower.follower.behind:
                return False
            follower.read_for = (agent.session, agent.verdict.state)
        except AitError as error:
            problems = [str(error)]
        progress = follower.follower.progress
        assert agent.session
        self._watcher.transcript_says(agent.pane.id, agent.session, progress.verdict)
        self._details[agent.key] = Details(
            progress.model, progress.context_tokens, progress.context_window, progress.rounds, progress.last_prompt,
            progress.last_reply, " ".join(problems),
        )  # fmt: skip
        self._news = True
        return True
