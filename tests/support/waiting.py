import time
from contextlib import suppress
from pathlib import Path

import pytest

NEVER = 1e6
"""Seconds that no test outlasts. With a fallback clock set to this, only the event under test can do the work."""


def wait_for(condition, timeout=60, explain=lambda: ""):
    """Return the first true value of `condition()`. On time-out, fail with `explain()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s\n{explain()}"
        time.sleep(0.02)
    return value


def wait_until_watched(folder):
    """Wait until the kernel tells this process of changes in `folder`. A watch begins on a thread of its own."""
    descriptors = Path("/proc/self/fdinfo")
    if not descriptors.exists():
        pytest.skip("only Linux shows which folders are watched")

    def watches():
        for descriptor in descriptors.iterdir():
            with suppress(OSError):
                yield from (line for line in descriptor.read_text().splitlines() if line.startswith("inotify"))

    wait_for(lambda: any(f" ino:{folder.stat().st_ino:x} " in watch for watch in watches()))
