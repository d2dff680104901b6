"""Claude Code names its session and its state in `sessions/<pid>.json`. Older versions write no such file."""

import re
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from ait.capture.agent import Session, Sighting, State, Verdict
from ait.capture.processes import Process
from ait.capture.sessions.by_hook import hooked_session, hooked_status
from ait.capture.sessions.candidates import Candidates, SessionFinder, excerpt, modified, only, written_since
from ait.capture.sessions.environment import flag, own_path
from ait.capture.transcript.decoding import decode

# "shell" is a finished turn that has left a command running.
_STATES = {"busy": State.WORKING, "waiting": State.WAITING, "idle": State.IDLE, "shell": State.IDLE}


class _Status(Struct, frozen=True, rename="camel"):
    session_id: str = ""
    cwd: str = ""
    proc_start: str | int | None = None
    status: str | None = None
    waiting_for: str | None = None
    status_updated_at: float | None = None


_STATUS = msgspec.json.Decoder(_Status)


def _candidates(agents: list[Sighting]) -> dict[str, Candidates]:
    return {agent.pane.id: _candidates_of(agent) for agent in agents}


def _status_file(agent: Sighting) -> Path:
    return _path(agent, f"sessions/{agent.pid}.json")


def _status(agent: Sighting) -> Verdict | None:
    own = _read_status(agent)
    if own is None or own.status not in _STATES:
        return hooked_status(agent)
    state = _STATES[own.status]
    detail = (own.waiting_for or "") if state is State.WAITING else ""
    return Verdict(state, detail, "status-file", own.status_updated_at / 1000 if own.status_updated_at else None)


def _candidates_of(agent: Sighting) -> Candidates:
    if (own := _read_status(agent)) and re.fullmatch(r"[\w-]+", own.session_id):
        return Candidates(_session(_status_file(agent), own))
    if hooked := hooked_session(agent):
        return Candidates(hooked)
    files = written_since(_project(_path(agent), agent.cwd), agent.started, (".jsonl",))
    possible = tuple(Session("claude", f.stem, str(f)) for f in files if not f.name.startswith("agent-"))
    named = flag(agent, "--session-id") or flag(agent, "--resume", "-r")
    return Candidates(only(Session(s.agent, s.id, s.path, "command line") for s in possible if s.id == named), possible)


def _path(agent: Sighting, inside: str = "") -> Path:
    return own_path(agent, "CLAUDE_CONFIG_DIR", ".claude", inside)


def _project(home: Path, cwd: str) -> Path:
    return home / "projects" / re.sub(r"[^a-zA-Z0-9]", "-", cwd)


def _read_status(agent: Sighting) -> _Status | None:
    """The file stays behind after `kill -9`, and the pid can be given out again."""
    path = _status_file(agent)
    own = decode(_STATUS, excerpt(path, 1 << 16))
    if own and agent.process and (ticks := _start_ticks(agent.process)) and str(own.proc_start).isdecimal():
        return own if str(own.proc_start) == ticks else None
    return own if modified(path) >= agent.started else None


@lru_cache(maxsize=1024)
def _start_ticks(process: Process) -> str:
    """The start time as Claude Code records it on Linux. Unlike the time of day, it survives a change of clock."""
    fields = excerpt(Path(f"/proc/{process.pid}/stat"), 4096).rpartition(b")")[2].split()
    return fields[19].decode() if fields else ""


@lru_cache(maxsize=1024)
def _session(status_path: Path, own: _Status) -> Session:
    """Looked up again whenever the status changes, since the transcript appears only with the first prompt."""
    home, name = status_path.parent.parent, f"{own.session_id}.jsonl"
    path = _project(home, own.cwd) / name
    if not modified(path):
        # A long path is shortened with a hash, and a session can be resumed from another folder.
        path = max(home.glob(f"projects/*/{name}"), key=modified, default=path)
    return Session("claude", own.session_id, str(path), "status file")


SESSION = SessionFinder(_candidates, _status_file, _status)
