"""The tables, and the migrations that make them.

- `agents`, `conversations`, `turns`, `waits`: the record, what the user has read, and checkpoints, which last 14 days.
- `concerns`, `reviews`, `coverage`: the advice, and how far each agent has been reviewed.
- `claims`: which process schedules or is about to review an agent. A claim lapses with its process.
- `calls`, `answers`, `log`: calls for the caps, the cache, and the event log.
"""

import sqlite3

APPLICATION_ID = int.from_bytes(b"ait ")

# One entry for each `user_version`. A released entry never changes: a new format is a new entry.
MIGRATIONS = (
    """
    CREATE TABLE runs (
        key TEXT PRIMARY KEY, agent TEXT NOT NULL, cwd TEXT NOT NULL, pane TEXT, window_name TEXT NOT NULL,
        session TEXT NOT NULL, transcript TEXT NOT NULL, created REAL NOT NULL, updated REAL NOT NULL
    );
    CREATE TABLE positions (
        key TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, reader TEXT NOT NULL, value TEXT NOT NULL,
        PRIMARY KEY (key, reader)
    );
    CREATE TABLE reviews (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        kind TEXT NOT NULL, cause TEXT NOT NULL, skill TEXT NOT NULL, persona TEXT NOT NULL,
        outcome TEXT NOT NULL, mark TEXT NOT NULL, started REAL NOT NULL, finished REAL,
        owner_pid INTEGER NOT NULL, owner_started REAL NOT NULL, question TEXT NOT NULL,
        error TEXT NOT NULL, receipt TEXT NOT NULL, unparsed TEXT NOT NULL, text TEXT NOT NULL
    );
    CREATE INDEX reviews_by_run ON reviews (key, id);
    CREATE INDEX reviews_running ON reviews (key) WHERE outcome = 'running';
    CREATE TABLE concerns (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        session TEXT NOT NULL, review INTEGER, status TEXT NOT NULL, priority TEXT NOT NULL,
        check_name TEXT NOT NULL, finding TEXT NOT NULL, line INTEGER, grounded INTEGER NOT NULL,
        repeats INTEGER NOT NULL DEFAULT 0, suppressed INTEGER NOT NULL DEFAULT 0, resolved_by INTEGER,
        created REAL NOT NULL, updated REAL NOT NULL, disposition TEXT NOT NULL, verified TEXT NOT NULL,
        region TEXT NOT NULL, body TEXT NOT NULL, evidence TEXT NOT NULL
    );
    CREATE INDEX concerns_by_run ON concerns (key, status);
    CREATE INDEX concerns_by_review ON concerns (review);
    CREATE INDEX concerns_open ON concerns (key, priority) WHERE status = 'open';
    CREATE INDEX concerns_rejected ON concerns (session) WHERE status = 'rejected';
    CREATE TABLE calls (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, key TEXT NOT NULL, review INTEGER NOT NULL,
        model TEXT NOT NULL, input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL DEFAULT 0,
        cost REAL, finished REAL, failure TEXT NOT NULL DEFAULT ''
    );
    CREATE INDEX calls_by_time ON calls (time);
    CREATE TABLE answers (
        id INTEGER PRIMARY KEY AUTOINCREMENT, request TEXT NOT NULL UNIQUE, time REAL NOT NULL, text TEXT NOT NULL
    );
    CREATE TABLE log (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, key TEXT NOT NULL,
        event TEXT NOT NULL, detail TEXT NOT NULL
    )
    """,
    """
    ALTER TABLE runs RENAME TO agents;
    ALTER TABLE positions RENAME TO coverage;
    CREATE TABLE conversations (
        id TEXT PRIMARY KEY, revision INTEGER NOT NULL, updated REAL NOT NULL,
        key TEXT NOT NULL, session TEXT NOT NULL, transcript TEXT NOT NULL, ending TEXT NOT NULL, ending_read TEXT,
        overview TEXT NOT NULL, reach TEXT NOT NULL, checkpoint BLOB NOT NULL
    );
    CREATE TABLE waits (
        id INTEGER PRIMARY KEY AUTOINCREMENT, conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
        began REAL NOT NULL, ended REAL NOT NULL, UNIQUE (conversation, began)
    );
    CREATE TABLE turns (
        id INTEGER PRIMARY KEY AUTOINCREMENT, conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
        number INTEGER NOT NULL, value TEXT NOT NULL, UNIQUE (conversation, number)
    );
    CREATE TABLE claims (
        key TEXT NOT NULL, kind TEXT NOT NULL, holder TEXT NOT NULL, pid INTEGER NOT NULL, start_stamp REAL NOT NULL
    );
    ALTER TABLE agents ADD conversation TEXT NOT NULL DEFAULT '';
    ALTER TABLE agents ADD pid INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE agents ADD start_stamp REAL NOT NULL DEFAULT 0;
    UPDATE agents SET conversation = iif(key LIKE 'file/%', 'file', 'live') || ':' || session || ':' || transcript
        WHERE session != '';
    ALTER TABLE concerns ADD conversation TEXT NOT NULL DEFAULT '';
    ALTER TABLE concerns ADD turn INTEGER;
    UPDATE concerns SET conversation = coalesce(
        (SELECT conversation FROM agents WHERE agents.key = concerns.key AND agents.session = concerns.session), '');
    CREATE INDEX concerns_by_conversation ON concerns (conversation, status)
    """,
)


def migrate(db: sqlite3.Connection) -> None:
    """Bring the file up to date, inside the caller's transaction."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        for statement in script.split(";"):
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {number}")
