"""Each Claude Code process names its session and its state in `sessions/<pid>.json`. Older versions do not."""

from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from ait.capture import processes
from ait.capture.agent import Sighting
from ait.capture.processes import Process
from ait.capture.sessions.candidates import excerpt, modified, written_since
from ait.capture.sessions.environment import own_path, own_pid
from ait.capture.transcript.decoding import decode


class ProcessStatus(Struct, frozen=True, rename="camel"):
    session_id: str = ""
    cwd: str = ""
    proc_start: str | int | None = None
    status: str | None = None
    waiting_for: str | None = None
    status_updated_at: float | None = None
    name: str | None = None
    job_id: str | None = None
    """It is a background worker, and runs this job."""
    spare: bool | None = None
    """It is a worker that has been given nothing to do yet."""
    parked_job_id: str | None = None
    """Its conversation has moved to this job, and all else here is out of date."""


_STATUS = msgspec.json.Decoder(ProcessStatus)


def config_path(agent: Sighting, inside: str = "") -> Path:
    return own_path(agent, "CLAUDE_CONFIG_DIR", ".claude", inside)


def status_file(agent: Sighting) -> Path:
    return config_path(agent, f"sessions/{own_pid(agent)[0]}.json")


def own_status(agent: Sighting) -> ProcessStatus | None:
    path = status_file(agent)
    status = _read(path)
    return status if status and agent.process and _written_by(agent.process, status, path) else None


def jobs(agent: Sighting) -> list[ProcessStatus]:
    """The background workers that run now, any of which this agent's pane can show."""
    found = []
    for path in written_since(config_path(agent, "sessions"), 0, (".json",)):
        if path.stem.isdecimal() and (status := _read(path)) and status.job_id and not status.spare:
            worker = processes.process(int(path.stem))
            found += [status] if worker and _written_by(worker, status, path) else []
    return found


def _read(path: Path) -> ProcessStatus | None:
    return decode(_STATUS, excerpt(path, 1 << 16))


def _written_by(process: Process, status: ProcessStatus, path: Path) -> bool:
    """The file stays behind after `kill -9`, and the pid can be given out again, or be another sandbox's too."""
    if (ticks := _start_ticks(process)) and str(status.proc_start).isdecimal():
        return str(status.proc_start) == ticks
    return modified(path) >= process.started


@lru_cache(maxsize=1024)
def _start_ticks(process: Process) -> str:
    """The start time as Claude Code records it on Linux. Unlike the time of day, it survives a change of clock."""
    fields = excerpt(Path(f"/proc/{process.pid}/stat"), 4096).rpartition(b")")[2].split()
    return fields[19].decode() if fields else ""
