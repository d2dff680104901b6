"""Writing rows, and the rule that bounds their number."""

import sqlite3
import time

import msgspec

KEPT_DAYS = 90
CHECKPOINT_DAYS = 14
"""A conversation that is resumed after longer than this is read from its start again."""
KEPT_CHARACTERS = 50_000
KEPT_ROWS = {
    "reviews": 5_000,
    "concerns": 20_000,
    "calls": 50_000,
    "answers": 200,
    "log": 20_000,
    "turns": 50_000,
    "waits": 50_000,
}


def insert(db: sqlite3.Connection, table: str, **values: object) -> int:
    """Add a row and return its id. The table's oldest rows make room for it."""
    query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
    number = db.execute(query, tuple(values.values())).lastrowid or 0
    db.execute(f"DELETE FROM {table} WHERE id <= ?", (number - KEPT_ROWS[table],))
    return number


def update(db: sqlite3.Connection, table: str, number: int, **values: object) -> None:
    query = f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in values)} WHERE id = ?"
    db.execute(query, (*values.values(), number))


def expire(db: sqlite3.Connection) -> None:
    """Drop the agents that have been silent for `KEPT_DAYS`, with all that was recorded of them."""
    horizon = time.time() - KEPT_DAYS * 86400
    for table in ("agents", "conversations"):
        db.execute(f"DELETE FROM {table} WHERE updated < ?", (horizon,))
    unused = time.time() - CHECKPOINT_DAYS * 86400
    db.execute("UPDATE conversations SET checkpoint = x'' WHERE updated < ? AND length(checkpoint)", (unused,))
    for table in ("calls", "answers", "log"):
        db.execute(f"DELETE FROM {table} WHERE time < ?", (horizon,))


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
