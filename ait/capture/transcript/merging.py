"""Reading a transcript and its sub-agents' files as one conversation, in the order in which things happened."""

import math
import re
from bisect import insort
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cached_property
from itertools import islice
from operator import attrgetter
from pathlib import Path

from msgspec.structs import replace

from ait.bounded import digest
from ait.capture.agent import Session
from ait.capture.sessions.candidates import excerpt
from ait.capture.transcript.decoding import entry_time
from ait.capture.transcript.events import Event, Spent, ToolCall, ToolResult, Unreadable
from ait.capture.transcript.file_bytes import Stamp, file_stamp
from ait.capture.transcript.file_stream import Entries
from ait.capture.transcript.position import Position
from ait.capture.transcript.sub_agent_files import SubAgentFiles, SubAgentScan, look
from ait.text import one_line

_UNTIMED = math.inf
_LOOK_AHEAD = 16
_LAST_ENTRY = 1 << 15
_BY_TIME = attrgetter("time", "id")


class _SubAgent:
    def __init__(self, files: SubAgentFiles, path: Path, position: Position) -> None:
        self.id, self._path = position.stream_id, path
        self.stream = files.open_stream(path, position)
        self.stamp: Stamp = None
        self.time = _UNTIMED
        """Of its next entry."""
        self.name = one_line(files.name(path), 60)

    @cached_property
    def mention(self) -> re.Pattern[bytes]:
        return re.compile(rb"\b%s\b" % re.escape(self.id.encode(errors="replace")))

    def read(self, limit_bytes: int, up_to: float) -> list[Event]:
        def later(entry: bytes) -> bool:
            if self.stream.offset == start or (time := entry_time(entry)) is None or time < up_to:
                return False
            self.time = time
            return True

        start, self.time = self.stream.offset, _UNTIMED
        size, last_time = self._end
        if start < size and last_time < up_to:  # As when it worked alone. That spares decoding each entry twice.
            return self.stream.read(min(limit_bytes, size - start + 1))
        return self.stream.read(limit_bytes, None if up_to == _UNTIMED else later)

    @cached_property
    def _end(self) -> tuple[int, float]:
        """The size of its file, and the time of an entry that is not before the last one within that size."""
        size = self.stamp[1] if self.stamp else 0
        return size, entry_time(excerpt(self._path, -_LAST_ENTRY).rstrip().rpartition(b"\n")[2]) or _UNTIMED


class Merger:
    """Holds no event back, so its positions are always just after what it has given."""

    def __init__(self, session: Session, files: SubAgentFiles, main: Entries, positions: Iterable[Position]) -> None:
        self._session, self._files, self._main = session, files, main
        self._path = Path(session.path)
        self._positions = {position.stream_id: position for position in positions}
        self._waiting: dict[str, _SubAgent] = {}
        self._queue: list[_SubAgent] = []
        """The same, by the time of their next entries."""
        self._look: SubAgentScan | None = None
        self._since = _next_time(main) if main.skips_the_start else -math.inf

    @property
    def positions(self) -> Iterable[Position]:
        return (self._positions | {id: sub.stream.position for id, sub in self._waiting.items()}).values()

    @property
    def behind(self) -> bool:
        return self._main.behind or bool(self._waiting or self._look_again())

    def read(self, limit_bytes: int) -> list[Event]:
        main = self._main
        if not self._look or file_stamp(self._path) != self._look.surroundings[0] or not (self._waiting or main.behind):
            self._look_again()
        if not self._waiting:
            return main.read(limit_bytes)
        events: list[Event] = []
        stopped_at: tuple[float | None, bytes] | None = None
        main_is_read = False
        sub: _SubAgent | None

        def gives_way(entry: bytes) -> bool:
            nonlocal stopped_at
            time = entry_time(entry)
            stopped_at = (time, entry) if self._due(time, entry) else None
            return stopped_at is not None

        while limit_bytes > 0 and self._waiting:
            if main_is_read:
                sub = self._queue[0]
            elif (sub := self._due(*stopped_at) if stopped_at else None) is None:
                start, stopped_at = main.offset, None
                events += main.read(limit_bytes, gives_way)
                limit_bytes -= main.offset - start
                if stopped_at or limit_bytes <= 0 or (main.offset > start and main.behind):
                    continue
                sub, main_is_read = self._queue[0], True
            self._queue.remove(sub)
            up_to = min((stopped_at and stopped_at[0]) or _UNTIMED, self._queue[0].time if self._queue else _UNTIMED)
            start = sub.stream.offset
            own = sub.read(limit_bytes, up_to)
            limit_bytes -= sub.stream.offset - start
            recent = (event for event in own if (event.time or _UNTIMED) >= self._since)
            events += as_the_parents(recent, sub.id, sub.name, max(1, main.line - 1))
            self._settle(sub)
        return events

    def _due(self, time: float | None, entry: bytes) -> _SubAgent | None:
        """The sub-agent to read before this entry of the parent's. Where times do not tell, one that it names."""
        first = self._queue[0]
        if time is not None and first.time < time:
            return first
        if first.time != time and self._queue[-1].time != _UNTIMED:
            return None
        return next((sub for sub in self._queue if sub.time in (time, _UNTIMED) and sub.mention.search(entry)), None)

    def _settle(self, sub: _SubAgent) -> None:
        if sub.time == _UNTIMED and not sub.stream.behind:
            self._positions[sub.id] = replace(sub.stream.position, finished=digest(sub.stamp))
            del self._waiting[sub.id]
            return
        if sub.time == _UNTIMED:
            sub.time = _next_time(sub.stream)
        insort(self._queue, sub, key=_BY_TIME)

    def _look_again(self) -> bool:
        before, self._look = self._look, look(self._session, self._files, file_stamp(self._path))
        for id, stamp in self._look.stamps.items() if self._look is not before else ():
            position = self._positions.get(id) or Position(id)
            is_news = stamp and stamp[1] and stamp[2] / 1e9 >= self._since and position.finished != digest(stamp)
            if is_news and id not in self._waiting:
                sub = self._waiting[id] = _SubAgent(self._files, self._look.listing.files[id], position)
                sub.stamp = stamp
                self._settle(sub)
        return bool(self._waiting)


def as_the_parents(events: Iterable[Event], id: str, name: str, line: int) -> Iterator[Event]:
    """A sub-agent's task and its report are in the parent's file already, and its call ids need not be unique."""
    for event in events:
        match event:
            case ToolCall():
                yield replace(event, id=f"{id}/{event.id}", actor=event.actor or name, line=line)
            case ToolResult():
                yield replace(event, call_id=f"{id}/{event.call_id}", line=line)
            case Spent():
                yield replace(event, line=line)
            case Unreadable():
                yield replace(event, reason=f"{event.reason}, in a sub-agent's file", line=line)


def _next_time(stream: Entries) -> float:
    with closing(stream.upcoming()) as entries:
        return next(filter(None, map(entry_time, islice(entries, _LOOK_AHEAD))), _UNTIMED)
