"""Processes, read through psutil, where there is no /proc."""

from collections.abc import Callable
from typing import TypeVar

import psutil

T = TypeVar("T")


def _reader(read: Callable[[psutil.Process], T]) -> Callable[[int], T]:
    def reader(pid: int) -> T:
        try:
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                raise psutil.ZombieProcess(pid)
            return read(process)
        except psutil.Error as error:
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
children = _reader(lambda process: [child.pid for child in process.children()])
# psutil knows neither the foreground group nor where output goes, and `terminal()` misses those opened since it began.
in_foreground = _reader(lambda process: process.status() != psutil.STATUS_STOPPED)
suspended = _reader(lambda process: process.status() == psutil.STATUS_STOPPED)
