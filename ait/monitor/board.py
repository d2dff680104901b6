"""The agents of one or more sources in one list, and the alerts about them. It needs no screen."""

import threading
from collections.abc import Callable, Mapping
from typing import Self, cast

from ait.capture.agent import Agent
from ait.capture.panes.listing import Pane
from ait.config import Settings
from ait.errors import AitError
from ait.monitor.alerts.dispatch import Alerts
from ait.monitor.background import BackgroundTask
from ait.monitor.feed import Duty, Feed, View
from ait.monitor.local_server import LocalServer
from ait.monitor.places import Machines
from ait.monitor.rows import Row
from ait.recap.values import AgentRecap, Recap
from ait.tmux.server import Tmux


class Board:
    """The sources' threads call `listener` after any change. Anyone may read the board at any time."""

    def __init__(self, tmux: Tmux, settings: Settings, sources: Mapping[str, Feed], role: Duty = Duty.MONITOR) -> None:
        """`tmux` is the server on this machine that gets the bell and what is copied."""
        self.tmux, self.settings, self.role = tmux, settings, role
        self.sources = dict(sources)
        """By `Agent.source`. The first is a local server."""
        self.listener: Callable[[], None] = lambda: None
        self.alerts = Alerts(tmux, settings, self.sources, lambda: self.listener())
        self._alerting = BackgroundTask(self._alert, self._crashed)
        self._crash: Exception | None = None
        self._filled = threading.Event()
        self._selected: Agent | None = None
        for source in self.sources.values():
            source.listener = self._changed

    @classmethod
    def of(cls, places: Machines, settings: Settings, role: Duty = Duty.MONITOR) -> Self:
        servers = places.named_servers.items()
        sources: dict[str, Feed] = {name: LocalServer(tmux, settings, role, name) for name, tmux in servers}
        if places.hosts:
            from ait.monitor.remote.host import RemoteHost

            sources |= {host.name: cast(Feed, RemoteHost(host, role)) for host in places.hosts}
        return cls(places.servers[0], settings, sources, role)

    def start(self, meanwhile: Callable[[], object] | None = None) -> None:
        """Wait briefly for the first list. With work for `meanwhile`, other processes make that list."""
        for source in self.sources.values():
            if meanwhile and isinstance(source, LocalServer):
                source.watcher.look_ahead()
        for source in self.sources.values():
            source.start()
        if meanwhile:
            meanwhile()
        self._filled.wait(1)
        self._alert()  # What happens from here on is news, even if it comes before the first paint.

    def start_the_rest(self) -> None:
        """All that the first paint can do without. With no screen, call it straight after `start`."""
        for source in self.sources.values():
            source.start_the_rest()
        self._alerting.start()

    def stop(self) -> None:
        self.listener = lambda: None
        self._alerting.stop()
        self.alerts.stop()
        for source in self.sources.values():
            source.stop()

    @property
    def crash(self) -> Exception | None:
        return self._crash or next((source.crash for source in self.sources.values() if source.crash), None)

    @property
    def home(self) -> tuple[str, Pane] | None:
        """The source that this process runs on, and its pane there."""
        return next(((name, pane) for name, source in self.sources.items() if (pane := source.own_pane)), None)

    @property
    def seen(self) -> bool:
        """Outside the watched servers there is no telling, so it counts as seen."""
        return (home := self.home) is None or home[1].visible

    def views(self) -> dict[str, View]:
        return {name: source.view() for name, source in self.sources.items()}

    def rows(self) -> list[Row]:
        return [row for view in self.views().values() for row in view.rows or ()]

    def source_of(self, agent: Agent) -> Feed:
        return self.sources[agent.source]

    def select(self, agent: Agent | None, *, preview: bool) -> None:
        left, self._selected = self._selected, agent
        if left and not (agent and agent.source == left.source):
            self.source_of(left).select(None, False)
        if agent:
            self.source_of(agent).select(agent, preview and self.seen)

    def mark_read(self, row: Row) -> None:
        """It may block."""
        source = self.source_of(row.agent)
        source.mark_seen(row.agent)
        if row.unread_ending:
            source.mark_read(row.agent, row.unread_ending)
            source.refresh()

    def recap(self) -> Recap:
        """Everybody's last day. It blocks. Among several sources, one that fails is listed as an error."""
        from concurrent.futures import ThreadPoolExecutor

        from ait.monitor.everywhere import merged

        def of(name: str) -> Recap:
            try:
                return self.sources[name].recap(None)
            except AitError as error:
                if len(self.sources) == 1:
                    raise
                return Recap((AgentRecap(name or "this machine", state="error", detail=str(error)),))

        with ThreadPoolExecutor(len(self.sources)) as pool:
            return merged(pool.map(of, self.sources))

    def refresh(self) -> None:
        for source in self.sources.values():
            source.refresh()

    def key_pressed(self) -> None:
        for source in self.sources.values():
            source.key_pressed()

    def _changed(self) -> None:
        seen = self.seen
        for source in self.sources.values():
            source.set_seen(seen)
        if not self._filled.is_set() and next(iter(self.sources.values())).view().rows is not None:
            self._filled.set()
        self._alerting.ask()
        self.listener()

    def _alert(self) -> float | None:
        return None if self.role is Duty.ONLOOKER else self.alerts.take(self.views())

    def _crashed(self, error: Exception) -> None:
        self._crash = error
        self.listener()
