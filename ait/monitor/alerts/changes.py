"""Finds, in the rows of all sources, each thing that happens to an agent, once."""

import time
from collections.abc import Iterator, Mapping
from enum import StrEnum

from msgspec import Struct

from ait.capture.agent import State
from ait.monitor.feed import View
from ait.monitor.rows import Row

CONFIRM_SECONDS = 0.7
"""A dialog that approves itself is gone by then, and needed nobody."""
FACTS_SECONDS = 3.0
"""How long the news of a finished turn waits for its record, to come with the facts."""
REVIEW_SECONDS = 30.0
"""How long it waits for a review that is under way, to come with the verdict."""
STEP = 0.1
"""How often to look again while something is pending."""


class EventKind(StrEnum):
    WAITING = "waiting"
    FINISHED = "finished"
    ERROR = "error"
    CONCERN = "concern"
    ENDED = "ended"


KIND_OF = {State.WAITING: EventKind.WAITING, State.ERROR: EventKind.ERROR, State.IDLE: EventKind.FINISHED}


class Transition(Struct, frozen=True):
    kind: EventKind | None
    """None for a state that is no event, such as `working`."""
    row: Row
    at: float
    lacks_facts: bool = False
    """A turn is over, but the row's record does not reach to its end."""
    is_echo: bool = False
    """The change just before it has told of this concern too."""


class _Followed(Struct):
    row: Row
    told_at: float
    """An ending from before this is no news."""
    since: float | None = None
    """When its present state began, for as long as that has not been dealt with."""
    has_worked: bool = False
    told_ending: str = ""
    told_concern: int = 0
    ending_at: float | None = None
    concern_at: float | None = None
    gone_at: float | None = None
    is_settled: bool = False
    """Nothing can follow until its row changes."""


class ChangeFinder:
    """What a source shows when it first answers is no news."""

    def __init__(self, review_seconds: float = REVIEW_SECONDS) -> None:
        self._review_seconds = review_seconds
        self._followed: dict[str, _Followed] = {}
        self._listed_at: dict[str, float] = {}
        self._unsettled: dict[str, _Followed] = {}
        """Those that need a look even if no row has changed."""
        self._shown: dict[str, tuple[Row, ...] | None] = {}
        self._rows: dict[str, Row] = {}
        self.pending = False
        """Whether a change may fall due by the passing of time alone."""

    def take(self, views: Mapping[str, View]) -> list[Transition]:
        now, found = time.time(), list[Transition]()
        if (shown := {name: view.rows for name, view in views.items()}) != self._shown:
            self._list(shown, now)
        self.pending, rows = False, self._rows
        for key, followed in list(self._unsettled.items()):
            source = followed.row.agent.source
            if source not in self._listed_at:
                del self._followed[key]
            elif key not in rows:
                found += self._gone(followed, now)
            elif not rows[key].cut_off:
                known = views[source].known_at_start
                followed.told_concern = max(followed.told_concern, rows[key].badge.newest if known is None else known)
                found += self._follow(followed, rows[key], now)
            if key not in self._followed or followed.is_settled:
                del self._unsettled[key]
        return found

    def _list(self, shown: dict[str, tuple[Row, ...] | None], now: float) -> None:
        self._shown, self._rows = shown, {row.agent.key: row for rows in shown.values() for row in rows or ()}
        self._listed_at = {name: self._listed_at.get(name, now) for name, rows in shown.items() if rows is not None}
        for key, row in self._rows.items():
            if key not in self._followed:
                self._followed[key] = self._meet(row, now)
        self._unsettled = {
            key: followed
            for key, followed in self._followed.items()
            if not (followed.is_settled and self._rows.get(key) == followed.row)
        }

    def _meet(self, row: Row, now: float) -> _Followed:
        """A new agent can be blocked from its first moment, as by a question of trust."""
        agent, listed_at = row.agent, self._listed_at.get(row.agent.source, now)
        is_new = now > listed_at and agent.since >= listed_at - 1
        return _Followed(row, now, since=agent.since if is_new else None)

    def _follow(self, followed: _Followed, row: Row, now: float) -> Iterator[Transition]:
        before, agent, state = followed.row, row.agent, row.agent.verdict.state
        if agent.since > before.agent.since or state is not before.agent.verdict.state:
            if followed.since is not None and now - followed.since >= FACTS_SECONDS:
                yield from self._settle(followed, now)  # It was only waiting for a review.
            followed.has_worked = before.agent.verdict.state is State.WORKING or agent.unseen
            followed.since, followed.ending_at = min(agent.since, now), None
        followed.row, followed.gone_at = row, None
        if state is State.IDLE and _has_new_ending(followed):
            followed.ending_at = followed.ending_at or now
            # A short turn can begin and end between two looks at the pane.
            followed.since = now if followed.since is None else followed.since
        elif state is State.IDLE and row.is_over:
            followed.told_ending = row.overview.ending_id
        has_told = False
        if followed.since is not None and self._is_ripe(followed, followed.since, now):
            for change in self._settle(followed, now):
                has_told = True
                yield change
        if row.badge.newest <= followed.told_concern:
            followed.concern_at = None
        else:
            followed.concern_at = followed.concern_at or now
            if has_told or (followed.since is None and now - followed.concern_at >= CONFIRM_SECONDS):
                yield Transition(EventKind.CONCERN, row, followed.concern_at, is_echo=has_told)
                followed.told_concern, followed.concern_at = row.badge.newest, None
        followed.is_settled = followed.since is None and followed.concern_at is None and not has_told
        self.pending |= followed.since is not None or followed.concern_at is not None

    def _is_ripe(self, followed: _Followed, since: float, now: float) -> bool:
        row, age = followed.row, now - since
        if age < CONFIRM_SECONDS or not _has_finished(followed):
            return age >= CONFIRM_SECONDS
        if row.reviewing and age < self._review_seconds:
            return False
        if followed.ending_at is None:
            return row.agent.session is None or age >= FACTS_SECONDS
        # The concerns of an ending are read with its being unread. If it has been read already, only time tells.
        return row.unread_ending == row.overview.ending_id or now - followed.ending_at >= CONFIRM_SECONDS

    def _settle(self, followed: _Followed, now: float) -> Iterator[Transition]:
        row, state = followed.row, followed.row.agent.verdict.state
        at, overview = followed.since or now, row.overview
        if state in (State.WAITING, State.ERROR):
            yield Transition(KIND_OF[state], row, at)
        elif _has_finished(followed):
            was_interrupted = overview.finished_turns and not (overview.turn_open or overview.ending_id)
            if not was_interrupted:
                yield Transition(EventKind.FINISHED, row, at, lacks_facts=followed.ending_at is None)
            followed.told_at = now
        if row.is_over:
            followed.told_ending = overview.ending_id
        followed.since, followed.ending_at, followed.has_worked = None, None, False

    def _gone(self, followed: _Followed, now: float) -> Iterator[Transition]:
        followed.gone_at, followed.is_settled = followed.gone_at or now, False
        if now - followed.gone_at < CONFIRM_SECONDS:
            self.pending = True
            return
        if followed.since is not None and _has_finished(followed):
            yield from self._settle(followed, now)
        del self._followed[followed.row.agent.key]
        yield Transition(EventKind.ENDED, followed.row, followed.gone_at)


def _has_new_ending(followed: _Followed) -> bool:
    overview = followed.row.overview
    if not overview.ending_id or overview.ending_id == followed.told_ending:
        return False
    return followed.has_worked or (overview.ended or 0) > followed.told_at


def _has_finished(followed: _Followed) -> bool:
    return followed.row.agent.verdict.state is State.IDLE and (followed.has_worked or followed.ending_at is not None)
