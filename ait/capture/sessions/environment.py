"""Where an agent keeps its files, by its own environment and command line and not by ours."""

import os
import re
from functools import lru_cache
from itertools import chain
from pathlib import Path

from ait.capture import processes
from ait.capture.agent import Sighting
from ait.capture.processes import Process
from ait.capture.sessions.candidates import excerpt
from ait.hook import pid_namespace


def variable(agent: Sighting, name: str) -> str:
    return _variable(agent.process, name)


def is_hidden(agent: Sighting) -> bool:
    """Whether its environment cannot be read, so that `variable` and `own_path` give only what is likely."""
    return _is_hidden(agent.process)


def own_path(agent: Sighting, named_by: str, under_home: str, inside: str = "") -> Path:
    """A path inside the folder that the variable `named_by` gives, or else inside the usual one."""
    return _own_path(agent.process, agent.cwd, named_by, under_home, inside)


def own_pid(agent: Sighting) -> tuple[int, int]:
    """Its pid as it sees it, and the namespace that this belongs to. A sandbox can number its processes afresh."""
    return _own_pid(agent.process) if agent.process else (0, 0)


def flag(agent: Sighting, *names: str) -> str | None:
    """The word after one of these flags on its command line. It is empty for a flag that comes last."""
    words = agent.process.argv if agent.process else ()
    for word, following in zip(words, (*words[1:], ""), strict=False):
        name, equals, value = word.partition("=")
        if name in names:
            return value if equals else following
    return None


@lru_cache(maxsize=1024)
def _own_path(process: Process | None, cwd: str, named_by: str, under_home: str, inside: str) -> Path:
    """Cached, since building a path costs more than reading the file."""
    if named := _variable(process, named_by):
        return Path(os.path.join(cwd, named, inside))
    return Path(os.path.join(_variable(process, "HOME") or Path.home(), under_home, inside))


@lru_cache(maxsize=1024)
def _own_pid(process: Process) -> tuple[int, int]:
    pids = re.search(rb"^NSpid:.*\b(\d+)$", excerpt(Path(f"/proc/{process.pid}/status"), 1 << 16), re.MULTILINE)
    return int(pids[1]) if pids else process.pid, pid_namespace(process.pid)


@lru_cache(maxsize=1024)
def _is_hidden(process: Process | None) -> bool:
    return not (process and processes.environ(process.pid))


@lru_cache(maxsize=4096)
def _variable(process: Process | None, name: str) -> str:
    """One at a time, so that the agent's keys do not stay in our memory."""
    lineage = chain([process.pid], processes.ancestors(process.pid)) if process else ()
    return next((found.get(name, "") for found in map(processes.environ, lineage) if found), "")
