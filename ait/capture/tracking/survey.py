"""A look at a server's agents on demand, for whoever does not watch them all the time."""

import threading
from collections.abc import Callable

from msgspec.structs import replace

from ait.capture.agent import Agent, Verdict
from ait.capture.screen.cleaning import clean
from ait.capture.tracking.tracked_pane import TrackedPane
from ait.capture.tracking.tracker import Tracker
from ait.config import Settings
from ait.errors import AitError
from ait.tmux.server import Tmux

TAIL_BYTES = 128 * 1024
"""Enough of a transcript's end to tell what its agent is doing."""
# A pane that closes in mid-call leaves those after it unread, until the next listing.
_TRIES = 5
_TranscriptSays = Callable[[Agent], Verdict | None]


def verdict_of_tail(agent: Agent) -> Verdict | None:
    from ait.capture.transcript.progress import Progress
    from ait.capture.transcript.reading import TranscriptReader

    assert agent.session
    progress = Progress()
    progress.feed(TranscriptReader(agent.session, tail_bytes=TAIL_BYTES).read())
    return progress.verdict


def survey(tmux: Tmux, settings: Settings, transcript_says: _TranscriptSays = verdict_of_tail) -> list[Agent]:
    """Every agent, in the order of tmux's panes. `transcript_says` is asked about each that has a transcript."""
    tracker = Tracker(tmux, settings)
    for _ in range(_TRIES):
        tracker.tick()
        if all(tracked.screen is not None for tracked in tracker.tracked_panes.values()):
            break
    return [_with_transcript(tracked, transcript_says) for tracked in tracker.tracked_panes.values()]


def look_at(tmux: Tmux, settings: Settings, pane: str, key: str = "") -> Agent:
    return Observer(tmux, settings, pane, key).look()


class Observer:
    """Looks at the agent in one pane. It remembers the other panes, so that looking again is cheap."""

    def __init__(self, tmux: Tmux, settings: Settings, pane: str, key: str = "") -> None:
        """With a `key`, it sees that agent or none. Without, it sees the one in front, or else a suspended one."""
        self._key = key
        self._pane = f"%{pane}" if pane.isdecimal() else pane
        self._tracker = Tracker(tmux, settings, self._pane)
        self._lock = threading.Lock()

    def look(self) -> Agent:
        with self._lock:
            self._tracker.hurry(thoroughly=True)
            self._tracker.tick()
            here = (each for each in self._tracker.tracked_panes.values() if each.pane.id == self._pane)
            if (tracked := next((each for each in here if self._key in ("", each.key)), None)) is None:
                raise AitError(f"Pane {self._pane} {self._lack()}. `ait ls` lists the agents and their panes.")
            return replace(_with_transcript(tracked, verdict_of_tail), screen=clean(tracked.screen or ""))

    def _lack(self) -> str:
        if not any(pane.id == self._pane for pane in self._tracker.panes):
            return "does not exist"
        return "no longer shows the agent that this shadow follows" if self._key else "holds no agent"


def _with_transcript(tracked: TrackedPane, transcript_says: _TranscriptSays) -> Agent:
    if tracked.session:
        tracked.transcript = transcript_says(tracked.agent())
    tracked.judge()
    return tracked.agent()
