"""Notes in the record what only a monitor sees: that an ending was in view, and how long an agent waited."""

import time
from collections.abc import Mapping, Sequence

from ait.capture.agent import Agent, State
from ait.monitor.rows import Recorded
from ait.store import Store
from ait.store.agents import conversation_id

WAIT_STEP = 15.0
"""A wait is stored this often while it lasts, since the monitor may close before it ends."""


class AttentionNotes:
    def __init__(self, store: Store) -> None:
        self._attention = store.attention
        self._read: dict[str, str] = {}
        self._waits: dict[tuple[str, float], tuple[float, float]] = {}
        """By conversation and start: when it was last seen to wait, and up to when that is stored."""

    def take(self, agents: Sequence[Agent], recorded: Mapping[str, Recorded]) -> None:
        """It writes only when there is something new to note."""
        in_view = {
            conversation_id(agent): known.overview.ending_id
            for agent in agents
            if agent.pane.in_sight and (known := recorded.get(agent.key)) and known.overview
        }
        for conversation, ending in in_view.items() - self._read.items():
            if ending:
                self._attention.mark_read(conversation, ending)
        self._read = in_view
        self._note_waits({(conversation_id(a), a.since) for a in agents if a.verdict.state is State.WAITING})

    def _note_waits(self, waiting: set[tuple[str, float]]) -> None:
        now = time.time()
        for wait in self._waits.keys() - waiting:
            # A monitor that slept does not know when in its sleep the wait ended.
            self._attention.note_wait(*wait, min(now, self._waits.pop(wait)[0] + 1))
        for wait in waiting:
            stored = self._waits.get(wait, (0, wait[1]))[1]
            if now - stored >= WAIT_STEP:
                self._attention.note_wait(*wait, stored := now)
            self._waits[wait] = (now, stored)
