"""Waits until an agent is in one of some states, and has not merely yet to take up what it was just sent."""

import threading
import time
from collections.abc import Callable, Collection, Mapping

from ait.capture.agent import State
from ait.errors import AitError
from ait.monitor.alerts.changes import KIND_OF, STEP, ChangeFinder, EventKind, Transition
from ait.monitor.board import Board
from ait.monitor.feed import View
from ait.monitor.rows import Row

QUIET_SECONDS = 3.0
"""A state that was not seen to come about counts once it has lasted this long, and an idle screen has been still."""
RESTLESS_SECONDS = 10.0
"""After this it counts anyway: a clock in a status line never rests, and a transcript may never close its turn."""
STARTING_SECONDS = 5.0
"""How long an agent that was only just started may take to show up in its pane."""


class Awaiting:
    def __init__(self, states: Collection[State], pane: str | None, sources: Collection[str]) -> None:
        """With no `pane`, any agent of `sources` will do."""
        self._states, self._pane, self._sources = states, pane, sources
        self._finder = ChangeFinder(review_seconds=0)
        self._listed_at: float | None = None
        self._spells: dict[str, tuple[object, float]] = {}
        self._screen: tuple[object, float] = (None, 0)
        self.target: Row | None = None
        """The agent in `pane`. Another that takes its place is not waited for."""
        self.is_close = False
        """An agent is in a wanted state, which is not confirmed yet."""
        self.needs_clock = True

    def take(self, views: Mapping[str, View]) -> Transition | None:
        """What ends the wait, if anything does."""
        now, views = time.monotonic(), {name: views[name] for name in self._sources}
        rows = self._candidates(views, now)
        changes = [
            change
            for change in self._finder.take(views)
            if not self._pane or (self.target and change.row.agent.key == self.target.agent.key)
        ]
        for change in changes:
            if (
                change.kind not in (EventKind.CONCERN, EventKind.ENDED)
                and change.row.agent.verdict.state in self._states
            ):
                return change
        if not rows and (ended := [change for change in changes if change.kind is EventKind.ENDED]):
            return ended[-1]
        there = [
            row
            for row in rows
            if row.agent.verdict.state in self._states and not (row.cut_off or views[row.agent.source].trouble)
        ]
        spells, self._spells = self._spells, {}
        for row in there:
            spell, known = (row.agent.verdict.state, row.agent.since), spells.get(row.agent.key)
            self._spells[row.agent.key] = (spell, known[1] if known and known[0] == spell else now)
            if self._has_lasted(row, views[row.agent.source], now):
                return Transition(KIND_OF.get(row.agent.verdict.state), row, row.agent.since)
        self.is_close = bool(there) or any(view.rows is None for view in views.values())
        self.needs_clock = self.is_close or self._finder.pending or bool(self._pane and not self.target)
        return None

    def _candidates(self, views: Mapping[str, View], now: float) -> list[Row]:
        rows = [row for view in views.values() for row in view.rows or ()]
        if all(view.no_server for view in views.values()) and not (self.target or self._listed_at):
            raise AitError(next(iter(views.values())).trouble)
        if all(view.rows is not None and (view.no_server or not view.trouble) for view in views.values()):
            self._listed_at = self._listed_at or now
        if not self._pane:
            return rows
        if self.target:
            return [row for row in rows if row.agent.key == self.target.agent.key]
        rows = [row for row in rows if row.agent.pane.id == self._pane]
        if len(rows) > 1:
            raise AitError(f"Several servers have an agent in pane {self._pane}. Name only one, or give HOST:PANE.")
        if not rows and self._listed_at and now - self._listed_at >= STARTING_SECONDS:
            raise AitError(f"No agent is running in pane {self._pane}. `ait ls` lists them.")
        self.target = rows[0] if rows else None
        return rows

    def _has_lasted(self, row: Row, view: View, now: float) -> bool:
        state, age = row.agent.verdict.state, now - self._spells[row.agent.key][1]
        if state is not State.IDLE:
            return state is State.WORKING or age >= QUIET_SECONDS
        if self._pane and view.preview != self._screen[0]:
            self._screen = (view.preview, now)
        is_read = row.recorded.overview is not None or row.agent.session is None or bool(row.problem)
        is_still = is_read and not row.overview.turn_open and now - self._screen[1] >= QUIET_SECONDS
        return age >= (QUIET_SECONDS if is_still else RESTLESS_SECONDS)


def wait(board: Board, awaiting: Awaiting, timeout: float | None, looked: Callable[[], None]) -> Transition | None:
    """None on time-out. A state that is being confirmed by then gets the time for that."""
    news, deadline = threading.Event(), time.monotonic() + (float("inf") if timeout is None else timeout)
    board.listener = news.set
    while True:
        news.clear()
        if board.crash:
            raise board.crash
        if change := awaiting.take(board.views()):
            return change
        looked()
        if awaiting.target:
            board.select(awaiting.target.agent, preview=awaiting.is_close)
        left = deadline - time.monotonic()
        if left <= (-QUIET_SECONDS - 1 if awaiting.is_close else 0):
            return None
        news.wait(STEP if awaiting.needs_clock else min(left, 3600))
