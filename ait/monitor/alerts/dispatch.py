"""Makes each change an event, and an alert if the user has missed it. Nothing here waits for a host or a notifier."""

from collections import deque
from collections.abc import Callable, Mapping
from functools import partial

from ait.capture.agent import State
from ait.config import Settings
from ait.monitor.alerts import at_desk
from ait.monitor.alerts.changes import STEP, ChangeFinder, EventKind, Transition
from ait.monitor.alerts.events import Event, event_of
from ait.monitor.alerts.lane import Lane
from ait.monitor.alerts.notifiers import notifiers
from ait.monitor.feed import Feed, View
from ait.monitor.rows import Row
from ait.tmux.server import Tmux

BACKLOG = 50
"""How many alerts wait for a notifier that is slow."""


class Alerts:
    def __init__(self, tmux: Tmux, settings: Settings, sources: Mapping[str, Feed], wake: Callable[[], None]) -> None:
        """`wake` is called when it has begun, and when there is a new warning."""
        self.has_begun = False
        """Every source has answered, so that whatever happens from now on is an event."""
        self.listener: Callable[[Event], None] | None = None
        """Gets every event, also those that are no alert, on a thread of the event's source."""
        self._tmux, self._how, self._sources, self._wake = tmux, settings.notify, sources, wake
        self._warnings: deque[str] = deque(maxlen=BACKLOG)
        self._finder = ChangeFinder()
        self._held: dict[str, Transition] = {}
        """What happened in sight. It is an alert after all if the user turns out to have left before it."""
        self._wording = {name: Lane(self._warn) for name in sources}
        self._desk = Lane(self._warn, BACKLOG)
        self._notifiers = [(notifier, Lane(self._warn, BACKLOG)) for notifier in notifiers(settings)]

    def take(self, views: Mapping[str, View]) -> float | None:
        """Returns how soon to call again even if nothing changes."""
        changes = self._finder.take(views)
        due = [(change, self._is_alert(change)) for change in changes]
        late = [change for change in self._released(views) if self._sources[change.row.agent.source].leads]
        for change, is_alert in due:
            if self.listener or (is_alert and self._needs_words):
                self._wording[change.row.agent.source].add(partial(self._tell, change, is_alert, self.listener))
        for change in late if self._needs_words else ():
            self._wording[change.row.agent.source].add(partial(self._tell, change, True, None))
        if self._how == "bell" and (late or any(is_alert and c.kind is not EventKind.ENDED for c, is_alert in due)):
            self._desk.add(partial(at_desk.ring, self._tmux))
        if not self.has_begun and all(view.rows is not None for view in views.values()):
            self.has_begun = True
            self._wake()
        return STEP if self._finder.pending else None

    def new_warnings(self) -> list[str]:
        """Why alerts were not delivered. Each is returned once."""
        return [self._warnings.popleft() for _ in range(len(self._warnings))]

    def stop(self) -> None:
        for lane in (*self._wording.values(), self._desk, *(lane for _, lane in self._notifiers)):
            lane.stop()

    @property
    def _needs_words(self) -> bool:
        return self._how == "desktop" or bool(self._notifiers)

    def _is_alert(self, change: Transition) -> bool:
        agent = change.row.agent
        if change.is_echo:
            return False
        if change.kind is EventKind.ENDED:
            is_missed = agent.verdict.state is State.WORKING and not agent.pane.in_sight
        elif agent.pane.visible:
            if not (is_missed := _left_before(change.row, change.at)):
                self._held[agent.key] = change
        else:
            is_missed = change.kind is not EventKind.FINISHED or agent.unseen or change.row.unread
        return is_missed and self._sources[agent.source].leads

    def _released(self, views: Mapping[str, View]) -> list[Transition]:
        if not self._held:
            return []
        rows = {row.agent.key: row for view in views.values() for row in view.rows or ()}
        held, self._held, released = self._held, {}, []
        for key, change in held.items():
            if (row := rows.get(key)) and row.agent.since <= change.row.agent.since:
                if row.agent.pane.in_sight:
                    self._held[key] = change
                elif _left_before(row, change.at):
                    released.append(change)
        return released

    def _tell(self, change: Transition, is_alert: bool, listener: Callable[[Event], None] | None) -> None:
        event = event_of(change, self._sources[change.row.agent.source])
        if is_alert:
            for notifier, lane in self._notifiers:
                lane.add(partial(notifier.send, event))
            # The user is likely to have ended it themselves, if they are near.
            if self._how == "desktop" and change.kind is not EventKind.ENDED:
                self._desk.add(partial(self._show, event))
        if listener:
            listener(event)

    def _show(self, event: Event) -> None:
        if not at_desk.show_on_desktop(event):
            at_desk.ring(self._tmux)

    def _warn(self, warning: str) -> None:
        self._warnings.append(warning)
        self._wake()


def _left_before(row: Row, moment: float) -> bool:
    return 0 < row.agent.pane.left_at <= moment
