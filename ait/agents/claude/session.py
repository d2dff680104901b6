"""The session in a Claude Code's pane: the process's own, or that of a background job which it has open."""

import re
from functools import lru_cache
from pathlib import Path

from ait.agents.claude.status_files import ProcessStatus, config_path, jobs, own_status, status_file
from ait.capture.agent import Session, Sighting, State, Verdict
from ait.capture.sessions.by_hook import hooked_session, hooked_status
from ait.capture.sessions.candidates import Candidates, SessionFinder, modified, only, written_since
from ait.capture.sessions.environment import flag

# "shell" is a finished turn that has left a command running.
_STATES = {"busy": State.WORKING, "waiting": State.WAITING, "idle": State.IDLE, "shell": State.IDLE}
_LIST_OF_JOBS = "claude agents"
"""How the title ends while the pane shows that."""


def _candidates(agents: list[Sighting]) -> dict[str, Candidates]:
    return {agent.pane.id: _candidates_of(agent) for agent in agents}


def _status(agent: Sighting) -> Verdict | None:
    shown = own_status(agent)
    if (first_job := _first_job(agent, shown)) is not None:
        shown, rivals = _open_job(agent, first_job)
        if rivals or shown is None:
            return None
    if shown is None or shown.status not in _STATES:
        return hooked_status(agent)
    state, since = _STATES[shown.status], shown.status_updated_at
    detail = (shown.waiting_for or "") if state is State.WAITING else ""
    return Verdict(state, detail, "status-file", since / 1000 if since else None)


def _candidates_of(agent: Sighting) -> Candidates:
    own, home = own_status(agent), config_path(agent)
    if (first_job := _first_job(agent, own)) is not None:
        job, rivals = _open_job(agent, first_job)
        sessions = (_session(home, rival) for rival in rivals)
        return Candidates(_session(home, job) if job else None, tuple(filter(None, sessions)))
    if own and (session := _session(home, own)):
        return Candidates(session)
    if hooked := hooked_session(agent):
        return Candidates(hooked)
    files = written_since(_project(home, agent.cwd), agent.started, (".jsonl",))
    possible = tuple(Session("claude", f.stem, str(f)) for f in files if not f.name.startswith("agent-"))
    named = flag(agent, "--session-id") or flag(agent, "--resume", "-r")
    return Candidates(only(Session(s.agent, s.id, s.path, "command line") for s in possible if s.id == named), possible)


def _first_job(agent: Sighting, own: ProcessStatus | None) -> str | None:
    """For a process that only shows jobs, the one that it began with, if any. None for any other process."""
    if own and own.parked_job_id:
        return own.parked_job_id
    words = agent.process.argv[1:] if agent.process else ()
    if words[:1] == ("attach",):
        return flag(agent, "attach")
    return "" if words[:1] == ("agents",) else None


def _open_job(agent: Sighting, first_job: str) -> tuple[ProcessStatus | None, list[ProcessStatus]]:
    """The job that the pane most likely shows, and if that is in doubt, all that it may.

    No file says so. The title is the job's name, except that `claude attach` sets none.
    """
    running, title = jobs(agent), agent.pane.title.strip()
    first = next((job for job in running if first_job in (job.job_id, job.session_id)), None)
    if title.endswith(_LIST_OF_JOBS):
        return first, []
    named = [job for job in running if job.name in (title, re.sub(r"^\W ", "", title))]
    if flag(agent, "attach") == first_job and first:
        possible = [first, *(job for job in named if job.name != first.name)]
    elif len(named) == 1:
        return named[0], []
    else:
        possible = named or running
    return first if first in possible else None, [] if possible == [first] else possible


def _project(home: Path, cwd: str) -> Path:
    return home / "projects" / re.sub(r"[^a-zA-Z0-9]", "-", cwd)


@lru_cache(maxsize=1024)
def _session(home: Path, status: ProcessStatus) -> Session | None:
    """Looked up again whenever the status changes, since the transcript appears only with the first prompt."""
    if not re.fullmatch(r"[\w-]+", status.session_id):
        return None
    name = f"{status.session_id}.jsonl"
    path = _project(home, status.cwd) / name
    if not modified(path):
        # A long path is shortened with a hash, and a session can be resumed from another folder.
        path = max(home.glob(f"projects/*/{name}"), key=modified, default=path)
    return Session("claude", status.session_id, str(path), "background job" if status.job_id else "status file")


SESSION = SessionFinder(_candidates, status_file, _status)
