"""Copilot CLI logs which session is in front, and leaves its pid in the folder of each session that it has open."""

import os
import re
from functools import lru_cache
from pathlib import Path

from ait.capture.agent import Session, Sighting
from ait.capture.sessions.candidates import Candidates, SessionFinder, excerpt, modified, only, written_since
from ait.capture.sessions.environment import own_path

_LOG_BYTES = 4 << 20
_IN_FRONT = re.compile(rb"\] Registering foreground session: ([\w-]+)\r?\n")


def _candidates(agents: list[Sighting]) -> dict[str, Candidates]:
    return {agent.pane.id: _candidates_of(agent) for agent in agents}


def _candidates_of(agent: Sighting) -> Candidates:
    home = own_path(agent, "COPILOT_HOME", ".copilot")
    logs, states = home / "logs", home / "session-state"
    log = _log(logs, agent.pid, agent.started, modified(logs))
    if log and (id := _in_front(log, modified(log))):
        return Candidates(_session(states / id, "log"))
    # `/new` leaves the earlier session open behind the new one.
    recent = written_since(states, agent.started, ("",))
    held = [folder for folder in recent if modified(folder / f"inuse.{agent.pid}.lock") >= agent.started]
    unlocked = (folder for folder in recent if _is_unlocked(folder))
    possible = tuple(_session(folder) for folder in held or unlocked)
    return Candidates(only(_session(folder, "lock file") for folder in held), possible)


def _is_unlocked(folder: Path) -> bool:
    """As every session of an early version is."""
    return os.path.exists(folder / "events.jsonl") and not written_since(folder, 0, (".hold",))


@lru_cache(maxsize=256)
def _log(folder: Path, pid: int, started: float, _unchanged_since: float) -> Path | None:
    return max(written_since(folder, started, (f"-{pid}.log",)), default=None)


@lru_cache(maxsize=256)
def _in_front(log: Path, _unchanged_since: float) -> str:
    found = _IN_FRONT.findall(excerpt(log, -_LOG_BYTES))
    return found[-1].decode() if found else ""


def _session(folder: Path, how: str = "") -> Session:
    return Session("copilot", folder.name, str(folder / "events.jsonl"), how)


SESSION = SessionFinder(_candidates)
