"""Telling an agent's changes from those of the user, of other agents and of package managers."""

import math
import os
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ait.patterns import word_set

Span = tuple[float, float]

_SLACK = 1.0
"""Commits, and some file systems, keep whole seconds."""
CLOCK_TICK = 0.02
"""The kernel stamps files from a coarse clock, which runs this far behind."""
PACKAGE_FOLDERS = word_set("""
    node_modules bower_components jspm_packages .pnpm-store .npm .yarn site-packages dist-packages __pypackages__
    __pycache__ .venv .tox .nox .eggs .gradle .m2 .terraform .dart_tool .pub-cache .stack-work .bundle Pods Carthage
""")
_PACKAGE_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta", ".cargo-checksum.json", ".hex")
_VENDOR_MARKS = ("modules.txt", "autoload.php", "bundle")


class Authorship:
    """`edited` are the real paths of the files that it edited. In `spans` it ran commands that may have written."""

    def __init__(self, edited: Iterable[str] = (), spans: Iterable[Span] = ()) -> None:
        self.edited = frozenset(edited)
        self._spans: list[Span] = []
        for start, end in sorted(spans):
            if self._spans and start <= self._spans[-1][1]:
                earlier, until = self._spans.pop()
                self._spans.append((earlier, max(until, end)))
            else:
                self._spans.append((start, end))

    @property
    def ran_commands(self) -> bool:
        return bool(self._spans)

    def was_running(self, time: float) -> bool:
        early = _SLACK if time == int(time) else CLOCK_TICK
        index = bisect_right(self._spans, (time + early, math.inf))
        return index > 0 and time <= self._spans[index - 1][1] + CLOCK_TICK

    def ran_before(self, time: float) -> bool:
        """Whether a command had already ended by then."""
        return self.ran_commands and self._spans[0][1] + CLOCK_TICK < time

    def wrote(self, file: str, *, moves: bool) -> bool:
        """Whether one of its commands wrote or deleted the file, or with `moves`, may have renamed it."""
        try:
            status = os.lstat(file)
        except OSError:
            # A deletion has no time of its own, and later changes renew that of its folder.
            folder = next(filter(os.path.exists, Path(file).parents))
            return self.ran_commands and folder.stat().st_mtime + CLOCK_TICK >= self._spans[0][0]
        return self.was_running(status.st_mtime) or (moves and self.was_running(status.st_ctime))

    def wrote_before_commit(self, file: str, committed: float) -> bool:
        """A file that is newer than its commit came from a pull or a checkout."""
        try:
            return self.wrote(file, moves=False) and os.lstat(file).st_mtime < committed + _SLACK
        except OSError:
            return False


def is_package_folder(folder: str) -> bool:
    name = os.path.basename(folder)
    marks = _PACKAGE_MARKS + (_VENDOR_MARKS if name == "vendor" else ())
    return name in PACKAGE_FOLDERS or any(os.path.lexists(f"{folder}/{mark}") for mark in marks)


def package_folders(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """For those of `paths` that a package manager or a cache put there, the folder that it keeps."""

    @cache
    def keeper(folder: str) -> str:
        if not folder:
            return ""
        return keeper(folder.rpartition("/")[0]) or (folder if is_package_folder(f"{root}/{folder}") else "")

    return {path: folder for path in paths if (folder := keeper(path.rpartition("/")[0]))}
