"""The agents that the store knows, and how far each has been read."""

import sqlite3
import time
from typing import TypeVar

import msgspec

from ait.capture.agent import Agent
from ait.store import tables
from ait.store.database import Database
from ait.store.values import Record

T = TypeVar("T")


def session_of(agent: Agent) -> str:
    return agent.session.id if agent.session else ""


def register(db: sqlite3.Connection, agent: Agent) -> None:
    """Record that the agent is active. Every write about an agent starts here."""
    transcript = agent.session.path if agent.session else ""
    # A path need not be valid UTF-8, which is all that SQLite takes.
    names = [name.encode(errors="replace").decode() for name in (agent.cwd, agent.pane.window_name, transcript)]
    is_new = db.execute("SELECT 1 FROM runs WHERE key = ?", (agent.key,)).fetchone() is None
    db.execute(
        """INSERT INTO runs (key, agent, pane, session, created, updated, cwd, window_name, transcript)
           VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6, ?7, ?8)
           ON CONFLICT DO UPDATE SET pane = ?3, updated = ?5, cwd = ?6, window_name = ?7,
               session = iif(?4 = '', session, ?4), transcript = iif(?8 = '', transcript, ?8)""",
        (agent.key, agent.name, agent.pane.id or None, session_of(agent), time.time(), *names),
    )
    if is_new:
        tables.expire(db)


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Record]:
        """The most recently active first."""
        return self._select("ORDER BY updated DESC")

    def get(self, key: str) -> Record | None:
        return next(iter(self._select("WHERE key = ?", key)), None)

    def position(self, key: str, reader: str, shape: type[T]) -> T | None:
        """What `reader` last saved about this agent."""

        def read(db: sqlite3.Connection) -> T | None:
            row = db.execute("SELECT value FROM positions WHERE key = ? AND reader = ?", (key, reader)).fetchone()
            return msgspec.json.decode(row[0], type=shape) if row else None

        return self._database.read(read)

    def save_position(self, agent: Agent, reader: str, value: object) -> None:
        def write(db: sqlite3.Connection) -> None:
            register(db, agent)
            db.execute("REPLACE INTO positions VALUES (?, ?, ?)", (agent.key, reader, tables.as_json(value)))

        self._database.write(write)

    def _select(self, clause: str, *values: str) -> list[Record]:
        query = f"SELECT key, agent, cwd, pane, session, transcript, updated FROM runs {clause}"
        return self._database.read(lambda db: [Record(*row) for row in db.execute(query, values)])
