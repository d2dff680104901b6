"""Keeps a Tracker current on a thread of its own, woken by status files and by the clock."""

import queue
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ait.capture.agent import Session, Verdict
from ait.capture.filewatch import FolderWatch
from ait.capture.tracking.tracker import GLANCE, SLOW_GLANCE, SWEEP, Tracker
from ait.config import Settings
from ait.tmux.server import NoServerError, Tmux, TmuxError

FIRST_NAP = SWEEP
"""Whoever should wake it may have missed a short time out of sight, so its naps begin short, and double."""
NAP = 30.0
"""Asleep, it still looks this often, in case whoever should wake it has stopped."""
SEEN_STEP_MS, UNSEEN_STEP_MS = 20, 80
"""Of the watch on status files. It is most of the time that a dialog takes to be shown."""


class Watcher:
    """The public methods may be called from any thread. `listener` is called on the watcher's, after every tick."""

    def __init__(
        self, tmux: Tmux, settings: Settings, listener: Callable[[Tracker, bool, TmuxError | None], None]
    ) -> None:
        self._new_tracker = partial(Tracker, tmux, settings)
        self._tracker = self._new_tracker()
        self._head_start: Callable[[], Tracker] | None = None
        self._listener = listener
        self._requests: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._files = FolderWatch(lambda paths: self._requests.put(lambda: self._tracker.files_changed(paths)))
        self._following = False
        self._asleep_since: float | None = None
        self.busy = False

    def look_ahead(self) -> None:
        """Begin the first tick on another core. Call it before `run`, and before any thread is started."""
        from ait.capture.tracking.head_start import head_start

        self._head_start = head_start(self._tracker)

    def run(self) -> None:
        """Watch until `stop`."""
        try:
            if self._head_start:
                self._tracker, self._head_start = self._head_start(), None
            while self._serve(self._tick()):
                pass
        finally:
            self._files.stop()

    def stop(self) -> None:
        self._requests.put(None)

    def follow_files(self) -> None:
        """Start to listen to status files. It is a separate step so that it need not delay the first paint."""
        self._following = True
        # A call to wake up is lost while the program starts, so what it would have told is looked for now.
        self.refresh()

    def refresh(self) -> None:
        self._requests.put(lambda: self._tracker.hurry())

    def pace(self, *, seen: bool, asleep: bool) -> None:
        """Unseen, it glances less often. Asleep, it waits to be asked. For the listener to call."""
        self._files.step_ms = SEEN_STEP_MS if seen else UNSEEN_STEP_MS
        self._tracker.glance = GLANCE if seen else SLOW_GLANCE
        self._asleep_since = (self._asleep_since or time.monotonic()) if asleep else None

    def preview(self, pane: str) -> None:
        self._requests.put(lambda: self._tracker.show(pane))

    def mark_seen(self, pane: str) -> None:
        def apply() -> None:
            if tracked := self._tracker.tracked_panes.get(pane):
                tracked.unseen = False
                self._tracker.touch(tracked)

        self._requests.put(apply)

    def transcript_says(self, pane: str, session: Session, verdict: Verdict | None) -> None:
        def apply() -> None:
            if (tracked := self._tracker.tracked_panes.get(pane)) and tracked.session == session:
                tracked.transcript = verdict
                self._tracker.touch(tracked)

        self._requests.put(apply)

    def _tick(self) -> float:
        """Tick once, and return how long to wait. Missed ticks are dropped, so a stall builds no backlog."""
        self.busy = True
        try:
            changed = self._tracker.tick()
        except TmuxError as error:
            # A stalled server still has its agents. One that has gone has none.
            if gone := isinstance(error, NoServerError):
                self._tracker = self._new_tracker()
            self._listener(self._tracker, gone, error)
            self._tracker.hurry()
            return SWEEP
        self._listener(self._tracker, changed, None)
        if self._following:
            self._files.watch(set() if self._asleep_since else self._folders())
        if self._asleep_since:
            return min(NAP, max(FIRST_NAP, time.monotonic() - self._asleep_since))
        return max(0.0, self._tracker.next_tick() - time.monotonic())

    def _folders(self) -> set[Path]:
        return {
            tracked.status_folder
            for tracked in self._tracker.tracked_panes.values()
            if tracked.status and tracked.status_folder
        }

    def _serve(self, timeout: float) -> bool:
        """Wait for the next tick or a request, carry out all that have come, and say whether to go on."""
        try:
            self.busy = False
            request = self._requests.get(timeout=timeout)
            while request is not None:
                request()
                request = self._requests.get_nowait()
        except queue.Empty:
            return True
        return False
