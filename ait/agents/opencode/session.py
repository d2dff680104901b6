"""opencode keeps every session in one database. The pane's title names the one that it shows."""

import re
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from ait.agents.opencode.locations import databases
from ait.capture.agent import Session, Sighting
from ait.capture.sessions.by_start import pair_by_start
from ait.capture.sessions.candidates import Candidates, SessionFinder, excerpt, only
from ait.capture.sessions.environment import own_path, variable
from ait.capture.transcript import sqlite
from ait.capture.transcript.decoding import seconds
from ait.capture.transcript.file_stream import Stamp, file_stamp

_NAMED = """
    SELECT id, directory FROM {} WHERE parent_id IS NULL
    AND (title = ?1 OR (?2 != ?1 AND substr(title, 1, length(?2)) = ?2))
"""
_RECENT = "SELECT id, title FROM {} WHERE parent_id IS NULL AND directory = ? AND time_updated >= ?"
_LOG_BYTES = 1 << 20


def _candidates(agents: list[Sighting]) -> dict[str, Candidates]:
    return {agent.pane.id: _candidates_of(agent, agents) for agent in agents}


def _candidates_of(agent: Sighting, agents: list[Sighting]) -> Candidates:
    title = agent.pane.title.strip()
    if named := title.startswith("OC | "):
        name = title.removeprefix("OC | ")
        folders = _ask(agent, _NAMED, name, name.removesuffix("...").removesuffix("…"))
        # `opencode <folder>` and a resumed session can work in another folder than the process's.
        possible = tuple(session for session, folder in folders.items() if folder == agent.cwd) or tuple(folders)
    else:
        # The title is the bare product name on the home screen, and until the model has named the session.
        names = _ask(agent, _RECENT, agent.cwd, agent.started * 1000)
        unnamed = (session for session, name in names.items() if not name or name.startswith("New session - "))
        possible = tuple(unnamed if title == "OpenCode" else names)
    if named and len(possible) == 1:
        return Candidates(replace(possible[0], how="title"), possible)
    logged = _logged(agent, agents) if possible else None
    return Candidates(only(replace(s, how="start time") for s in possible if s.id == logged), possible)


def _ask(agent: Sighting, query: str, *values: object) -> dict[Session, str]:
    """A session that version 2 has copied keeps its id, and so is found once."""
    return {
        Session("opencode", id, str(database)): answer
        for database in databases(_data(agent), variable(agent, "OPENCODE_DB"))
        for table in ("session", "session_v2")
        for id, answer in sqlite.rows(database, query.format(table), *values)
    }


def _last_written(session: Session) -> float:
    from ait.agents.opencode import tables

    return tables.last_written(Path(session.path), session.id)


def _data(agent: Sighting) -> Path:
    return own_path(agent, "XDG_DATA_HOME", ".local/share", "opencode")


def _logged(agent: Sighting, agents: list[Sighting]) -> str | None:
    """The session that the agent last worked on, by the log. Each run of opencode has an id of its own there."""
    log = _data(agent) / "log" / "opencode.log"
    starts, sessions = _runs(log, file_stamp(log))
    rivals = {other.pane.id: other.started for other in agents if other.cwd == agent.cwd}
    run = pair_by_start(rivals, starts.get(agent.cwd, {})).get(agent.pane.id)
    return sessions.get(run or "")


@lru_cache(maxsize=4)
def _runs(log: Path, _unchanged_since: Stamp) -> tuple[dict[str, dict[str, float]], dict[str, str]]:
    """When each run began, by folder, and the session of each run's latest step."""
    text = excerpt(log, -_LOG_BYTES).decode(errors="replace")
    starts: dict[str, dict[str, float]] = {}
    opening = r'^timestamp=(\S+) level=\w+ run=(\w+) message="creating instance" directory="?([^"\n]*)'
    for time, run, folder in re.findall(opening, text, re.MULTILINE):
        starts.setdefault(folder, {}).setdefault(run, seconds(time) or 0)
    return starts, dict(re.findall(r" run=(\w+) message=loop session\.id=(\w+)", text))


SESSION = SessionFinder(_candidates, last_written=_last_written)
