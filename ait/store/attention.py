"""What passed between the user and a conversation: which ending they have read, and how long it waited for them."""

import sqlite3
from collections.abc import Iterable

from ait.store import tables
from ait.store.database import Database
from ait.store.tables import as_json

NEWS_BEFORE_FIRST_USE = 86400
"""On a first launch, a turn that ended longer ago than this is history, and not unread."""


def begin(db: sqlite3.Connection, conversation: str, ended: float | None) -> None:
    """Decide, when a conversation has first been read to its end, whether that end is news."""
    query = """UPDATE conversations SET ending_read = iif(? < (SELECT min(created) FROM agents) - ?, ending, '')
               WHERE id = ? AND ending_read IS NULL"""
    db.execute(query, (ended, NEWS_BEFORE_FIRST_USE, conversation))


class Attention:
    def __init__(self, database: Database) -> None:
        self._database = database

    def unread(self, conversations: Iterable[str]) -> dict[str, str]:
        """Those whose latest turn has ended unread, each with its `Overview.ending_id`."""
        query = """SELECT id, ending FROM conversations
                   WHERE id IN (SELECT value FROM json_each(?)) AND ending NOT IN ('', ending_read)"""
        wanted = as_json(list(conversations))
        return self._database.read(lambda db: dict(db.execute(query, (wanted,)).fetchall()))

    def mark_read(self, conversation: str, ending_id: str) -> None:
        """Nothing happens if a later turn has ended since the one that the user was shown."""
        query = "UPDATE conversations SET ending_read = ?1 WHERE id = ?2 AND ending = ?1 AND ending_read != ?1"
        self._database.write(lambda db: db.execute(query, (ending_id, conversation)))

    def note_wait(self, conversation: str, began: float, ended: float) -> None:
        """Call it again with the same `began` while the wait lasts."""

        def write(db: sqlite3.Connection) -> None:
            query = "UPDATE waits SET ended = max(ended, ?) WHERE conversation = ? AND began = ?"
            is_new = not db.execute(query, (ended, conversation, began)).rowcount
            if is_new and db.execute("SELECT 1 FROM conversations WHERE id = ?", (conversation,)).fetchone():
                tables.insert(db, "waits", conversation=conversation, began=began, ended=ended)

        self._database.write(write)

    def waits(self, conversation: str) -> list[tuple[float, float]]:
        """They may overlap, where one monitor took over from another."""
        query = "SELECT began, ended FROM waits WHERE conversation = ?"
        return self._database.read(lambda db: [(row[0], row[1]) for row in db.execute(query, (conversation,))])
