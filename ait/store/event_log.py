"""The event log: what fired, what did not, and why."""

import sqlite3
import time

from ait.store import tables
from ait.store.database import Database
from ait.store.values import LogEntry
from ait.text import one_line

DETAIL_LIMIT = 500


def note(db: sqlite3.Connection, key: str, event: str, detail: str) -> None:
    tables.insert(db, "log", time=time.time(), key=key, event=event, detail=one_line(detail, DETAIL_LIMIT))


class EventLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, key: str, event: str, detail: str) -> None:
        self._database.write(lambda db: note(db, key, event, detail))

    def entries(self, key: str | None = None, after: int = 0, limit: int = -1) -> list[LogEntry]:
        """The latest entries with an id above `after`, oldest first. Those about the store itself are always in."""
        query = """SELECT id, time, key, event, detail FROM log
                   WHERE id > ? AND key IN (coalesce(?, key), '') ORDER BY id DESC LIMIT ?"""
        return self._database.read(lambda db: [LogEntry(*row) for row in db.execute(query, (after, key, limit))][::-1])
