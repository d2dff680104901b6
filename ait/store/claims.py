"""What a running process has taken upon itself for an agent. A claim lapses when its process ends."""

import os
import sqlite3
from collections.abc import Iterable
from enum import StrEnum

from ait.capture import processes
from ait.store.database import Database
from ait.store.reviews import Owner, is_alive


class ReviewClaim(StrEnum):
    SCHEDULE = "schedule"
    """A panel shadow decides when the agent is reviewed, also while it is paused."""
    DUE = "due"
    """A review is queued, starting or running."""


def held(db: sqlite3.Connection, claim: ReviewClaim) -> list[tuple[str, Owner]]:
    """Each agent's key, with the process that holds the claim."""
    found = db.execute("SELECT key, pid, start_stamp FROM claims WHERE kind = ?", (claim,))
    return [(key, (pid, stamp)) for key, pid, stamp in found if is_alive((pid, stamp))]


class Claims:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._ours: dict[ReviewClaim, frozenset[str]] = {}
        self._name = os.urandom(8).hex()
        """One process may watch several servers, each with a store and claims of its own."""

    def keys(self, claim: ReviewClaim) -> set[str]:
        return {key for key, _ in self._database.read(lambda db: held(db, claim))}

    def hold(self, claim: ReviewClaim, keys: Iterable[str]) -> None:
        """Hold the claim for these agents and no others. It costs nothing if they are the same as before."""
        if (wanted := frozenset(keys)) == self._ours.get(claim, frozenset()):
            return
        me = processes.process(os.getpid())
        assert me

        def write(db: sqlite3.Connection) -> None:
            owners = map(tuple, db.execute("SELECT DISTINCT pid, start_stamp FROM claims").fetchall())
            db.executemany(
                "DELETE FROM claims WHERE pid = ? AND start_stamp = ?", [o for o in owners if not is_alive(o)]
            )
            db.execute("DELETE FROM claims WHERE kind = ? AND holder = ?", (claim, self._name))
            rows = [(key, claim, self._name, me.pid, me.start_stamp) for key in wanted]
            db.executemany("INSERT INTO claims VALUES (?, ?, ?, ?, ?)", rows)

        self._database.write(write)
        self._ours[claim] = wanted
