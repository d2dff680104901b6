"""Looking at processes, any of which may end while it is read."""

from contextlib import suppress

import psutil

# psutil can raise IndexError for a process that ends while it is read.
_ENDED = (psutil.Error, IndexError)


def processes_where(wanted):
    """Those for which `wanted(process)` is true."""
    found = []
    for pid in psutil.pids():
        with suppress(*_ENDED):
            if wanted(process := psutil.Process(pid)):
                found.append(process)
    return found


def command_of(process):
    with suppress(*_ENDED):
        return process.cmdline()
    return []


def has_ended(process):
    with suppress(*_ENDED):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True
