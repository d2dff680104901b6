"""Whether polling another program's SQLite database makes its writes fail.

    python benchmarks/shared_database.py [WRITES]

The writer does as a short-lived opencode does: it connects, chooses the write-ahead log before it has set any time to
wait for a lock, writes and closes. The reader polls without a pause, with a new connection each time or as ait does.
"""

import multiprocessing
import sqlite3
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ait.capture.transcript import sqlite


@contextmanager
def reconnecting(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0.1)) as connection:
        yield connection


def poll(connect, path, polling):
    while True:
        with suppress(sqlite3.Error), connect(path) as connection:
            connection.execute("SELECT count(*) FROM part").fetchall()
            polling.set()


def write(path):
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA busy_timeout = 5000")
        connection.execute("CREATE TABLE IF NOT EXISTS part (data)")
        connection.execute("INSERT INTO part VALUES (zeroblob(2000))")


def failures(connect, writes):
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, "shared.db"))
        polling = multiprocessing.Event()
        reader = multiprocessing.Process(target=poll, args=(connect, path, polling), daemon=True)
        reader.start()
        polling.wait()
        failed = 0
        for _ in range(writes):
            time.sleep(0.002)
            try:
                write(path)
            except sqlite3.OperationalError:
                failed += 1
        reader.kill()
        return failed


if __name__ == "__main__":
    writes = int(sys.argv[1]) if sys.argv[1:] else 400
    for name, connect in (("A new connection for each poll", reconnecting), ("ait's reader", sqlite.snapshot)):
        print(f"{name}: {failures(connect, writes)} of {writes} writes failed")
