"""Following one session in opencode's live database, where rows change in place until a message is complete.

Each sub-agent has a session of its own. Its acts are given among the parent's, in the order of time.
"""

import heapq
import math
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ait.agents.opencode.messages import Info, MessageParser, PermissionRule
from ait.agents.opencode.messages_v2 import MessageParserV2
from ait.agents.opencode.parts import MessageRow, Times
from ait.agents.opencode.tables import V1, Tables
from ait.capture.transcript import sqlite
from ait.capture.transcript.decoding import decode
from ait.capture.transcript.events import Event, ToolResult, Unreadable
from ait.capture.transcript.file_bytes import Stamp
from ait.capture.transcript.merging import as_the_parents
from ait.capture.transcript.position import Position, PositionLost, dump_state, load_state
from ait.text import one_line

_RULES = msgspec.json.Decoder(list[PermissionRule])
_SUB_AGENT = re.compile(rb'"sessionI[dD]": ?"(ses_\w+)"')
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_NOTADB)

_Parser = MessageParser | MessageParserV2


class _Child(Struct):
    parser: _Parser
    place: int = -1
    row_id: str = ""


class _State(Struct, omit_defaults=True, forbid_unknown_fields=True):
    parser: _Parser | None = None
    children: dict[str, _Child] = {}
    adopted: dict[str, float] = {}
    """Another session's sub-agents, each with the time up to which its work is this one's too."""
    failed: bool = False


class DatabaseStream:
    def __init__(self, path: Path, session_id: str, position: Position, tail_bytes: int | None) -> None:
        self._path, self._session, self._tail_bytes = path, session_id, tail_bytes
        self._read_to: tuple[Stamp, ...] = ()
        self._since = 0
        self._go_to(position)

    @property
    def position(self) -> Position:
        place, id = self._settled
        return Position("", self._line, row_time=place, row_id=id, parser_state=dump_state(self._state))

    @property
    def behind(self) -> bool:
        now = sqlite.stamps(self._path)
        return now[0] is not None and now != self._read_to

    def read(self, limit_bytes: int) -> list[Event]:
        if not self.behind:
            return []
        self._read_to, before = sqlite.stamps(self._path), self.position
        try:
            with sqlite.snapshot(self._path) as database:
                tables = Tables.holding(database, self._session)
                return list(self._advance(tables, limit_bytes)) if tables else []
        except sqlite3.Error as error:
            self._go_to(before)
            # The writer that holds the lock changes the files, and so brings us back.
            if self._state.failed or getattr(error, "sqlite_errorcode", 0) & 0xFF in _BUSY:
                return []
            self._state.failed = True
            return [Unreadable("the database is damaged, or laid out in an unknown way", line=self._line)]

    def _go_to(self, position: Position) -> None:
        self._line, self._settled = position.line, (position.row_time, position.row_id)
        self._state = load_state(position, _State)

    def _advance(self, tables: Tables, room: int) -> Iterator[Event]:
        parser = self._state.parser = self._state.parser or _new_parser(tables)
        # After /undo, the next prompt deletes the messages that were taken back.
        if type(parser) is not type(_new_parser(tables)) or (self._settled[1] and not tables.has(self._settled[1])):
            raise PositionLost
        folder, version, created, rules = tables.facts(self._session)
        info = Info(directory=folder, version=version, time=Times(created), permission=decode(_RULES, rules or b"[]"))
        # Each time, since the folder in a stored position may have been masked.
        parser.cwd = folder
        start = (parser if isinstance(parser, MessageParser) else MessageParser()).start(info)
        if self._line == start.line:
            yield start
            self._begin(tables)
        children = _Children(tables, self._session, self._state, self._since)
        while row := tables.after(self._session, *self._settled):
            events, whole = parser.row(row, self._line)
            if times := [event.time * 1000 for event in events if event.time and isinstance(event, ToolResult)]:
                children.adopt(row, max(created, *times))
            for event in events:
                yield from children.up_to(event.time * 1000 if event.time else row.created, self._line)
                yield event
            if not whole:
                break
            self._settled = row.place, row.id
            self._line += 1
            if (room := room - _size(row)) <= 0:
                self._read_to = ()
                return
        yield from children.up_to(math.inf, self._line if row else self._line - 1)

    def _begin(self, tables: Tables) -> None:
        self._line += 1
        if (room := self._tail_bytes) is not None:
            for row in tables.backwards(self._session):
                if room < 0:
                    self._settled, self._since = (row.place, row.id), row.created
                    break
                room -= _size(row)


class _Children:
    """The sub-agents' messages that are still to be read, earliest first."""

    def __init__(self, tables: Tables, parent: str, state: _State, since: int) -> None:
        self._tables, self._cursors, self._adopted, self._since = tables, state.children, state.adopted, since
        self._parent = parent
        self._names: dict[str, str] = {}
        self._until: dict[str, float] = {}
        self._queue: list[tuple[int, str, MessageRow]] = []
        self._add(tables.children(parent), math.inf)
        self._own = set(self._names)
        for id, until in self._adopted.items():
            self._add(tables.sub_agent(id), until)

    def adopt(self, row: MessageRow, until: float) -> None:
        """A fork has copies of its origin's calls, while their sub-agents stay the origin's, which may resume them."""
        for data in (row.data, *(data for _, data in row.parts)):
            for id in map(bytes.decode, _SUB_AGENT.findall(data)):
                if id not in self._own and until > self._adopted.get(id, 0) and (found := self._tables.sub_agent(id)):
                    self._adopted[id] = until
                    self._add(found, until)

    def up_to(self, milliseconds: float, line: int) -> Iterator[Event]:
        while self._queue and self._queue[0][0] <= milliseconds:
            _, id, row = heapq.heappop(self._queue)
            cursor = self._cursors[id]
            events, whole = cursor.parser.row(row, line)
            if row.created >= self._since:
                yield from as_the_parents(events, id, self._names[id], line)
            if whole:
                self._cursors[id] = replace(cursor, place=row.place, row_id=row.id)
                self._enqueue(id)

    def _add(self, sessions: list[tuple[str, str, str]], until: float) -> None:
        queued = {id for _, id, _ in self._queue}
        for id, title, folder in sessions:
            if id == self._parent:
                continue
            named = re.search(r" \(@(\S+) subagent\)$", title)
            self._names[id] = one_line(named[1] if named else title, 60) or "sub-agent"
            self._until[id] = max(until, self._until.get(id, 0))
            self._cursors.setdefault(id, _Child(_new_parser(self._tables))).parser.cwd = folder
            if id not in queued:
                self._enqueue(id)

    def _enqueue(self, id: str) -> None:
        cursor = self._cursors[id]
        if (row := self._tables.after(id, cursor.place, cursor.row_id)) and row.created <= self._until[id]:
            heapq.heappush(self._queue, (row.created, id, row))


def _new_parser(tables: Tables) -> _Parser:
    return MessageParser() if tables.layout is V1 else MessageParserV2()


def _size(row: MessageRow) -> int:
    return len(row.data) + sum(len(data) for _, data in row.parts)
