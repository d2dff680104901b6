"""The SQLite file itself: opening it, transactions, and what to do when it is full, damaged or too new."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from ait import log
from ait.errors import AitError
from ait.store import schema
from ait.store.locks import FileLock

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]

PATIENCE = 10.0
"""Seconds to wait for another writer."""
# The system caches the file too, and SQLite's own cache would grow with it by 2 MB for each connection.
_PRAGMAS = ("foreign_keys = ON", "synchronous = NORMAL", "journal_size_limit = 4194304", "cache_size = -512")


class StoreError(AitError):
    """The store cannot be read or written just now."""


class _Damage(Exception):
    pass


class _Link:
    """One connection, the lock that lets threads share it, and the file that it has open."""

    def __init__(self, writes: bool) -> None:
        self.writes = writes
        self.lock = threading.Lock()
        self.db: sqlite3.Connection | None = None
        self.inode = 0
        self.openings = 0

    def close(self) -> None:
        if self.db:
            self.db.close()
        self.db = None


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        # Two connections, so that a screen's read never queues behind a write that waits for another process.
        self._reader, self._writer = _Link(writes=False), _Link(writes=True)

    def read(self, work: Work[T]) -> T:
        return self._attempt(self._reader, work)

    def write(self, work: Work[T]) -> T:
        """Run `work` as one transaction, which no other process's write interleaves with."""
        return self._attempt(self._writer, work)

    def version(self) -> tuple[int, int]:
        """Differs after any commit, by any process."""
        return self.read(lambda db: (self._reader.openings, db.execute("PRAGMA data_version").fetchone()[0]))

    def set_aside(self) -> list[Path]:
        """The damaged files that were moved out of the way, oldest first."""
        return sorted(self.path.parent.glob(f"{self.path.stem}.damaged-*.db"))

    def close(self) -> None:
        # The writer goes last, since the last connection folds the write-ahead log into the file.
        for link in (self._reader, self._writer):
            with link.lock:
                link.close()

    def _attempt(self, link: _Link, work: Work[T]) -> T:
        with link.lock, self._explained():
            try:
                return self._transact(link, work)
            except (sqlite3.DatabaseError, _Damage) as error:
                if not _is_damage(error):
                    raise
                self._start_afresh(link, error)
                return self._transact(link, work)

    def _transact(self, link: _Link, work: Work[T]) -> T:
        if link.db is None or link.inode != self._inode():
            link.close()
            with self._exclusive():
                self._create()
                link.inode, link.openings = self._inode(), link.openings + 1
                self._prepare()
                link.db = self._connect(link.writes)
        with link.db as db:
            db.execute("BEGIN IMMEDIATE" if link.writes else "BEGIN")
            self._format(db)  # A newer release may have migrated the file since we opened it.
            return work(db)

    def _connect(self, writes: bool) -> sqlite3.Connection:
        uri = f"{self.path.as_uri()}?mode={'rw' if writes else 'ro'}"
        db = sqlite3.connect(uri, timeout=PATIENCE, isolation_level=None, check_same_thread=False, uri=True)
        db.row_factory = sqlite3.Row
        db.text_factory = lambda text: text.decode(errors="replace")
        for pragma in _PRAGMAS:
            db.execute(f"PRAGMA {pragma}")
        return db

    def _create(self) -> None:
        self.path.parent.chmod(0o700)
        # Never open an existing file: closing any descriptor of it would drop SQLite's locks in this process.
        with suppress(FileExistsError):
            os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))

    def _prepare(self) -> None:
        # Look through a read-only connection first, which cannot alter a newer release's file.
        db = self._connect(writes=False)
        try:
            if self._format(db) < len(schema.MIGRATIONS):
                db.close()
                db = self._connect(writes=True)
                db.execute("PRAGMA journal_mode = WAL")
                with db:
                    db.execute("BEGIN IMMEDIATE")
                    schema.migrate(db)
        finally:
            db.close()

    def _format(self, db: sqlite3.Connection) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(schema.MIGRATIONS):
            raise StoreError(f"{self.path} was written by a newer release of ait, and is left as it is. Upgrade ait.")
        if version < 1 and db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise _Damage("it is not one of ait's files")
        return version

    def _start_afresh(self, link: _Link, error: Exception) -> None:
        with self._exclusive():
            # Another process may have met the same damage, and already replaced the file.
            if link.inode == self._inode():
                stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
                aside = self.path.with_suffix(f".damaged-{stamp}.db")
                for suffix in ("-wal", "-shm", ""):
                    with suppress(FileNotFoundError):
                        os.rename(f"{self.path}{suffix}", f"{aside}{suffix}")
                self._create()
                self._prepare()
                db = self._connect(writes=True)
                db.execute(
                    "INSERT INTO log (time, key, event, detail) VALUES (?, '', 'damage', ?)",
                    (time.time(), f"The store was damaged ({error}). It is kept as {aside}, and a new one was begun."),
                )
                _rescue_calls(db, aside)
                db.close()
        link.close()

    def _inode(self) -> int:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return 0

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        """Keeps other processes from opening the file while it is being made or moved."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(FileLock(self.path.with_suffix(".lock"))) as lock:
            lock.take()
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"Cannot use {self.path}: {error.strerror}. {_CHECK_THE_DISK}") from error
        except (sqlite3.Error, msgspec.DecodeError) as error:
            if (remedy := _REMEDIES.get(_code(error))) is None:
                log.fault("using the store", error)
                remedy = "What it holds is kept. If another program changed it, move it away, and a new one begins."
            raise StoreError(f"Cannot use {self.path}: {error}. {remedy}") from error


_CHECK_THE_DISK = "Check that its disk has free space and that you may write there. What it holds is kept."
_REMEDIES = {sqlite3.SQLITE_BUSY: "Another program holds it. Close that program."} | dict.fromkeys(
    (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM),
    _CHECK_THE_DISK,
)


def _code(error: Exception) -> int:
    """SQLite's primary result code, or 0 for an error of Python's own."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_damage(error: Exception) -> bool:
    """Only SQLite's own word counts. A bad query or a bad value leaves all the rest of the file sound."""
    return isinstance(error, _Damage) or _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _rescue_calls(db: sqlite3.Connection, damaged: Path) -> None:
    """Damage to another table is no reason to set the caps to zero."""
    columns = "time, key, review, model, input_tokens, output_tokens, cost, finished, failure"
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{damaged.as_uri()}?mode=ro", uri=True)) as old:
        calls = old.execute(f"SELECT {columns} FROM calls WHERE time > ?", (time.time() - 86400,))
        db.executemany(f"INSERT INTO calls ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", calls)
