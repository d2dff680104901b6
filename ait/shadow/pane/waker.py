"""Lets a shadow's thread sleep until there is something to look at."""

import queue
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ait.capture.agent import State
from ait.capture.filewatch import FolderWatch

STEP_MS = 60
SETTLE = 0.4
"""A transcript is often written just before its screen is drawn, so news is looked at twice."""
POLL = 2.5
REST = 10.0


class Waker:
    def __init__(self) -> None:
        self._news: queue.SimpleQueue[set[Path]] = queue.SimpleQueue()
        self._watch = FolderWatch(self._news.put, step_ms=STEP_MS)
        self._strangers: set[Path] = set()
        self._transcripts: set[Path] = set()

    def follow(self, transcripts: Iterable[Path], *folders: Path) -> None:
        self._transcripts = set(transcripts)
        wanted = {path.parent for path in self._transcripts}.union(folders)
        self._watch.watch({folder for folder in wanted if folder.is_dir()}, self._transcripts)

    def interval(self, state: State, moved: bool) -> float:
        """How long to go without a look. An agent at rest needs hardly any, if its transcript will wake us."""
        if moved:
            return SETTLE
        return REST if state is not State.WORKING and any(path.exists() for path in self._transcripts) else POLL

    def poke(self) -> None:
        self._news.put(set())

    def wait(self, seconds: float) -> bool:
        """Sleep until a poke, a change in a watched folder, or the time is up. True if a transcript has news."""
        paths: set[Path] = set()
        with suppress(queue.Empty):
            paths |= self._news.get(timeout=max(0, seconds))
            while True:
                paths |= self._news.get_nowait()
        # A neighbour's transcript is no news, except the first time: it may be ours after `/clear`.
        unknown = paths - self._strangers - self._transcripts
        self._strangers = unknown if len(self._strangers) > 1000 else self._strangers | unknown
        return bool(unknown or paths & self._transcripts)

    def stop(self) -> None:
        self._watch.stop()
