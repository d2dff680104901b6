"""opencode's database, with the columns that we read."""

import json
import sqlite3
import time

SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id, parent_id, directory, title, version, permission, time_created, time_updated);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, data);
    CREATE TABLE session_v2 (id, parent_id, directory, title, version, permission, time_created, time_updated);
    CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);
    CREATE TABLE session_part (message_id, ordinal, data);
"""


class OpencodeStore:
    def __init__(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        self.database = sqlite3.connect(path, isolation_level=None)
        self.database.executescript(SCHEMA)

    def session(self, id, title="Cart", directory="/shop", parent=None, table="session"):
        now = int(time.time() * 1000)
        row = (id, parent, str(directory), title, "1.19.5", None, now, now)
        self.database.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def message(self, session, info, *parts):
        """Add a message and its parts, or change them in place."""
        row = (info["id"], session, *[info["time"]["created"]] * 2, json.dumps(info, separators=(",", ":")))
        self.database.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", row)
        for number, part in enumerate(parts):
            row = (f"{info['id']}-{number:03}", info["id"], json.dumps(part))
            self.database.execute("REPLACE INTO part VALUES (?, ?, ?)", row)

    def message_v2(self, session, place, message):
        """Add a message as an export has it, or change it in place."""
        data = json.dumps({name: value for name, value in message.items() if name not in ("id", "type")})
        row = (message["id"], session, message["type"], place, *[message["time"]["created"]] * 2, data)
        self.database.execute("REPLACE INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", row)
