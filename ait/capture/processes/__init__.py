"""What the operating system knows of a process. A process that is gone, or not ours to read, gives nothing."""

import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Protocol, TypeVar, cast

from msgspec import Struct

T = TypeVar("T")

# Start times are counted from the boot time, which moves when the clock is set.
_CLOCK_DRIFT = 1.5


class Process(Struct, frozen=True):
    pid: int
    started: float
    """Seconds since the epoch."""
    argv: tuple[str, ...]
    exe: str = ""


class _System(Protocol):
    """Each function raises OSError for a process that it cannot read."""

    def started(self, pid: int) -> float: ...
    def argv(self, pid: int) -> list[str]: ...
    def exe(self, pid: int) -> str: ...
    def cwd(self, pid: int) -> str: ...
    def environ(self, pid: int) -> dict[str, str]: ...
    def open_files(self, pid: int) -> list[str]: ...
    def children(self, pid: int) -> list[int]: ...
    def in_foreground(self, pid: int) -> bool: ...


@cache
def _system() -> _System:
    # psutil takes longer to import than a whole listing takes to read from /proc.
    has_proc = os.path.exists("/proc/thread-self/children")
    return cast(_System, import_module("ait.capture.processes." + ("linux" if has_proc else "portable")))


def _ask(question: Callable[[int], T], pid: int, otherwise: T) -> T:
    try:
        return question(pid)
    except OSError:
        return otherwise


def process(pid: int) -> Process | None:
    system = _system()
    try:
        return Process(pid, system.started(pid), tuple(system.argv(pid)), _ask(system.exe, pid, ""))
    except OSError:
        return None


def alive(process: Process) -> bool:
    """Whether this very process still runs, and not another that was given its pid."""
    return abs(_ask(_system().started, process.pid, float("-inf")) - process.started) < _CLOCK_DRIFT


def cwd(pid: int) -> Path | None:
    folder = _ask(_system().cwd, pid, "")
    return Path(folder) if folder else None


def environ(pid: int) -> dict[str, str]:
    return _ask(_system().environ, pid, {})


def open_files(pid: int) -> list[Path]:
    names: list[str] = _ask(_system().open_files, pid, [])
    return [Path(name) for name in names]


def in_foreground(pid: int) -> bool:
    """Whether it draws on a terminal now: it is not suspended, a background job, or writing to a pipe."""
    return _ask(_system().in_foreground, pid, False)


def children(pid: int) -> list[int]:
    return _ask(_system().children, pid, [])


def descendants(pid: int) -> list[int]:
    """Nearest first."""
    found = children(pid)
    for child in found:
        found.extend(children(child))
    return found
