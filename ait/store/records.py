"""Each agent's record: its conversation's turns and findings, and how far its transcripts have been read."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.concerns import Concern
from ait.facts.turns import Turn
from ait.store import attention, findings, tables
from ait.store.agents import conversation_id, enter_conversation, has_left, register, storable
from ait.store.database import Database
from ait.store.tables import as_json
from ait.store.values import Overview, Reach, Record

_BY_AGENT = """SELECT a.key, agent, cwd, pane, a.session, a.transcript, a.updated, conversation, pid, start_stamp,
                      revision, overview, reach
               FROM agents AS a LEFT JOIN conversations AS c ON c.id = conversation"""
_BY_CONVERSATION = """SELECT a.key, agent, cwd, pane, c.session, c.transcript, c.updated, c.id, pid, start_stamp,
                             revision, overview, reach
                      FROM conversations AS c JOIN agents AS a USING (key)"""


class Update(Struct, frozen=True):
    """One step forward of a record. All its text is masked."""

    overview: Overview = Overview()
    reach: Reach = Reach()
    checkpoint: bytes = b""
    turns: Sequence[dict[str, Any]] = ()
    """Those that are new or have grown, as JSON's own types."""
    findings: Sequence[Concern] | None = None
    """All that stand. None while part of the transcript is unread, which is too little to withdraw any."""
    afresh: bool = False
    """The transcript was read from its start, so these turns replace all the stored ones."""


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Record]:
        """The most recently active first."""
        return self._database.read(lambda db: _select(db, f"{_BY_AGENT} ORDER BY a.updated DESC"))

    def conversations(self) -> list[Record]:
        """One for each conversation in a pane, under the agent that held it last. Those before a `/clear` are in."""
        return self._database.read(lambda db: _select(db, f"{_BY_CONVERSATION} WHERE c.id LIKE 'live:%'"))

    def get(self, key: str) -> Record | None:
        return next(iter(self._database.read(lambda db: _select(db, f"{_BY_AGENT} WHERE a.key = ?", key))), None)

    def open(self, agent: Agent) -> Record:
        """The agent's record, begun if it has none, and moved on to the conversation that the agent is in now."""

        def write(db: sqlite3.Connection) -> Record:
            register(db, agent)
            enter_conversation(db, agent)
            db.execute("UPDATE conversations SET key = ? WHERE id = ?", (agent.key, conversation_id(agent)))
            return _select(db, f"{_BY_AGENT} WHERE a.key = ?", agent.key)[0]

        if has_left(agent):
            query = f"{_BY_CONVERSATION} WHERE c.id = ?"
            return self._database.read(lambda db: _select(db, query, conversation_id(agent)))[0]
        known = self.get(agent.key)
        return known if known and conversation_id(agent) in (known.conversation, "") else self._database.write(write)

    def checkpoint(self, record: Record) -> bytes:
        """Empty if there is none, or if another process has advanced the record since it was read."""
        query = "SELECT checkpoint FROM conversations WHERE id = ? AND revision = ?"
        row = self._database.read(lambda db: db.execute(query, (record.conversation, record.revision)).fetchone())
        return row[0] if row else b""

    def turns(self, conversation: str, latest: int = -1) -> list[Turn]:
        """Oldest first."""
        query = "SELECT value FROM turns WHERE conversation = ? ORDER BY number DESC LIMIT ?"
        return self._database.read(
            lambda db: [msgspec.json.decode(value, type=Turn) for (value,) in db.execute(query, (conversation, latest))]
        )[::-1]

    def save(self, agent: Agent, revision: int, update: Update) -> bool:
        """Store what follows from `revision`. False, with nothing written, if the record has moved on from there."""
        conversation, session = conversation_id(agent), agent.session
        place = (agent.key, storable(agent.session_id), storable(session.path if session else ""))

        def write(db: sqlite3.Connection) -> bool:
            stored = db.execute("SELECT revision FROM conversations WHERE id = ?", (conversation,)).fetchone()
            if (stored[0] if stored else 0) != revision:
                return False
            register(db, agent)
            db.execute(
                """INSERT INTO conversations VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, NULL, ?8, ?9, ?10)
                   ON CONFLICT DO UPDATE SET revision = ?2, updated = iif(overview = ?8, updated, ?3), key = ?4,
                       ending = ?7, overview = ?8, reach = ?9, checkpoint = ?10""",
                (
                    *(conversation, revision + 1, time.time(), *place, update.overview.ending_id),
                    *(as_json(update.overview), as_json(update.reach), update.checkpoint),
                ),
            )
            _write_turns(db, conversation, update)
            if update.reach.stamp is not None:
                attention.begin(db, conversation, update.overview.ended)
            if update.findings is not None:
                findings.sync(db, agent, update.findings)
            return True

        return self._database.write(write)


def _write_turns(db: sqlite3.Connection, conversation: str, update: Update) -> None:
    if update.afresh:
        db.execute("DELETE FROM turns WHERE conversation = ?", (conversation,))
    for turn in update.turns:
        values = {"value": as_json(turn), "conversation": conversation, "number": turn["number"]}
        query = "UPDATE turns SET value = :value WHERE conversation = :conversation AND number = :number"
        if not db.execute(query, values).rowcount:
            tables.insert(db, "turns", **values)


def _select(db: sqlite3.Connection, query: str, *values: str) -> list[Record]:
    return [_record(*row) for row in db.execute(query, values)]


def _record(*row: Any) -> Record:
    *agent, revision, overview, reach = row
    record = replace(Record(*agent), revision=revision or 0)
    # Both are made from the transcript, so what cannot be decoded counts as not yet read.
    with suppress(msgspec.DecodeError):
        if revision:
            decode = msgspec.json.decode
            return replace(record, overview=decode(overview, type=Overview), reach=decode(reach, type=Reach))
    return record
