"""The two layouts of opencode's database. Version 2 copies the old sessions, and leaves the old tables behind."""

import sqlite3
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path

from msgspec import Struct

from ait.agents.opencode.parts import MessageRow
from ait.bounded import digest
from ait.capture.transcript import sqlite


class Layout(Struct, frozen=True):
    """The names that differ. `order` sorts a session's messages, and `is_reply` is a condition on one."""

    sessions: str
    messages: str
    parts: str
    order: str
    part_order: str
    kind: str
    is_reply: str


V1 = Layout("session", "message", "part", "time_created", "id", "''", """data LIKE '%"role":"assistant"%'""")
V2 = Layout("session_v2", "session_message", "session_part", "seq", "ordinal", "type", "type = 'assistant'")
LAYOUTS = (V1, V2)


class Tables:
    """Questions about sessions, within one transaction."""

    def __init__(self, database: sqlite3.Connection, layout: Layout, has_parts: bool) -> None:
        self.layout, self._ask, self._has_parts = layout, database.execute, has_parts

    @classmethod
    def holding(cls, database: sqlite3.Connection, session: str) -> "Tables | None":
        """Those in which the session was last carried on."""
        names = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        times = {
            layout: updated
            for layout in LAYOUTS
            if layout.sessions in names
            for (updated,) in database.execute(f"SELECT time_updated FROM {layout.sessions} WHERE id = ?", (session,))
        }
        latest = max(times, key=times.__getitem__, default=None)
        return cls(database, latest, latest.parts in names) if latest else None

    def facts(self, session: str) -> tuple[str, str, int, bytes | None]:
        """Its folder, version, time and rules."""
        query = f"SELECT directory, version, time_created, CAST(permission AS BLOB) FROM {self.layout.sessions}"
        facts: tuple[str, str, int, bytes | None] = self._ask(f"{query} WHERE id = ?", (session,)).fetchone()
        return facts

    def children(self, session: str) -> list[tuple[str, str, str]]:
        """Its sub-agents' sessions, at any depth, each with its title and folder."""
        return [member for member in self._family("parent_id = ?", session) if member[0] != session]

    def sub_agent(self, session: str) -> list[tuple[str, str, str]]:
        """As `children`, with the session itself. It is empty unless that is a sub-agent's."""
        return self._family("id = ? AND parent_id IS NOT NULL", session)

    def has(self, message: str) -> bool:
        return bool(self._ask(f"SELECT 1 FROM {self.layout.messages} WHERE id = ?", (message,)).fetchall())

    def after(self, session: str, place: int, id: str) -> MessageRow | None:
        order = self.layout.order
        columns = f"{order}, id, time_created, {self.layout.kind}, CAST(data AS BLOB)"
        found = self._ask(f"SELECT {columns} {self._later} ORDER BY {order}, id LIMIT 1", (session, place, id))
        for place, id, created, kind, data in found.fetchall():
            return MessageRow(
                place, id, created, kind, data, self._parts(id), partial(self._replied, session, place, id)
            )
        return None

    def backwards(self, session: str) -> Iterator[MessageRow]:
        order, messages = self.layout.order, self.layout.messages
        query = f"SELECT {order}, id FROM {messages} WHERE session_id = ? ORDER BY {order} DESC, id DESC"
        places = self._ask(query, (session,)).fetchall()
        return filter(None, (self.after(session, *place) for place in (*places[1:], (-1, ""))))

    def growing_end(self, session: str) -> list[object]:
        """The sizes of its latest reply and of what follows, since nothing earlier changes."""
        layout, order = self.layout, self.layout.order
        parts = f"SELECT total(length(data)) FROM {layout.parts} WHERE message_id = own.id" if self._has_parts else "0"
        query = f"""
            SELECT id, length(data), ({parts}) FROM {layout.messages} AS own WHERE session_id = ?1 AND {order} >= (
                SELECT coalesce(max(place), -1) FROM (
                    SELECT {order} AS place FROM {layout.messages} WHERE session_id = ?1 AND {layout.is_reply}
                    ORDER BY {order} DESC LIMIT 1
                )
            ) ORDER BY {order}, id
        """
        return self._ask(query, (session,)).fetchall()

    def last_written(self, session: str) -> float:
        query = f"SELECT time_updated FROM {self.layout.messages} WHERE session_id = ? ORDER BY {self.layout.order}"
        return max((time for (time,) in self._ask(f"{query} DESC LIMIT 4", (session,)).fetchall()), default=0) / 1000

    def _family(self, eldest: str, session: str) -> list[tuple[str, str, str]]:
        query = f"""
            WITH RECURSIVE family(id, title, directory) AS (
                SELECT id, title, directory FROM {self.layout.sessions} WHERE {eldest}
                UNION SELECT child.id, child.title, child.directory
                FROM {self.layout.sessions} AS child JOIN family ON child.parent_id = family.id
            ) SELECT id, coalesce(title, ''), directory FROM family ORDER BY id
        """
        return self._ask(query, (session,)).fetchall()

    @property
    def _later(self) -> str:
        return f"FROM {self.layout.messages} WHERE session_id = ? AND ({self.layout.order}, id) > (?, ?)"

    def _replied(self, session: str, place: int, id: str) -> bool:
        query = f"SELECT 1 {self._later} AND {self.layout.is_reply} LIMIT 1"
        return bool(self._ask(query, (session, place, id)).fetchall())

    def _parts(self, message: str) -> list[tuple[str, bytes]]:
        order = self.layout.part_order
        query = f"SELECT {order}, CAST(data AS BLOB) FROM {self.layout.parts} WHERE message_id = ? ORDER BY {order}"
        return self._ask(query, (message,)).fetchall() if self._has_parts else []


def stamp(path: Path, session: str) -> str:
    """Changes with this session and its sub-agents, and not with the others in the database."""
    files = sqlite.stamps(path)
    try:
        return _stamp(path, session, files)
    except sqlite3.Error:
        return str(files)


@lru_cache(maxsize=256)
def _stamp(path: Path, session: str, _unchanged_since: object) -> str:
    with sqlite.snapshot(path) as database:
        if (tables := Tables.holding(database, session)) is None:
            return ""
        family = (session, *(id for id, _, _ in tables.children(session)))
        return str(digest(*map(tables.growing_end, family)))


def last_written(path: Path, session: str) -> float:
    try:
        with sqlite.snapshot(path) as database:
            return tables.last_written(session) if (tables := Tables.holding(database, session)) else 0
    except sqlite3.Error:
        return 0
