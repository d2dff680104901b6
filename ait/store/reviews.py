"""Reviews, from their first word to their outcome."""

import os
import sqlite3
import time
from collections.abc import Iterable
from typing import TypeVar

from msgspec import DecodeError, convert, json
from msgspec.structs import replace

from ait.capture import processes
from ait.capture.agent import Agent
from ait.store import concerns, tables
from ait.store.agents import register
from ait.store.database import Database
from ait.store.event_log import note
from ait.store.tables import as_json
from ait.store.values import Review, ReviewOutcome
from ait.text import plain

T = TypeVar("T")
Owner = tuple[int, float]
"""The pid and start stamp of the process that runs a review."""

ABANDONED = "The review's process ended before the review did. Review again."
UNREADABLE = "This review is damaged in the store, and cannot be shown. Review again."
_JSON_COLUMNS = ("mark", "receipt", "unparsed")


class Reviews:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, agent: Agent, review: Review) -> Review:
        """Record that this process is running `review`, and give it its id."""
        me = processes.process(os.getpid())
        assert me

        def write(db: sqlite3.Connection) -> Review:
            register(db, agent)
            number = tables.insert(
                db,
                "reviews",
                key=agent.key,
                cause=review.trigger,
                mark=as_json(review.mark),
                owner_pid=me.pid,
                owner_started=me.start_stamp,
                **{name: getattr(review, name) for name in ("kind", "skill", "persona", "started")},
                question=_kept(review.question),
                **_result(review, ReviewOutcome.RUNNING),
            )
            note(db, agent.key, "started", f"Review {number} ({review.skill or review.kind}): {review.trigger}")
            return replace(review, id=number, key=agent.key)

        return self._database.write(write)

    def progress(self, review: Review, text: str) -> None:
        """Let other processes show the text so far."""
        query = f"UPDATE reviews SET text = ? WHERE {_SAME} AND outcome = 'running'"
        self._database.write(lambda db: db.execute(query, (_kept(text), review.id, review.started)))

    def finish(self, agent: Agent, review: Review, resolved: Iterable[int] = ()) -> Review:
        """Record the result. The review that comes back holds only the concerns that are new."""

        def write(db: sqlite3.Connection) -> Review | None:
            if not db.execute(f"SELECT 1 FROM reviews WHERE {_SAME}", (review.id, review.started)).fetchone():
                return None
            concerns.admit(db, agent, review, resolved)
            outcome = (
                _verdict(db, review)
                if review.outcome in (ReviewOutcome.CLEAN, ReviewOutcome.CONCERNS)
                else review.outcome
            )
            tables.update(db, "reviews", review.id, finished=time.time(), **_result(review, outcome))
            note(db, agent.key, "finished", f"Review {review.id}: {outcome.label}. {review.error}")
            return _select(db, "id = ?", review.id)[0]

        # The row is gone if the store was set aside while the model answered.
        return self._database.write(write) or self.finish(agent, self.begin(agent, review))

    def coverage(self, key: str, shape: type[T]) -> T | None:
        """What the agent's last good review covered. Without it, the next review only reads more."""
        query = "SELECT value FROM coverage WHERE key = ? AND reader = 'review'"
        row = self._database.read(lambda db: db.execute(query, (key,)).fetchone())
        try:
            return json.decode(row[0], type=shape) if row else None
        except DecodeError:
            return None

    def save_coverage(self, agent: Agent, value: object) -> None:
        def write(db: sqlite3.Connection) -> None:
            register(db, agent)
            db.execute("REPLACE INTO coverage VALUES (?, 'review', ?)", (agent.key, as_json(value)))

        self._database.write(write)

    def get(self, number: int) -> Review | None:
        return next(iter(self._database.read(lambda db: _select(db, "id = ?", number))), None)

    def verdict(self, key: str) -> Review | None:
        """The agent's latest review as its badge has it."""
        return self._database.read(lambda db: newest(db, [key])).get(key)

    def latest(self, key: str | None = None, limit: int = -1, after: int = 0) -> tuple[Review, ...]:
        """The latest reviews with an id above `after`, oldest first, of one agent or of all."""
        return self._database.read(lambda db: latest(db, key, limit, after))


# Ids start again in a new file, so an id alone might name another process's review.
_SAME = "id = ? AND started = ?"


def latest(db: sqlite3.Connection, key: str | None, limit: int, after: int = 0) -> tuple[Review, ...]:
    where = "? IS NULL" if key is None else "key = ?"
    return tuple(_select(db, f"{where} AND id > ? ORDER BY id DESC LIMIT ?", key, after, limit)[::-1])


def newest(db: sqlite3.Connection, keys: list[str]) -> dict[str, Review]:
    """Each agent's latest review, without its text and concerns. An answer must not hide one that failed."""
    query = """SELECT id, key, outcome, mark, started, owner_pid, owner_started FROM reviews WHERE id IN (
                   SELECT coalesce(
                       (SELECT max(id) FROM reviews
                        WHERE key = keys.value AND question = '' AND outcome != 'answered'),
                       (SELECT max(id) FROM reviews WHERE key = keys.value)
                   ) FROM json_each(?) AS keys)"""
    return {row["key"]: _review(row) for row in db.execute(query, (as_json(keys),))}


def owners(db: sqlite3.Connection) -> list[Owner]:
    found = db.execute("SELECT owner_pid, owner_started FROM reviews WHERE outcome = 'running'")
    return [owner for owner in map(tuple, found) if is_alive(owner)]


def is_alive(owner: Owner) -> bool:
    return processes.runs(*owner)


def _verdict(db: sqlite3.Connection, review: Review) -> ReviewOutcome:
    """Only the store knows whether what a model raised is new, and what else still stands."""
    if concerns.select(db, "review = :id", id=review.id) or concerns.any_serious(db, review.key):
        return ReviewOutcome.CONCERNS
    return ReviewOutcome.CLEAN


def _result(review: Review, outcome: ReviewOutcome) -> dict[str, object]:
    unparsed = _kept("\n".join(review.unparsed)).splitlines()
    lists = {"receipt": as_json(review.receipt), "unparsed": as_json(unparsed)}
    return {"outcome": outcome, "text": _kept(review.text), "error": _kept(review.error), **lists}


def _kept(text: str) -> str:
    return plain(text[: tables.KEPT_CHARACTERS]) + (
        "\n\n(The rest is not kept.)" if text[tables.KEPT_CHARACTERS :] else ""
    )


def _select(db: sqlite3.Connection, where: str, *values: object) -> list[Review]:
    found = db.execute(f'SELECT *, cause AS "trigger" FROM reviews WHERE {where}', values).fetchall()
    return [replace(_review(row), concerns=concerns.select(db, "review = :id", id=row["id"])) for row in found]


def _review(row: sqlite3.Row) -> Review:
    try:
        values = {name: json.decode(value) if name in _JSON_COLUMNS else value for name, value in dict(row).items()}
        review = convert(values, Review)
    except (DecodeError, TypeError):
        return Review(row["id"], row["key"], outcome=ReviewOutcome.FAILED, error=UNREADABLE, finished=0)
    # Judged on reading, since a process that is killed writes nothing more.
    if review.outcome is ReviewOutcome.RUNNING and not is_alive((row["owner_pid"], row["owner_started"])):
        return replace(review, outcome=ReviewOutcome.FAILED, error=ABANDONED, finished=review.started)
    return review
