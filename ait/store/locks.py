"""Locks that processes share through a file. The system releases one when its holder ends."""

import fcntl
import os
import zlib
from pathlib import Path
from typing import Self

from ait.paths import state_dir


class FileLock:
    """It is open, and not yet taken. Opening and taking may raise `OSError`."""

    def __init__(self, path: Path) -> None:
        self._descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(state_dir("run") / name)

    @classmethod
    def of_server(cls, post: str, socket_path: str) -> Self:
        return cls.named(f"{post}-{zlib.crc32(os.fsencode(os.path.realpath(socket_path))):08x}")

    def take(self) -> None:
        fcntl.flock(self._descriptor, fcntl.LOCK_EX)

    def take_if_free(self) -> bool:
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def close(self) -> None:
        os.close(self._descriptor)
