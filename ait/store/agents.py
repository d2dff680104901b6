"""The table of agents, which every review, concern and record hangs on."""

import sqlite3
import time

from ait.capture.agent import Agent
from ait.store import tables

FROM_RECORD = "record"
"""The `Session.how` of a conversation that its agent has left, and that only the store still names."""


def has_left(agent: Agent) -> bool:
    return agent.session is not None and agent.session.how == FROM_RECORD


def conversation_id(agent: Agent) -> str:
    """Empty without a transcript. A file that is named by hand has a record apart from the pane that writes it."""
    if (session := agent.session) is None:
        return ""
    return storable(f"{'file' if session.how == 'file' else 'live'}:{session.id}:{session.path}")


def register(db: sqlite3.Connection, agent: Agent) -> None:
    """Note that the agent is active. Every write about an agent starts here."""
    if has_left(agent):
        return
    is_new = db.execute("SELECT 1 FROM agents WHERE key = ?", (agent.key,)).fetchone() is None
    place = map(storable, (agent.cwd, agent.pane.window_name))
    process = (agent.process.pid, agent.process.start_stamp) if agent.process else (0, 0)
    db.execute(
        """INSERT INTO agents (key, agent, pane, created, updated, cwd, window_name,
                               pid, start_stamp, session, transcript)
           VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?6, ?7, ?8, '', '')
           ON CONFLICT DO UPDATE
           SET pane = ?3, updated = ?4, cwd = ?5, window_name = ?6, pid = ?7, start_stamp = ?8""",
        (agent.key, agent.name, agent.pane.id or None, time.time(), *place, *process),
    )
    if is_new:
        enter_conversation(db, agent)
        if _is_first_of_its_hour(db):
            tables.expire(db)


def _is_first_of_its_hour(db: sqlite3.Connection) -> bool:
    """Of the newest agent. Expiry goes through whole tables, which is too much for each of a crowd."""
    newest = db.execute("SELECT created FROM agents ORDER BY rowid DESC LIMIT 2").fetchall()
    return len({created // 3600 for (created,) in newest}) == len(newest)


def enter_conversation(db: sqlite3.Connection, agent: Agent) -> None:
    """Apart from `register`, since a review that ends after `/clear` must not lead the agent back."""
    if session := agent.session:
        query = "UPDATE agents SET session = ?, transcript = ?, conversation = ? WHERE key = ?"
        db.execute(query, (storable(session.id), storable(session.path), conversation_id(agent), agent.key))


def storable(name: str) -> str:
    """A path need not be valid UTF-8, which is all that SQLite takes."""
    return name.encode(errors="backslashreplace").decode()
