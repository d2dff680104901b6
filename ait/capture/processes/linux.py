"""Processes, read from /proc."""

import os
import time
from contextlib import suppress

# Positions in /proc/<pid>/stat, after the program's name.
_STATE, _PARENT, _GROUP, _FOREGROUND_GROUP, _START_TICKS = 0, 1, 2, 5, 19


def start_stamp(pid: int) -> float:
    """Seconds after the boot."""
    return int(_stat(pid)[_START_TICKS]) / os.sysconf("SC_CLK_TCK")


def started(pid: int) -> float:
    # Not `btime` of /proc/stat: it is cut to whole seconds, so a commit made just before would seem the agent's.
    boot = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    # A virtual machine's clock jumps over its host's sleep, and the boot then seems that much later. The process's
    # folder is dated when anybody first looks at it, and keeps that date for as long as the kernel has it cached.
    return min(boot + start_stamp(pid), os.stat(f"/proc/{pid}").st_mtime)


def argv(pid: int) -> list[str]:
    return _strings(f"/proc/{pid}/cmdline")


def exe(pid: int) -> str:
    # An agent that updates itself deletes the file that it runs from.
    return os.readlink(f"/proc/{pid}/exe").removesuffix(" (deleted)")


def cwd(pid: int) -> str:
    return os.readlink(f"/proc/{pid}/cwd")


def environ(pid: int) -> dict[str, str]:
    entries = (entry.partition("=") for entry in _strings(f"/proc/{pid}/environ"))
    return {name: value for name, equals, value in entries if equals}


def open_files(pid: int) -> list[str]:
    targets = []
    for descriptor in os.listdir(f"/proc/{pid}/fd"):
        with suppress(FileNotFoundError):
            targets.append(os.readlink(f"/proc/{pid}/fd/{descriptor}"))
    return [target for target in targets if target.startswith("/") and os.path.isfile(target)]


def parent(pid: int) -> int:
    return int(_stat(pid)[_PARENT])


class _Table:
    """/proc answers for one process at a time, so nothing is kept."""

    def children(self, pid: int) -> list[int]:
        found: list[int] = []
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(FileNotFoundError, ProcessLookupError):
                found += map(int, _read(f"/proc/{pid}/task/{thread}/children").split())
        return found

    def is_background_job(self, pid: int) -> bool:
        return _in_background(_stat(pid))


table = _Table


def _in_background(stat: list[bytes]) -> bool:
    # A sandbox may take away the controlling terminal (-1) and still leave the program drawing on it.
    return stat[_FOREGROUND_GROUP] not in (stat[_GROUP], b"-1")


def in_foreground(pid: int) -> bool:
    stat = _stat(pid)
    if stat[_STATE] == b"T" or _in_background(stat):
        return False
    return _writes_to_terminal(pid, stat)


def suspended(pid: int) -> bool:
    stat = _stat(pid)
    return stat[_STATE] == b"T" and _writes_to_terminal(pid, stat)


def _writes_to_terminal(pid: int, stat: list[bytes]) -> bool:
    try:
        return os.readlink(f"/proc/{pid}/fd/1").startswith(("/dev/pts/", "/dev/tty"))
    except PermissionError:  # It runs as another user, under sudo.
        return stat[_FOREGROUND_GROUP] != b"-1"


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def _strings(path: str) -> list[str]:
    text = os.fsdecode(_read(path)).rstrip("\0")
    return text.split("\0") if text else []


def _stat(pid: int) -> list[bytes]:
    fields = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
    if not fields or fields[_STATE] in (b"Z", b"X"):
        raise ProcessLookupError(pid)
    return fields
