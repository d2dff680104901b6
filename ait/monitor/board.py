"""Joins the watcher, the transcripts and the store into rows. Its threads do all the waiting."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ait.capture.agent import Agent
from ait.capture.filewatch import FolderWatch
from ait.capture.panes import binding
from ait.capture.panes.listing import Pane
from ait.capture.tracking.tracker import Tracker
from ait.capture.tracking.watcher import Watcher
from ait.config import Settings
from ait.errors import AitError
from ait.monitor.alerts import Alerts, announce
from ait.monitor.attention import AttentionNotes
from ait.monitor.background import BackgroundTask
from ait.monitor.leader import Leadership
from ait.monitor.overlap_view import OverlapView
from ait.monitor.rows import Recorded, Row
from ait.monitor.sources import LocalSource, Source
from ait.monitor.store_view import StoreView
from ait.store import Badge, Store
from ait.tmux.server import Tmux, TmuxError

_UNRECORDED, _NO_BADGE = Recorded(), Badge()


class Board:
    """The threads replace its attributes whole, and then call `listener`. Anyone may read them at any time."""

    def __init__(self, tmux: Tmux, settings: Settings) -> None:
        self.tmux, self.settings = tmux, settings
        self.store = Store()
        self.store_view = StoreView(self.store)
        self.overlap_view = OverlapView(self.store)
        self.sources: dict[str, Source] = {"": LocalSource(tmux, settings, self.store)}
        self.agents: list[Agent] | None = None
        """None until tmux has first answered."""
        self.recorded: dict[str, Recorded] = {}
        self.preview: tuple[str, str] | None = None
        self.own_pane: Pane | None = None
        self.trouble: TmuxError | None = None
        self.warning = ""
        """What is wrong with the store."""
        self.crash: Exception | None = None
        self.listener: Callable[[], None] = lambda: None
        self.watcher = Watcher(tmux, settings, self._ticked)
        self._leadership = Leadership(self.watcher.refresh)
        self._alerts = Alerts()
        self._watching = threading.Thread(target=self._watch, daemon=True)
        self._reading = BackgroundTask(self._read_store, self._crashed)
        self._recording = BackgroundTask(self._record, self._crashed)
        self._comparing = BackgroundTask(self._compare, self._crashed)
        self._notes = AttentionNotes(self.store)
        self._store_files = FolderWatch(lambda _: self._reading.ask())
        self._record_some: Callable[[list[Agent]], float | None] | None = None
        self._selected: Agent | None = None
        self._previewing = ""
        self._background_at = self._pressed_at = 0.0

    @property
    def seen(self) -> bool:
        """Outside the watched server there is no telling, so it counts as seen."""
        return self.own_pane is None or self.own_pane.visible

    def start(self) -> None:
        """Wait briefly for the first list. Beside the import of Textual it would starve for Python's lock."""
        filled = threading.Event()
        self.listener = filled.set
        self._watching.start()
        filled.wait(1)

    def start_the_rest(self) -> None:
        """All that the first paint can do without."""
        self.watcher.follow_files()
        self._reading.start()

    def stop(self) -> None:
        self.listener = lambda: None
        for part in (self.watcher, self._reading, self._recording, self._comparing, self._store_files):
            part.stop()
        self._watching.join(0.5)

    def rows(self) -> list[Row]:
        return [self.row_of(agent) for agent in self.agents or ()]

    def row_of(self, agent: Agent) -> Row:
        key, view = agent.key, self.store_view
        unread, overlaps = view.unread.get(key, ""), self.overlap_view.overlaps.get(key, ())
        return Row(agent, self.recorded.get(key, _UNRECORDED), view.badges.get(key, _NO_BADGE), unread, overlaps)

    def mark_read(self, row: Row) -> None:
        """It may block."""
        self.watcher.mark_seen(row.agent.pane.id)
        if row.unread_ending:
            self.source_of(row.agent).mark_read(row.agent, row.unread_ending)
            self.store_changed()

    def store_changed(self) -> None:
        self._reading.ask()

    def source_of(self, agent: Agent) -> Source:
        return self.sources[agent.source]

    def select(self, agent: Agent | None, *, preview: bool) -> None:
        if agent != self._selected:
            self._selected = agent
            self._reading.ask()
        if (pane := agent.pane.id if agent and preview and self.seen else "") != self._previewing:
            self._previewing = pane
            self.watcher.preview(pane)

    def key_pressed(self) -> None:
        self._pressed_at = time.monotonic()

    def _watch(self) -> None:
        try:
            self.watcher.run()
        except Exception as error:
            self._crashed(error)

    def _ticked(self, tracker: Tracker, changed: bool, trouble: TmuxError | None) -> None:
        before = (self.agents, self.preview, self.seen, self.own_pane and self.own_pane.window_id, str(self.trouble))
        self.own_pane = binding.own_pane(tracker.panes)
        self.preview, self.trouble = tracker.preview, trouble
        if changed or self.agents is None:
            self.agents = tracker.agents()
        if before != (self.agents, self.preview, self.seen, self.own_pane and self.own_pane.window_id, str(trouble)):
            self.listener()
        if trouble:
            return
        self._leadership.apply(tracker.reader.socket_path)
        self.watcher.pace(seen=self.seen, asleep=not (self.seen or self._leadership.leads))
        due = self._alerts.due(self.agents, self.row_of)
        if self._leadership.leads:
            self._leadership.wake_others(tracker.panes, changed and _states(before[0] or []) != _states(self.agents))
            if due:
                announce(self.tmux, due, self.settings.notify)
        if changed or time.monotonic() > self._background_at:
            self._background_at = time.monotonic() + 0.8
            self._reading.ask()
            self._recording.ask()
            self._comparing.ask()

    def _read_store(self) -> None:
        selected, before = self._selected, self.warning
        try:
            changed, self.warning = self.store_view.refresh(self.agents or [], selected), ""
        except AitError as error:
            changed, self.warning = False, str(error)
        if changed or self.warning != before:
            self.listener()
        # Only after the first read, so that what the checks find now counts as news.
        self._recording.start()
        self._comparing.start()
        # Advice streams only while the agent has a shadow. Otherwise the sweep's look is soon enough.
        self._store_files.watch({self.store.path.parent} if selected and selected.shadow and self.seen else set())

    def _record(self) -> float | None:
        if not (self.agents and (self.seen or self._leadership.leads)):
            return None
        if self._record_some is None:
            from ait.monitor.recorder import Recorder

            self._record_some = Recorder(self.store, self.watcher, self._advanced, self._give_way).step
        again = self._record_some(agents := self.agents)
        with suppress(AitError):  # The recorder meets the same trouble with the store, and shows it.
            self._notes.take(agents, self.recorded)
        return again

    def _compare(self) -> float | None:
        if not self.seen:
            return None
        before, again = self.overlap_view.overlaps, None
        with suppress(AitError):
            again = self.overlap_view.refresh(self.agents or [], self.recorded)
        if self.overlap_view.overlaps != before:
            self.listener()
        return again

    def _give_way(self) -> None:
        """Reading holds Python's lock, so it waits for the user's keys and for the watcher, but never for long."""
        deadline = time.monotonic() + 0.2
        while (now := time.monotonic()) < deadline and (self.watcher.busy or now < self._pressed_at + 0.05):
            time.sleep(0.01)

    def _advanced(self, recorded: dict[str, Recorded]) -> None:
        if recorded != self.recorded:
            self.recorded = recorded
            self._comparing.ask()
            self.listener()
        self._reading.ask()

    def _crashed(self, error: Exception) -> None:
        """A monitor that has stopped watching must not go on looking current."""
        self.crash = error
        self.listener()


def _states(agents: list[Agent]) -> list[tuple[str, str]]:
    return [(agent.key, agent.verdict.state) for agent in agents]
