"""What the operating system knows of a process. A process that is gone, or not ours to read, gives nothing."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Protocol, TypeVar, cast

from msgspec import Struct

T = TypeVar("T")


class Process(Struct, frozen=True):
    pid: int
    started: float
    """The time of day, in seconds since the epoch, to compare with the times of files. It is no identity."""
    argv: tuple[str, ...]
    exe: str = ""
    start_stamp: float = 0
    """The kernel's own record of the start, which setting the clock leaves alone. With `pid`, it names the process."""


class _Table(Protocol):
    """What some systems tell only of many processes at once. It is read when first asked, and then kept."""

    def children(self, pid: int) -> list[int]: ...
    def is_background_job(self, pid: int) -> bool: ...


_shared_table: ContextVar[_Table | None] = ContextVar("table", default=None)


class _System(Protocol):
    """Each function raises OSError for a process that it cannot read."""

    def start_stamp(self, pid: int) -> float: ...
    def started(self, pid: int) -> float: ...
    def argv(self, pid: int) -> list[str]: ...
    def exe(self, pid: int) -> str: ...
    def cwd(self, pid: int) -> str: ...
    def environ(self, pid: int) -> dict[str, str]: ...
    def open_files(self, pid: int) -> list[str]: ...
    def parent(self, pid: int) -> int: ...
    def table(self) -> _Table: ...
    def in_foreground(self, pid: int) -> bool: ...
    def suspended(self, pid: int) -> bool: ...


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
        stamp = system.start_stamp(pid)
        return Process(pid, _started(pid, stamp), tuple(system.argv(pid)), _ask(system.exe, pid, ""), stamp)
    except OSError:
        return None


@lru_cache(maxsize=4096)
def _started(pid: int, _stamp: float) -> float:
    """Worked out once for each process: the files that it wrote keep their times when the clock steps."""
    return _system().started(pid)


def alive(process: Process) -> bool:
    """Whether this very process still runs, and not another that was given its pid."""
    return runs(process.pid, process.start_stamp)


def runs(pid: int, start_stamp: float) -> bool:
    """As `alive`, for a process of which only its identity was kept."""
    return _ask(_system().start_stamp, pid, float("nan")) == start_stamp


def cwd(pid: int) -> Path | None:
    folder = _ask(_system().cwd, pid, "")
    return Path(folder) if folder else None


def environ(pid: int) -> dict[str, str]:
    """Empty if hidden. macOS hides that of its own programs, and psutil loses that of one that set its title."""
    return _ask(_system().environ, pid, {})


def open_files(pid: int) -> list[Path]:
    names: list[str] = _ask(_system().open_files, pid, [])
    return [Path(name) for name in names]


def in_foreground(pid: int) -> bool:
    """Whether it draws on a terminal now: it is not suspended, a background job, or writing to a pipe.

    Without /proc this tells only the first. `is_background_job` tells the second there, at the cost of a command.
    """
    return _ask(_system().in_foreground, pid, False)


def suspended(pid: int) -> bool:
    """Whether it is stopped, as by Ctrl-Z, and would draw on a terminal if it went on."""
    return _ask(_system().suspended, pid, False)


def _table() -> _Table:
    return _shared_table.get() or _system().table()


@contextmanager
def one_scan() -> Iterator[None]:
    """Within it, the process table is scanned once at most, however many processes' children are asked for."""
    token = _shared_table.set(_table())
    try:
        yield
    finally:
        _shared_table.reset(token)


def is_background_job(pid: int) -> bool:
    return _ask(_table().is_background_job, pid, False)


def children(pid: int) -> list[int]:
    return _ask(_table().children, pid, [])


def ancestors(pid: int) -> Iterator[int]:
    """Nearest first, without the system's first process."""
    while (pid := _ask(_system().parent, pid, 0)) > 1:
        yield pid


@one_scan()
def descendants(pid: int) -> list[int]:
    """Nearest first."""
    found = children(pid)
    for child in found:
        found.extend(children(child))
    return found
