"""Records, reviews, concerns, spend and the event log, in one private SQLite file that all of ait shares."""

import sqlite3
from collections.abc import Iterable

from ait.concerns import Concern, Status
from ait.paths import state_dir
from ait.store import claims, concerns, reviews
from ait.store.attention import Attention
from ait.store.claims import Claims, ReviewClaim
from ait.store.database import Database, StoreError
from ait.store.event_log import EventLog
from ait.store.records import Records
from ait.store.spending import Answers, CappedError, Spending
from ait.store.values import (
    Advice,
    Badge,
    LogEntry,
    Mark,
    Overview,
    Reach,
    Receipt,
    Record,
    Review,
    ReviewKind,
    ReviewOutcome,
    Spend,
)

__all__ = [
    "Advice",
    "Badge",
    "CappedError",
    "LogEntry",
    "Mark",
    "Overview",
    "Reach",
    "Receipt",
    "Record",
    "Review",
    "ReviewClaim",
    "ReviewKind",
    "ReviewOutcome",
    "Spend",
    "Store",
    "StoreError",
]


class Store:
    """Threads may share one. The file is opened on first use, and any method may raise `StoreError`."""

    def __init__(self) -> None:
        try:
            self.path = state_dir() / "store.db"
        except OSError as error:
            raise StoreError(f"Cannot make {error.filename}: {error.strerror}. Set XDG_STATE_HOME.") from error
        self._database = Database(self.path)
        self._seen: tuple[object, ...] = ()
        self._owners: list[reviews.Owner] = []
        self.records = Records(self._database)
        self.attention = Attention(self._database)
        self.reviews = reviews.Reviews(self._database)
        self.claims = Claims(self._database)
        self.spending = Spending(self._database)
        self.answers = Answers(self._database)
        self.log = EventLog(self._database)
        self.set_aside = self._database.set_aside
        self.close = self._database.close

    def advice(self, key: str, session: str = "", latest: int = 20) -> Advice:
        """`session` brings in the rejections of a resumed conversation before its new process is known here."""

        def read(db: sqlite3.Connection) -> Advice:
            rejected, suppressed = concerns.rejected(db, key, session)
            return Advice(
                reviews.latest(db, key, latest),
                concerns.having(db, key, Status.OPEN),
                concerns.having(db, key, Status.FORWARDED, Status.SPUN_OFF),
                rejected,
                suppressed,
            )

        return self._database.read(read)

    def standing_on(self, conversation: str) -> tuple[Concern, ...]:
        """For a conversation that its agent has left, which `advice` may no longer cover."""
        return self._database.read(lambda db: concerns.standing_on(db, conversation))

    def badges(self, keys: Iterable[str]) -> dict[str, Badge]:
        """A badge for each of these agents that has a review, or a concern that is open or forwarded."""
        wanted = list(keys)
        return self._database.read(lambda db: concerns.badges(db, wanted, reviews.newest(db, wanted)))

    def set_status(self, ids: Iterable[int], status: Status) -> None:
        """`Status.OPEN` undoes a rejection."""
        chosen = list(ids)
        self._database.write(lambda db: concerns.set_status(db, chosen, status))

    def changed(self) -> bool:
        """Whether anything was written, or a running review's process died, since the last call."""
        version = self._database.version()
        if (version,) != self._seen[:1]:
            self._owners = self._database.read(
                lambda db: reviews.owners(db) + [owner for _, owner in claims.held(db, ReviewClaim.DUE)]
            )
        before, self._seen = self._seen, (version, [reviews.is_alive(owner) for owner in self._owners])
        return before != self._seen
