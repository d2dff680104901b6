"""Keeps the record of every agent current for a monitor: what has just changed first, and long backlogs in steps."""

import time
from collections.abc import Callable

from msgspec import Struct

from ait import log
from ait.capture.agent import Agent, State
from ait.capture.tracking.watcher import Watcher
from ait.errors import AitError
from ait.monitor.rows import Recorded
from ait.record.advancing import advance
from ait.record.freshness import is_current
from ait.store import Record, Store

STEP_SECONDS = 0.15
SETTLE_SECONDS = 1.0
"""An agent reports the end of its turn a moment before its transcript does."""
WHILE_WORKING = 2.0
"""Seconds between two advances of an agent that just goes on working. Each is a write to the store."""
AFTER_A_FAULT = 5.0
LONG_UNCHANGED = 5.0
RESTING_PER_SECOND = 40
"""Agents that have long been at rest take turns, so that so many of them are looked at each second."""
BETWEEN_LOOKS = 0.75
"""Seconds, for the others among so many. A step follows every change of any one of them."""


class _Kept(Struct):
    record: Record | None = None
    problem: str = ""
    situation: object = None
    """The session, the state and its start, at the last advance."""
    not_before: float = 0
    shown: Recorded = Recorded()


class Recorder:
    def __init__(
        self, store: Store, watcher: Watcher, report: Callable[[dict[str, Recorded]], None], pause: Callable[[], None]
    ) -> None:
        """`pause` returns when there is nothing more urgent than reading."""
        self._store, self._watcher, self._report, self._pause = store, watcher, report, pause
        self._kept: dict[str, _Kept] = {}
        self._settled_at = 0.0

    def step(self, agents: list[Agent]) -> float | None:
        """Work for a moment. Returns how soon to call again even if nothing happens."""
        began, known = time.monotonic(), len(self._kept)
        self._kept = {agent.key: self._kept.get(agent.key) or _Kept() for agent in agents if agent.session}
        due = sorted((agent for agent in agents if agent.session and self._is_due(agent, began)), key=self._order)
        for agent in due:
            self._advance(agent, kept := self._kept[agent.key])
            kept.shown = _shown(kept)
            if time.monotonic() >= began + STEP_SECONDS:
                break
        if due or known != len(self._kept):
            self._report({key: kept.shown for key, kept in self._kept.items()})
        if due and time.monotonic() >= began + STEP_SECONDS:
            return 0
        return STEP_SECONDS if began < self._settled_at else None

    def _is_due(self, agent: Agent, now: float) -> bool:
        kept = self._kept[agent.key]
        if kept.situation != _situation(agent):
            if kept.situation:
                self._settled_at = now + SETTLE_SECONDS
            return True
        if now < kept.not_before:
            return False
        if kept.problem or not (kept.record and is_current(kept.record, agent)):
            return True
        if len(self._kept) > RESTING_PER_SECOND and time.time() > agent.since + LONG_UNCHANGED:
            rests = agent.verdict.state is State.IDLE
            kept.not_before = now + (len(self._kept) / RESTING_PER_SECOND if rests else BETWEEN_LOOKS)
        return False

    def _order(self, agent: Agent) -> tuple[bool, float]:
        """A turn that has just ended goes before the history of agents that we have only just met."""
        return not _is_whole(self._kept[agent.key].record), -agent.since

    def _advance(self, agent: Agent, kept: _Kept) -> None:
        assert agent.session
        kept.situation, kept.not_before = _situation(agent), time.monotonic() + AFTER_A_FAULT
        try:
            self._pause()
            kept.record = advance(self._store, agent, seconds=STEP_SECONDS, pause=self._pause)
        except AitError as error:
            kept.problem = str(error)
        except Exception as error:
            kept.problem = kept.problem or log.fault(f"reading the transcript of {agent.name}", error)
        else:
            kept.problem, kept.not_before = "", 0
            if _is_whole(kept.record):
                self._watcher.transcript_says(agent.pane.id, agent.session, kept.record.overview.verdict)
                if agent.verdict.state is State.WORKING and time.monotonic() >= self._settled_at:
                    kept.not_before = time.monotonic() + WHILE_WORKING


def _situation(agent: Agent) -> object:
    return agent.session, agent.verdict.state, agent.since


def _is_whole(record: Record | None) -> bool:
    return record is not None and record.reach.stamp is not None


def _shown(kept: _Kept) -> Recorded:
    overview = kept.record.overview if kept.record and _is_whole(kept.record) else None
    return Recorded(overview, kept.problem or " ".join(overview.problems if overview else ()))
