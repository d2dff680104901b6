"""The watch of one tmux server on this machine: it joins the panes, the transcripts and the store into rows."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ait.capture.agent import Agent, State
from ait.capture.filewatch import FolderWatch
from ait.capture.panes import binding
from ait.capture.panes.listing import Pane
from ait.capture.tracking.tracker import Tracker
from ait.capture.tracking.watcher import Watcher
from ait.config import Settings
from ait.errors import AitError
from ait.monitor import review_switch
from ait.monitor.attention import AttentionNotes
from ait.monitor.background import BackgroundTask
from ait.monitor.feed import Duty, View
from ait.monitor.leader import Leadership
from ait.monitor.overlap_view import OverlapView
from ait.monitor.rows import Recorded, Row
from ait.monitor.sources import LocalSource
from ait.monitor.store_view import StoreView
from ait.store import Badge, ReviewOutcome, Store
from ait.tmux.server import NoServerError, Tmux, TmuxError

if TYPE_CHECKING:
    from ait.monitor.server_reviews import ServerReviews

_PAINT_SECONDS = 0.05
"""So long after a key or a change of state, the screen has Python's lock to itself."""
_NEWCOMER_SECONDS = 0.2
"""So long a new agent's row waits for its record. Without that it would be drawn twice, and in two places."""
_UNRECORDED, _NO_BADGE = Recorded(), Badge()


class LocalServer(LocalSource):
    """A `Feed`. Its threads do all the waiting: they replace its attributes whole, and then call `listener`."""

    def __init__(self, tmux: Tmux, settings: Settings, role: Duty = Duty.MONITOR, name: str = "") -> None:
        self.tmux, self.settings, self.role, self.name = tmux, settings, role, name
        self.store = Store()
        super().__init__(tmux, settings, self.store)
        self.store_view = StoreView(self.store)
        self.overlap_view = OverlapView(self.store)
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
        self._switch = review_switch.ReviewSwitch(settings)
        self._reviews: ServerReviews | None = None
        self._reviews_lock = threading.Lock()
        self._socket_path = ""
        self._notes = AttentionNotes(self.store)
        self._store_files = FolderWatch(lambda _: self._reading.ask())
        self._record_some: Callable[[list[Agent]], float | None] | None = None
        self._selected: Agent | None = None
        self._previewing = ""
        self._background_at = self._painted_at = 0.0
        self._board_seen = True
        self._told: tuple[list[Agent] | None, object] = (None, None)
        """The agents and the records that the listener was last told of."""
        self._newcomers_due = 0.0
        self._joined: tuple[object, tuple[Row, ...]] = (None, ())

    @property
    def seen(self) -> bool:
        return self.own_pane.visible if self.own_pane else self._board_seen

    @property
    def leads(self) -> bool:
        return self._leadership.leads

    @property
    def _has_duties(self) -> bool:
        """Others rely on it, so it watches even while hidden."""
        reviews = self._reviews
        return self._leadership.leads or bool(reviews and reviews.has_post)

    def start(self) -> None:
        self._watching.start()

    def start_the_rest(self) -> None:
        self.watcher.follow_files()
        self._reading.start()

    def stop(self) -> None:
        self.listener = lambda: None
        for part in (self.watcher, self._reading, self._recording, self._comparing, self._store_files):
            part.stop()
        if self._reviews:
            self._reviews.stop()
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
            auto_review=self._switch.on,
        )

    def _rows(self) -> tuple[Row, ...] | None:
        if (agents := self.agents) is None:
            return None
        stored = self.store_view
        # The records first: a review is queued before the record that made it due is shown.
        recorded, due = self.recorded, stored.due | (self._reviews.queue.due if self._reviews else set())
        inputs = (agents, recorded, due, stored.badges, stored.unread, self.overlap_view.overlaps)
        known, rows = self._joined
        if inputs != known:
            before = {row.agent.key: row for row in rows}
            anew = (self._row_of(a, recorded.get(a.key, _UNRECORDED), a.key in due) for a in agents)
            # A row that is the same object as before costs its readers nothing.
            rows = tuple(old if (old := before.get(row.agent.key)) and old == row else row for row in anew)
            self._joined = (inputs, rows)
        return rows

    def _row_of(self, agent: Agent, recorded: Recorded, due: bool) -> Row:
        key, view = agent.key, self.store_view
        unread, overlaps = view.unread.get(key, ""), self.overlap_view.overlaps.get(key, ())
        return Row(agent, recorded, view.badges.get(key, _NO_BADGE), unread, overlaps, review_due=due)

    def review(self, agent: Agent, skill: str | None, question: str) -> str:
        self._switch.refresh()
        return self._own_reviews().ask(agent, skill, question)

    def cancel_review(self, agent: Agent) -> bool:
        return self._own_reviews().queue.cancel(lambda job: job.agent.key == agent.key)

    def auto_review_terms(self) -> str:
        from ait.monitor.server_reviews import terms

        self._switch.refresh()
        return terms(self.agents or [], self._switch.settings)

    def set_auto_review(self, on: bool) -> None:
        try:
            review_switch.turn(on)
        finally:
            self._follow_reviews(self.recorded)

    def _own_reviews(self) -> "ServerReviews":
        """Loaded when first needed, so that a monitor that never reviews pays nothing."""
        from ait.monitor.server_reviews import ServerReviews

        with self._reviews_lock:
            if self._reviews is None:
                self._reviews = ServerReviews(self.tmux, self.store, self._switch, self._queue_moved, self._crashed)
            return self._reviews

    def _queue_moved(self) -> None:
        self._reading.ask()
        self.listener()

    def _follow_reviews(self, recorded: dict[str, Recorded]) -> None:
        was_on, had_duties = self._switch.on, self._has_duties
        self._switch.refresh()
        if self.role is not Duty.ONLOOKER and self._socket_path and (self._switch.on or self._reviews):
            with suppress(AitError):  # The recorder meets the same trouble with the store, and shows it.
                self._own_reviews().follow(self.agents or [], recorded, self._socket_path)
        if self._has_duties and not had_duties:
            self.watcher.refresh()
        if self._switch.on != was_on:
            self.listener()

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
        self._painted_at = time.monotonic() + _PAINT_SECONDS

    def _watch(self) -> None:
        try:
            self.watcher.run()
        except Exception as error:
            self._crashed(error)

    def _ticked(self, tracker: Tracker, changed: bool, trouble: TmuxError | None) -> None:
        known, before = self.agents, self._surroundings()
        self.own_pane = binding.own_pane(tracker.panes) if self.role is Duty.MONITOR else None
        self.preview, self.trouble = tracker.preview, trouble
        if changed or self.agents is None:
            found = tracker.agents()
            self.agents = [replace(agent, source=self.name) for agent in found] if self.name else found
        is_news = changed and _states(known or []) != _states(self.agents)
        if changed and before == self._surroundings() and _can_wait(self._told[0], self.agents):
            self._newcomers_due = self._newcomers_due or time.monotonic() + _NEWCOMER_SECONDS
        elif (known, before) != (self.agents, self._surroundings()):
            if is_news:
                self._painted_at = time.monotonic() + _PAINT_SECONDS
            self._tell()
        if trouble:
            return
        self._socket_path = tracker.reader.socket_path
        # Onlookers have a post of their own, since they give no alerts.
        looks_on = self.role in (Duty.ONLOOKER, Duty.REMOTE)
        self._leadership.apply(self._socket_path + (".onlookers" if looks_on else ""))
        self.watcher.pace(seen=self.seen, asleep=not (self.seen or self._has_duties))
        if self._leadership.leads:
            self._leadership.wake_others(tracker.panes, is_news)
        if changed or time.monotonic() > self._background_at:
            self._background_at = time.monotonic() + 0.8
            self._reading.ask()
            self._recording.ask()
            self._comparing.ask()

    def _surroundings(self) -> object:
        return self.preview, self.seen, self.own_pane and self.own_pane.window_id, str(self.trouble)

    def _tell(self) -> None:
        self._told, self._newcomers_due = (self.agents, self.recorded), 0.0
        self.listener()

    def _read_store(self) -> float | None:
        if (wait := self._newcomers_due - time.monotonic()) > 0 and self.recorded is self._told[1]:
            return wait
        selected, before = self._selected, self.warning
        try:
            changed, self.warning = self.store_view.refresh(self.agents or [], selected), ""
        except AitError as error:
            changed, self.warning = False, str(error)
        if changed or self.warning != before or (self.agents, self.recorded) != self._told:
            self._tell()
        # Only after the first read, so that what the checks find now counts as news.
        self._recording.start()
        self._comparing.start()
        # Unless advice may be streaming, the sweep's look is soon enough.
        streams = selected and self.seen and (selected.shadow or self._is_answering(selected))
        self._store_files.watch({self.store.path.parent} if streams else set())
        return None

    def _is_answering(self, agent: Agent) -> bool:
        reviews = self.store_view.advice[1].reviews
        return agent.key in self.store_view.due or any(review.outcome is ReviewOutcome.RUNNING for review in reviews)

    def _record(self) -> float | None:
        self._follow_reviews(self.recorded)
        if not (self.agents and (self.seen or self._has_duties)):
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
        """Reading holds Python's lock, so it waits for the screen and for the watcher, but never for long."""
        deadline = time.monotonic() + 0.2
        while (now := time.monotonic()) < deadline and (self.watcher.busy or now < self._painted_at):
            time.sleep(0.01)

    def _advanced(self, recorded: dict[str, Recorded]) -> None:
        if recorded != self.recorded:
            self._follow_reviews(recorded)
            self.recorded = recorded
            self._comparing.ask()
        self._reading.ask()  # That tells the listener, so that a record and its badge share one repaint.

    def _crashed(self, error: Exception) -> None:
        """A monitor that has stopped watching must not go on looking current."""
        self.crash = error
        self.listener()


def _can_wait(before: list[Agent] | None, now: list[Agent]) -> bool:
    """Whether agents have come, none of them with a dialog, and all that have stayed are as they were."""
    known = {agent.key: agent for agent in before or ()}
    changed = [agent for agent in now if agent != known.get(agent.key)]
    return bool(known and changed) and all(
        agent.key not in known and agent.verdict.state is not State.WAITING for agent in changed
    )


def _states(agents: list[Agent]) -> list[tuple[str, str]]:
    return [(agent.key, agent.verdict.state) for agent in agents]
