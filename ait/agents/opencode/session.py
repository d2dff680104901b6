"""opencode keeps every session in one database. The pane's title names the one that it shows."""

import re
from functools import lru_cache
from pathlib import Path

from ait.capture.agent import Session, Sighting
from ait.capture.sessions.by_start import pair_by_start
from ait.capture.sessions.candidates import Candidates, SessionFinder, excerpt, only
from ait.capture.sessions.environment import own_path, variable
from ait.capture.transcript import sqlite
from ait.capture.transcript.decoding import seconds
from ait.capture.transcript.file_stream import Stamp, file_stamp

_NAMED = """
    SELECT id, directory FROM session WHERE parent_id IS NULL
    AND (title = ?1 OR (?2 != ?1 AND substr(title, 1, length(?2)) = ?2))
"""
_RECENT = "SELECT id, title FROM session WHERE parent_id IS NULL AND directory = ? AND time_updated >= ?"
_LOG_BYTES = 1 << 20


def _candidates(agents: list[Sighting]) -> dict[str, Candidates]:
    return {agent.pane.id: _candidates_of(agent, agents) for agent in agents}


def _candidates_of(agent: Sighting, agents: list[Sighting]) -> Candidates:
    database = _data(agent) / (variable(agent, "OPENCODE_DB") or "opencode.db")
    title = agent.pane.title.strip()
    if named := title.startswith("OC | "):
        name = title.removeprefix("OC | ")
        rows = sqlite.rows(database, _NAMED, name, name.removesuffix("...").removesuffix("…"))
        # `opencode <folder>` and a resumed session can work in another folder than the process's.
        ids = [id for id, folder in rows if folder == agent.cwd] or [id for id, _ in rows]
    else:
        # The title is the bare product name on the home screen, and until the model has named the session.
        rows = sqlite.rows(database, _RECENT, agent.cwd, agent.started * 1000)
        ids = [id for id, name in rows if title != "OpenCode" or name.startswith("New session - ")]
    possible = tuple(Session("opencode", id, str(database)) for id in ids)
    if named and len(ids) == 1:
        return Candidates(Session("opencode", ids[0], str(database), "title"), possible)
    logged = _logged(agent, agents) if ids else None
    return Candidates(only(Session(s.agent, s.id, s.path, "start time") for s in possible if s.id == logged), possible)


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


SESSION = SessionFinder(_candidates)
