"""What the models cost: the hard caps that all shadows share, and the answers that need not be bought again."""

import sqlite3
import time

from ait.config import Settings
from ait.errors import AitError
from ait.store import tables
from ait.store.database import Database
from ait.store.values import Review, Spend
from ait.text import counted, duration

HOUR = 3600
DAY = 24 * HOUR
FIRST_CALL_HOLD = 0.25
"""Dollars held for a call to a model that has not yet told us its price."""


class CappedError(AitError):
    """A call would pass a cap."""


class Spending:
    def __init__(self, database: Database) -> None:
        self._database = database

    def spend(self) -> Spend:
        """What is known to be spent. The caps also count what is held for unfinished calls."""
        return self._database.read(lambda db: _spend(db, held=False))

    def reserve(self, review: Review, model: str, tokens: int, settings: Settings, prepaid: bool = False) -> int:
        """Claim one call, and hold its likely cost until `settle`. One transaction, so racing shadows take turns.

        The dollar cap does not stop a `prepaid` model, unless its last answers were billed after all or the cap is 0.
        """
        # One CLI can serve one agent by subscription and another by key.
        model += " (prepaid)" * prepaid

        def write(db: sqlite3.Connection) -> int:
            spend, likely = _spend(db, held=True), _likely_cost(db, model)
            if spend.calls >= settings.max_calls_per_hour and not _has_begun(db, review):
                raise CappedError(_too_many_reviews(db, settings.max_calls_per_hour))
            cap = settings.max_spend_per_day
            free = prepaid and not likely and cap > 0
            if not free and (spend.dollars >= cap or spend.dollars + (likely or 0) > cap):
                raise CappedError(
                    f"Another call would pass the cap of ${cap:g} a day: ${spend.dollars:.2f} is spent or held for"
                    " calls under way. Wait, or raise max_spend_per_day in config.toml."
                )
            held = 0 if free else FIRST_CALL_HOLD if likely is None else likely
            call = {"key": review.key, "review": review.id, "model": model, "input_tokens": tokens, "cost": held}
            return tables.insert(db, "calls", time=time.time(), **call)

        return self._database.write(write)

    def settle(self, call: int, input_tokens: int, output_tokens: int, cost: float | None) -> None:
        query = "UPDATE calls SET finished = ?, input_tokens = ?, output_tokens = ?, cost = ? WHERE id = ?"
        self._database.write(lambda db: db.execute(query, (time.time(), input_tokens, output_tokens, cost, call)))

    def fail(self, call: int, failure: str, billed: bool) -> None:
        """The call still counts. So does the amount held, if the model may have charged for a part of its answer."""
        query = "UPDATE calls SET finished = ?, failure = ?, cost = iif(?, cost, NULL) WHERE id = ?"
        self._database.write(lambda db: db.execute(query, (time.time(), failure, billed, call)))


def _spend(db: sqlite3.Connection, held: bool) -> Spend:
    query = "SELECT total(cost) FROM calls WHERE time > ? AND (? OR (finished AND failure = ''))"
    return Spend(len(_starts(db)), db.execute(query, (time.time() - DAY, held)).fetchone()[0])


def _starts(db: sqlite3.Connection) -> list[float]:
    """When each review of the last hour made its first call, the latest first. Its further calls do not count."""
    query = "SELECT min(time) FROM calls WHERE time > ? GROUP BY key, review ORDER BY 1 DESC"
    return [start for (start,) in db.execute(query, (time.time() - HOUR,))]


def _has_begun(db: sqlite3.Connection, review: Review) -> bool:
    query = "SELECT 1 FROM calls WHERE time > ? AND key = ? AND review = ?"
    return db.execute(query, (time.time() - HOUR, review.key, review.id)).fetchone() is not None


def _likely_cost(db: sqlite3.Connection, model: str) -> float | None:
    """The dearest of the model's last few answers: 0 if they had no price, None if there were none."""
    query = """SELECT max(coalesce(cost, 0)) FROM (
                   SELECT cost FROM calls WHERE model = ? AND finished AND failure = '' ORDER BY id DESC LIMIT 5)"""
    cost: float | None = db.execute(query, (model,)).fetchone()[0]
    return cost


def _too_many_reviews(db: sqlite3.Connection, cap: int) -> str:
    if not cap:
        return "max_calls_per_hour is 0, so no model is called. Raise it in config.toml."
    oldest = _starts(db)[cap - 1]
    return (
        f"The cap of {counted(cap, 'review')} an hour is reached."
        f" Wait {duration(oldest + HOUR - time.time())}, or raise max_calls_per_hour in config.toml."
    )


class Answers:
    """Whole answers of the last day, by a hash of the request."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, request: str) -> str | None:
        query = "SELECT text FROM answers WHERE request = ? AND time > ?"
        row = self._database.read(lambda db: db.execute(query, (request, time.time() - DAY)).fetchone())
        return row[0] if row else None

    def put(self, request: str, text: str) -> None:
        def write(db: sqlite3.Connection) -> None:
            db.execute("DELETE FROM answers WHERE request = ?", (request,))
            tables.insert(db, "answers", request=request, time=time.time(), text=text)

        self._database.write(write)
