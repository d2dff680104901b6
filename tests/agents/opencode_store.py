"""opencode's database, with the columns that we read."""

import json
import sqlite3
import time

SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id, parent_id, directory, title, version, permission, time_created, time_updated);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, data);
"""


class OpencodeStore:
    def __init__(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        self.database = sqlite3.connect(path, isolation_level=None)
        self.database.executescript(SCHEMA)

    def session(self, id, title="Cart", directory="/shop", parent=None):
        now = int(time.time() * 1000)
        row = (id, parent, str(directory), title, "1.19.5", None, now, now)
        self.database.execute("INSERT INTO session VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def message(self, session, info, *parts):
        """Add a message and its parts, or change them in place."""
        row = (info["id"], session, info["time"]["created"], json.dumps(info, separators=(",", ":")))
        self.database.execute("REPLACE INTO message VALUES (?, ?, ?, ?)", row)
        for number, part in enumerate(parts):
            row = (f"{info['id']}-{number:03}", info["id"], json.dumps(part))
            self.database.execute("REPLACE INTO part VALUES (?, ?, ?)", row)
