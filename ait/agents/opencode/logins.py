"""opencode 2's account: the environment of its shared service, and the logins in its database."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from ait.agents.opencode.locations import databases
from ait.capture import processes
from ait.capture.transcript import sqlite
from ait.errors import AitError
from ait.models.invocation import Account
from ait.models.project_settings import read_or_empty

_COPIED = ("migration", "kv", "credential", "account", "account_state", "control_account")


def environment(account: Account) -> dict[str, str]:
    """The service calls the model, with the variables of whichever opencode started it."""
    if "--standalone" in account.flags:
        return account.env
    pid = read_or_empty(account.folder("XDG_STATE_HOME", ".local/state") / "opencode/service.json").get("pid")
    service = processes.process(pid) if isinstance(pid, int) else None
    return (processes.environ(service.pid) if service and "--service" in service.argv else {}) or account.env


def lend(account: Account, target: Path) -> None:
    """Make a database with the account's logins and none of its sessions.

    Refresh tokens stay behind: a provider may replace one that is used, which would log the user out.
    """
    data = account.folder("XDG_DATA_HOME", ".local/share") / "opencode"
    query = "SELECT 1 FROM sqlite_master WHERE name = 'session_v2'"
    source = next((db for db in databases(data, account.env.get("OPENCODE_DB", "")) if sqlite.rows(db, query)), None)
    if source is None:
        return
    try:
        with sqlite.snapshot(source) as own, closing(sqlite3.connect(target)) as copy, copy:
            own_tables = "SELECT name, sql FROM sqlite_master WHERE sql NOT NULL AND name NOT LIKE 'sqlite%'"
            for name, definition in own.execute(own_tables).fetchall():
                copy.execute(definition)
                if name in _COPIED:
                    _copy(own, copy, name)
    except (sqlite3.Error, ValueError, TypeError) as error:
        raise AitError(f"Cannot read the logins in {source}.") from error


def _copy(own: sqlite3.Connection, copy: sqlite3.Connection, table: str) -> None:
    rows = own.execute(f"SELECT * FROM {table}")
    columns = [column for column, *_ in rows.description]
    for values in rows.fetchall():
        row = dict(zip(columns, values, strict=True))
        if "refresh_token" in row:
            row["refresh_token"] = ""
        if table == "credential" and "refresh" in (login := json.loads(row["value"])):
            lasting = login["refresh"] == login.get("access")  # As GitHub's is, under both names.
            row["value"] = json.dumps(login if lasting else login | {"refresh": ""})
        copy.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", list(row.values()))
