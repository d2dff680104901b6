"""Reading another program's SQLite database without getting in its way."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from ait.capture.transcript.file_stream import Stamp, file_stamp

_MAX_IDLE = 16
_idle: dict[tuple[Path, int | None], sqlite3.Connection] = {}
"""By path and inode. A thread takes a connection out while it uses it."""


def files(database: Path) -> tuple[Path, Path]:
    """The files that a write changes."""
    return database, database.with_name(database.name + "-wal")


@contextmanager
def snapshot(database: Path) -> Iterator[sqlite3.Connection]:
    """One read-only transaction. It raises `sqlite3.Error` sooner than wait long for a lock.

    The connection stays open for the next. Whoever is first to connect locks the database to rebuild its index of
    the log, and a writer that does not wait then fails.
    """
    stamp = file_stamp(database)
    key = database, stamp[0] if stamp else None
    connection = _idle.pop(key, None) or sqlite3.connect(
        f"{database.absolute().as_uri()}?mode=ro", uri=True, timeout=0.1, check_same_thread=False
    )
    try:
        connection.execute("BEGIN")
        yield connection
        connection.rollback()
    except BaseException:
        connection.close()  # A statement that was left half read would keep the log from being emptied.
        raise
    if _idle.setdefault(key, connection) is not connection:
        connection.close()
    for oldest in list(_idle)[:-_MAX_IDLE]:
        if spare := _idle.pop(oldest, None):
            spare.close()


def stamps(database: Path) -> tuple[Stamp, ...]:
    return tuple(map(file_stamp, files(database)))


def rows(database: Path, query: str, *values: object) -> list[Any]:
    """What one query finds. A database that is missing, locked or laid out differently has nothing."""
    try:
        return _rows(database, stamps(database), query, values)
    except sqlite3.Error:
        return []


@lru_cache(maxsize=512)
def _rows(database: Path, _unchanged_since: object, query: str, values: tuple[object, ...]) -> list[Any]:
    with snapshot(database) as connection:
        return connection.execute(query, values).fetchall()
