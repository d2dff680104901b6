"""The file that ait's own faults go to. It is private and rotated, and `ait doctor` names it."""

import fcntl
import os
import time
import traceback
from contextlib import suppress
from pathlib import Path

from ait.paths import state_dir
from ait.text import one_line, plain

MAX_BYTES = 1 << 20
"""At this size the file becomes `ait.log.1`, in place of the one before."""


def log_file() -> Path:
    return state_dir() / "ait.log"


def fault(doing: str, error: BaseException) -> str:
    """Note a fault that ait did not expect, and return one line on it for the user.

    The error's own message can quote a transcript or a key, so only its type and its place are kept.
    """
    frames = "".join(traceback.format_tb(error.__traceback__, limit=-30))
    summary = f"{type(error).__name__} while {one_line(doing, 200)}"
    with suppress(OSError):  # A full disk must not turn one fault into two.
        _append(f"{time.strftime('%Y-%m-%d %H:%M:%S')} [{os.getpid()}] {summary}\n{plain(frames)}\n")
    return f"A fault in ait itself: {summary}. `ait doctor` names the log."


def _append(entry: str) -> None:
    # Not `logging`: its rotation loses entries when several processes share a file, and it is slow to import.
    path = log_file()
    with open(path, "a", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write(entry)
        if file.tell() >= MAX_BYTES and os.path.samestat(os.fstat(file.fileno()), path.stat()):
            path.replace(path.with_suffix(".log.1"))
