"""Processes, read through psutil, where there is no /proc."""

import os
import subprocess
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

import psutil

T = TypeVar("T")
_PS_SECONDS = 2.0
_parents: dict[tuple[int, int], int] = {}
"""From the last scan, by pid and session. The session tells a reused pid from its last owner."""


def _reader(read: Callable[[psutil.Process], T]) -> Callable[[int], T]:
    def reader(pid: int) -> T:
        try:
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                raise psutil.ZombieProcess(pid)
            return read(process)
        # On macOS, psutil's C code raises the other two where the kernel refuses a process's arguments or files.
        except (psutil.Error, SystemError, RuntimeError) as error:
            raise OSError(str(error)) from error

    return reader


def _unadjusted_start(process: psutil.Process) -> float:
    # `create_time` is moved by each step of the clock since psutil was imported. The kernel's own value has no public
    # name: it is the one by which psutil itself tells processes apart.
    stamp: float | None = process._ident[1]  # type: ignore[attr-defined]
    if stamp is None:
        raise psutil.AccessDenied(process.pid)
    return stamp


start_stamp = _reader(_unadjusted_start)
# macOS records the time of day at the start, and never changes it.
started = _reader(lambda process: _unadjusted_start(process) if psutil.MACOS else process.create_time())
# A program that sets its own title leaves empty arguments behind.
argv = _reader(lambda process: [word for word in process.cmdline() if word])
exe = _reader(psutil.Process.exe)
cwd = _reader(psutil.Process.cwd)
environ = _reader(psutil.Process.environ)
open_files = _reader(lambda process: [file.path for file in process.open_files()])
parent = _reader(psutil.Process.ppid)
# psutil knows neither the foreground group nor where output goes, and `terminal()` misses those opened since it began.
in_foreground = _reader(lambda process: process.status() != psutil.STATUS_STOPPED)
suspended = _reader(lambda process: process.status() == psutil.STATUS_STOPPED)


def _scan() -> dict[tuple[int, int], int]:
    """Listing the pids is cheap and asking for a parent is not, so only new processes and orphans are asked."""
    global _parents
    pids, before, found = set(psutil.pids()), _parents, {}
    for pid in pids - {0}:
        try:
            name = pid, os.getsid(pid)
            found[name] = before[name] if before.get(name) in pids else parent(pid)
        except OSError:
            continue
    _parents = found
    return found


class _Table:
    @cached_property
    def _scanned(self) -> dict[tuple[int, int], int]:
        return _scan()

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for (pid, _), its_parent in self._scanned.items():
            found[its_parent].append(pid)
        return found

    @cached_property
    def _foreground_groups(self) -> dict[int, int]:
        """By session, for those with jobs. Only `ps` tells, since tcgetpgrp answers for our own terminal alone."""
        sessions = set()
        for pid, session in self._scanned:
            with suppress(OSError):
                if session > 1 and os.getpgid(pid) != session:
                    sessions.add(str(session))
        try:
            argv = ["/bin/ps", "-o", "pid=", "-o", "tpgid=", "-p", ",".join(sessions)]
            rows = subprocess.run(argv, capture_output=True, text=True, timeout=_PS_SECONDS, check=False).stdout
            return {int(session): int(group) for session, group in map(str.split, rows.splitlines())}
        except (OSError, subprocess.TimeoutExpired):  # A sandbox may forbid it.
            return {}

    def children(self, pid: int) -> list[int]:
        return sorted(self._children.get(pid, ()))

    def is_background_job(self, pid: int) -> bool:
        group, session = os.getpgid(pid), os.getsid(pid)
        return group != session and 0 < self._foreground_groups.get(session, 0) != group


table = _Table
