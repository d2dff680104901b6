"""Following one session in opencode's live database, where rows change in place until a message is complete."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ait.agents.opencode.messages import Conversation, Info, Part, Rule, Times
from ait.capture.transcript import sqlite
from ait.capture.transcript.decoding import Place, decode
from ait.capture.transcript.events import Event
from ait.capture.transcript.file_stream import Stamp

_INFO = msgspec.json.Decoder(Info, strict=False)
_PART = msgspec.json.Decoder(Part, strict=False)
_RULES = msgspec.json.Decoder(list[Rule])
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
    def __init__(self, path: Path, session_id: str, tail_bytes: int | None) -> None:
        self.watch_paths: tuple[Path, ...] = sqlite.files(path)
        self.restarts = 0
        self._path = path
        self._session = session_id
        self._tail_bytes = tail_bytes
        self._read_to: tuple[Stamp, ...] = ()
        self._rewind()

    def _rewind(self) -> None:
        self._conversation = Conversation()
        self._settled: tuple[int, str] = (0, "")
        self._place = 0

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
                    self.restarts += 1
                    self._rewind()
                if not self._place:
                    events += self._begin(database)
                if self._place:
                    events.extend(self._advance(database, limit_bytes))
        except sqlite3.Error:
            pass  # The writer that holds the lock changes the files, and so brings us back.
        return events

    def _begin(self, database: sqlite3.Connection) -> list[Event]:
        query = "SELECT directory, version, time_created, CAST(permission AS BLOB) FROM session WHERE id = ?"
        if (row := database.execute(query, (self._session,)).fetchone()) is None:
            return []
        if (room := self._tail_bytes) is not None:
            for created, id, size in database.execute(_SIZES, (self._session,)):
                if room < 0:
                    self._settled = created, id
                    break
                room -= size
        self._place = 1
        rules = decode(_RULES, row[3] or b"[]")
        return [self._conversation.start(Info(directory=row[0], version=row[1], time=Times(row[2]), permission=rules))]

    def _advance(self, database: sqlite3.Connection, room: int) -> Iterator[Event]:
        for created, id, data in database.execute(_MESSAGES, (self._session, *self._settled)):
            rows = database.execute(_PARTS, (id,)).fetchall()
            if info := decode(_INFO, data):
                parts = [replace(part, id=name) for name, text in rows if (part := decode(_PART, text))]
                # A crash leaves a message unfinished for good. A later reply shows that it will not grow.
                whole = bool(
                    info.time.completed or database.execute(_LATER_REPLY, (self._session, created, id)).fetchone()
                )
                place = Place(b"", self._place + 1)
                yield from self._conversation.message(replace(info, id=id), parts, place, whole)
                if not whole:
                    return
            self._settled = created, id
            self._place += 1
            room -= len(data) + sum(len(text) for _, text in rows)
            if room <= 0:
                self._read_to = ()
                return
