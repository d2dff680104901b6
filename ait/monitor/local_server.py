"""The watch of one tmux server on this machine: it joins the panes, the transcripts and the store into rows."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.capture.filewatch import FolderWatch
from ait.capture.panes import binding
from ait.capture.panes.listing import Pane
from ait.capture.tracking.tracker import Tracker
from ait.capture.tracking.watcher import Watcher
from ait.config import Settings
from ait.errors import AitError
from ait.monitor.attention import AttentionNotes
from ait.monitor.background import BackgroundTask
from ait.monitor.feed import Role, View
from ait.monitor.leader import Leadership
from ait.monitor.overlap_view import OverlapView
from ait.monitor.rows import Recorded, Row
from ait.monitor.sources import LocalSource
from ait.monitor.store_view import StoreView
from ait.store import Badge, Store
from ait.tmux.server import NoServerError, Tmux, TmuxError

_UNRECORDED, _NO_BADGE = Recorded(), Badge()


class LocalServer(LocalSource):
    """A `Feed`. Its threads do all the waiting: they replace its attributes whole, and then call `listener`."""

    def __init__(self, tmux: Tmux, settings: Settings, role: Role = Role.MONITOR, name: str = "") -> None:
        self.tmux, self.settings, self.role, self.name = tmux, settings, role, name
        self.store = Store()
        super().__init__(tmux, settings, self.store)
        self.store_view = StoreView(self.store)
        self.overlap_view = OverlapView(self.store)
        self.agents: list[Agent] | None = None
        """None until tmux has first answered."""
        self.recorded: dict[str, Recorded] = {}
        self.preview: tuple[str, str] | None = None
        self.own_pane: Pane | None = None
        self.trouble: TmuxError | None = None
        self.warning = ""
        self.crash: Exception | None = None
        self.listener: Callable[[], None] = lambda: None
        self.watcher = Watcher(tmux, settings, self._ticked)
        self._leadership = Leadership(self.watcher.refresh)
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
        self._board_seen = True
        self._joined: tuple[object, tuple[Row, ...]] = (None, ())

    @property
    def seen(self) -> bool:
        return self.own_pane.visible if self.own_pane else self._board_seen

    @property
    def leads(self) -> bool:
        return self._leadership.leads

    def start(self) -> None:
        self._watching.start()

    def start_the_rest(self) -> None:
        self.watcher.follow_files()
        self._reading.start()

    def stop(self) -> None:
        self.listener = lambda: None
        for part in (self.watcher, self._reading, self._recording, self._comparing, self._store_files):
            part.stop()
        self._watching.join(0.5)

    def view(self) -> View:
        stored, trouble = self.store_view, self.trouble
        return View(
            rows=self._rows(),
            preview=self.preview,
            advice=stored.advice,
            dollars=stored.dollars,
            known_at_start=stored.known_at_start,
            trouble=str(trouble or ""),
            no_server=isinstance(trouble, NoServerError),
            warning=self.warning,
        )

    def _rows(self) -> tuple[Row, ...] | None:
        if (agents := self.agents) is None:
            return None
        inputs = (agents, self.recorded, self.store_view.badges, self.store_view.unread, self.overlap_view.overlaps)
        known, rows = self._joined
        if inputs != known:
            rows = tuple(map(self._row_of, agents))
            self._joined = (inputs, rows)
        return rows

    def _row_of(self, agent: Agent) -> Row:
        key, view = agent.key, self.store_view
        unread, overlaps = view.unread.get(key, ""), self.overlap_view.overlaps.get(key, ())
        return Row(agent, self.recorded.get(key, _UNRECORDED), view.badges.get(key, _NO_BADGE), unread, overlaps)

    def set_seen(self, seen: bool) -> None:
        was, self._board_seen = self.seen, seen
        if self.seen and not was:
            self.watcher.refresh()

    def refresh(self) -> None:
        self.watcher.refresh()
        self._reading.ask()

    def refresh_preview(self) -> None:
        self.watcher.preview(self._previewing)

    def mark_seen(self, agent: Agent) -> None:
        self.watcher.mark_seen(agent.pane.id)

    def select(self, agent: Agent | None, preview: bool) -> None:
        if agent != self._selected:
            self._selected = agent
            self._reading.ask()
        if (pane := agent.pane.id if agent and preview else "") != self._previewing:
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
        self.own_pane = binding.own_pane(tracker.panes) if self.role is Role.MONITOR else None
        self.preview, self.trouble = tracker.preview, trouble
        if changed or self.agents is None:
            found = tracker.agents()
            self.agents = [replace(agent, source=self.name) for agent in found] if self.name else found
        if before != (self.agents, self.preview, self.seen, self.own_pane and self.own_pane.window_id, str(trouble)):
            self.listener()
        if trouble:
            return
        # Onlookers have a post of their own, since they give no alerts.
        self._leadership.apply(tracker.reader.socket_path + (".onlookers" if self.role is Role.ONLOOKER else ""))
        self.watcher.pace(seen=self.seen, asleep=not (self.seen or self._leadership.leads))
        if self._leadership.leads:
            self._leadership.wake_others(tracker.panes, changed and _states(before[0] or []) != _states(self.agents))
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
