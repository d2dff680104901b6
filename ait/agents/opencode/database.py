"""Following one session in opencode's live database, where rows change in place until a message is complete."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ait.agents.opencode.messages import Info, MessageParser, MessagePart, PermissionRule, Times
from ait.capture.transcript import sqlite
from ait.capture.transcript.decoding import LineFinder, decode
from ait.capture.transcript.events import Event
from ait.capture.transcript.file_stream import Stamp
from ait.capture.transcript.position import Position, PositionLost, dump_state, load_state

_INFO = msgspec.json.Decoder(Info, strict=False)
_PART = msgspec.json.Decoder(MessagePart, strict=False)
_RULES = msgspec.json.Decoder(list[PermissionRule])
_MESSAGES = """
    SELECT time_created, id, CAST(data AS BLOB) FROM message
    WHERE session_id = ? AND (time_created, id) > (?, ?) ORDER BY time_created, id
"""
_PARTS = "SELECT id, CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
_SIZES = """
    SELECT time_created, id, (SELECT total(length(data)) FROM part WHERE message_id = message.id) FROM message
    WHERE session_id = ? ORDER BY time_created DESC, id DESC
"""
_LATER_REPLY = """
    SELECT 1 FROM message
    WHERE session_id = ? AND (time_created, id) > (?, ?) AND CAST(data AS TEXT) LIKE '%"role":"assistant"%' LIMIT 1
"""


class DatabaseStream:
    def __init__(self, path: Path, session_id: str, position: Position, tail_bytes: int | None) -> None:
        self._path = path
        self._session = session_id
        self._stream_id = position.stream_id
        self._line = position.line
        self._settled = position.row_time, position.row_id
        self._conversation = load_state(position, MessageParser)
        self._tail_bytes = tail_bytes
        self._read_to: tuple[Stamp, ...] = ()

    @property
    def position(self) -> Position:
        (time, id), state = self._settled, dump_state(self._conversation)
        return Position(self._stream_id, self._line, row_time=time, row_id=id, parser_state=state)

    @property
    def behind(self) -> bool:
        now = sqlite.stamps(self._path)
        return now[0] is not None and now != self._read_to

    def read(self, limit_bytes: int) -> list[Event]:
        if not self.behind:
            return []
        events: list[Event] = []
        self._read_to = sqlite.stamps(self._path)
        try:
            with sqlite.snapshot(self._path) as database:
                # After /undo, the next prompt deletes the messages that were taken back.
                last = self._settled[1]
                if last and not database.execute("SELECT 1 FROM message WHERE id = ?", (last,)).fetchone():
                    raise PositionLost
                if session := self._session_info(database):
                    # Each time, since the folder in a stored position may have been masked.
                    start = self._conversation.start(session)
                    if self._line == start.line:
                        events.append(start)
                        self._begin(database)
                    events.extend(self._advance(database, limit_bytes))
        except sqlite3.Error:
            pass  # The writer that holds the lock changes the files, and so brings us back.
        return events

    def _session_info(self, database: sqlite3.Connection) -> Info | None:
        query = "SELECT directory, version, time_created, CAST(permission AS BLOB) FROM session WHERE id = ?"
        if (row := database.execute(query, (self._session,)).fetchone()) is None:
            return None
        return Info(directory=row[0], version=row[1], time=Times(row[2]), permission=decode(_RULES, row[3] or b"[]"))

    def _begin(self, database: sqlite3.Connection) -> None:
        self._line += 1
        if (room := self._tail_bytes) is not None:
            for created, id, size in database.execute(_SIZES, (self._session,)):
                if room < 0:
                    self._settled = created, id
                    break
                room -= size

    def _advance(self, database: sqlite3.Connection, room: int) -> Iterator[Event]:
        for created, id, data in database.execute(_MESSAGES, (self._session, *self._settled)):
            rows = database.execute(_PARTS, (id,)).fetchall()
            if info := decode(_INFO, data):
                parts = [replace(part, id=name) for name, text in rows if (part := decode(_PART, text))]
                # A crash leaves a message unfinished for good. A later reply shows that it will not grow.
                whole = bool(
                    info.time.completed or database.execute(_LATER_REPLY, (self._session, created, id)).fetchone()
                )
                place = LineFinder(b"", self._line)
                yield from self._conversation.message(replace(info, id=id), parts, place, whole)
                if not whole:
                    return
            self._settled = created, id
            self._line += 1
            room -= len(data) + sum(len(text) for _, text in rows)
            if room <= 0:
                self._read_to = ()
                return
