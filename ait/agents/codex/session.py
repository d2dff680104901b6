"""Codex's own process holds its threads open, unless a shared daemon runs them. Then the title names the thread."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from ait.capture import processes
from ait.capture.agent import Session, Sighting
from ait.capture.sessions.candidates import Candidates, SessionFinder, excerpt, modified, only
from ait.capture.sessions.environment import flag, own_path, variable

_ID = r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}"
_THREADS = """
    SELECT id, rollout_path, coalesce(name, ''), cwd, created_at_ms / 1000.0 FROM threads
    WHERE source IN ('cli', 'vscode') AND ({})
    ORDER BY updated_at DESC
"""
_CONNECTED = """
    SELECT max(ts + ts_nanos / 1e9) FROM logs
    WHERE process_uuid BETWEEN ? AND ? AND thread_id IS NULL AND ts >= ?
    AND feedback_log_body LIKE 'create new session%'
"""
_MAX_RECENT = 32
_CONNECTS_WITHIN = 1.0
_CLEAR_LEAD = 0.4
"""Connecting takes 30 to 250 ms, so two threads that began closer together than this could be either way round."""


class _Thread(Struct, frozen=True):
    id: str
    path: str
    name: str
    cwd: str
    created: float

    def session(self, how: str = "") -> Session:
        return Session("codex", self.id, self.path, how)


def _candidates(agents: list[Sighting]) -> dict[str, Candidates]:
    return {agent.pane.id: _held(agent) or _titled(agent) for agent in agents}


def _held(agent: Sighting) -> Candidates | None:
    """A thread's lock is open from its start, and its rollout from the first prompt. Both stay open after /new."""
    files = processes.open_files(agent.pid)
    rollouts = _by_id([file for file in files if file.name.startswith("rollout-") and file.suffix == ".jsonl"])
    locks = _by_id([file for file in files if file.parent.name == "thread-writer-locks"])
    if not rollouts and not locks:
        return None
    held = [id for id in locks | rollouts if id not in rollouts or not _is_side_thread(rollouts[id])]
    possible = tuple(Session("codex", id, str(rollouts[id]), "open file") for id in held if id in rollouts)
    current = max(held, key=lambda id: modified(rollouts.get(id) or locks[id]), default=None)
    best = next((session for session in possible if session.id == current), None)
    return Candidates(best, possible if len(possible) > 1 and best else ())


def _by_id(files: list[Path]) -> dict[str, Path]:
    """Of a thread's several rollouts, the latest."""
    return {found[0]: file for file in sorted(files) if (found := re.search(_ID, file.name))}


def _is_side_thread(rollout: Path) -> bool:
    return re.search(rb'"source"\s*:\s*(?:\{\s*"(?:subagent|internal)"|"exec")', excerpt(rollout, 4096)) is not None


def _titled(agent: Sighting) -> Candidates:
    # The title is `<name> | <project>` after a sign of activity, and has no name before the first prompt.
    parts = re.sub(r"^(?:[\u2800-\u28ff] |\[ . \] [^|]*\| )", "", agent.pane.title.strip()).split(" | ")
    name, project = " | ".join(parts[:-1]), parts[-1]
    if prefix := re.search(_ID[:-4] + "{5,}", agent.pane.title):
        threads = _threads(agent, "id BETWEEN ?1 AND ?1 || 'g'", prefix[0])
    elif name:
        stem = name.removesuffix("...").removesuffix("…")
        threads = _threads(agent, "name = ?1 OR (?2 != ?1 AND substr(name, 1, length(?2)) = ?2)", name, stem)
        # With --cd or a new worktree, the thread's folder is not the process's.
        here = [thread for thread in threads if thread.cwd == agent.cwd]
        threads = here or [thread for thread in threads if Path(thread.cwd).name == project]
    else:
        threads = []
    if len(threads) == 1:
        return Candidates(threads[0].session("title"), (threads[0].session(),))
    if not threads:
        # The user may have given the title another form. In the usual one, no name means a thread that has none.
        unnamed = not name and project in Path(agent.cwd).parts
        # A resumed thread is on the screen before anything is added to it.
        since = int(agent.started) if flag(agent, "resume") is None else 0
        recent = _threads(agent, "cwd = ? AND updated_at >= ?", agent.cwd, since)
        threads = [thread for thread in recent if not (unnamed and thread.name)][:_MAX_RECENT]
    return Candidates(_by_time(agent, threads) if threads else None, tuple(thread.session() for thread in threads))


def _by_time(agent: Sighting, threads: list[_Thread]) -> Session | None:
    """A new thread connects back to its pane's process at once, which notes that in the debug log."""
    pid = agent.pid
    found = _ask(agent, "logs", _CONNECTED, f"pid:{pid}:", f"pid:{pid};", int(agent.started))
    connected = found[0][0] if found else None
    if not isinstance(connected, float):
        return None
    newest = max((t.created for t in threads if 0 <= connected - t.created <= _CONNECTS_WITHIN), default=None)
    if newest is None:
        return None
    return only(thread.session("start time") for thread in threads if 0 <= newest - thread.created < _CLEAR_LEAD)


def _threads(agent: Sighting, condition: str, *values: object) -> list[_Thread]:
    rows = _ask(agent, "state", _THREADS.format(condition), *values)
    return [_Thread(id, path, name, cwd, _began(id, path, created)) for id, path, name, cwd, created in rows]


def _began(id: str, path: str, created: float | None) -> float:
    """A rewind gives a thread a new rollout, and that one's time. Its id still begins with its own."""
    return int(id[:8] + id[9:13], 16) / 1000 if f"{id}_" in path and re.fullmatch(_ID, id) else created or 0


def _ask(agent: Sighting, database: str, query: str, *values: object) -> list[Any]:
    from ait.capture.transcript import sqlite

    named_by = "CODEX_SQLITE_HOME" if variable(agent, "CODEX_SQLITE_HOME") else "CODEX_HOME"
    # The name holds the version of the schema, and older ones stay behind.
    versions = own_path(agent, named_by, ".codex").glob(f"{database}_*.sqlite")
    newest = max(versions, key=lambda path: (len(path.name), path.name), default=None)
    return sqlite.rows(newest, query, *values) if newest else []


SESSION = SessionFinder(_candidates)
