"""A monitor's view of the files that several agents have changed. It asks git only while there are any."""

import time
from collections.abc import Mapping, Sequence

from ait.capture.agent import Agent
from ait.monitor.rows import Recorded
from ait.record.overlaps import Overlap, overlaps, shared_files
from ait.store import Store

LEAST_GAP = 2.0
LOOK_AGAIN = 20.0
"""Seconds. The user may commit or merge, of which no transcript tells."""
_IDLE_SHARE = 50
"""It rests so many times as long as its last look took, which bounds the cost where many agents share files."""


class OverlapView:
    def __init__(self, store: Store) -> None:
        self.overlaps: dict[str, tuple[Overlap, ...]] = {}
        self._store = store
        self._inputs: object = None
        self._not_before = 0.0
        self._again_at: float | None = None

    def refresh(self, agents: Sequence[Agent], recorded: Mapping[str, Recorded]) -> float | None:
        """Returns how soon to call again even if nothing happens."""
        began = time.monotonic()
        if began < self._not_before:
            return self._not_before - began
        read = [(a, known.overview) for a in agents if (known := recorded.get(a.key)) and known.overview]
        inputs = [(a.key, a.cwd, overview.files, overview.ending_id) for a, overview in read if overview.files]
        if inputs != self._inputs or (self._again_at is not None and began >= self._again_at):
            shared = shared_files(read)
            self.overlaps, self._inputs = overlaps(self._store, shared), inputs
            now = time.monotonic()
            self._not_before = now + min(LOOK_AGAIN, max(LEAST_GAP * bool(shared), (now - began) * _IDLE_SHARE))
            self._again_at = now + max(LOOK_AGAIN, (now - began) * _IDLE_SHARE) if shared else None
        return None if self._again_at is None else max(0.0, self._again_at - time.monotonic())
