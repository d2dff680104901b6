"""Telling an agent's changes from those of the user, of other agents and of package managers."""

import math
import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from enum import IntEnum
from functools import cache
from pathlib import Path

from msgspec import Struct

from ait.patterns import regex, word_set

Span = tuple[float, float]

_SLACK = 1.0
"""Commits, and some file systems, keep whole seconds."""
_TRACE_LASTS = 3600
CLOCK_TICK = 0.02
"""The kernel stamps files from a coarse clock, which runs this far behind."""
PACKAGE_FOLDERS = word_set("""
    node_modules bower_components jspm_packages .pnpm-store .npm .yarn site-packages dist-packages __pypackages__
    __pycache__ .venv .tox .nox .eggs .gradle .m2 .terraform .dart_tool .pub-cache .stack-work .bundle Pods Carthage
""")
_PACKAGE_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta", ".cargo-checksum.json", ".hex")
_VENDOR_MARKS = ("modules.txt", "autoload.php", "bundle")
_EDITOR_FILES = (".{}.swp", ".{}.swo", ".{}.kate-swp", ".{}.un~", "{}~", "#{}#", ".#{}", ".~lock.{}#")
_EDITOR_FILE = regex(r"(?:\.sw[op]|\.kate-swp|[~#])$|/\.#[^/]*$|/\.(?:idea|obsidian|history)/")


class Evidence(IntEnum):
    """That the agent wrote a file which was saved while it was at work."""

    NONE = 0
    """Nothing that it was running can have written there."""
    POSSIBLE = 1
    LIKELY = 2
    """It ran something that changes files without naming them."""
    SHOWN = 3


class SavedFile(Struct, frozen=True):
    path: str
    time: float
    committed: tuple[float, ...] = ()
    """When the agent committed it."""


Weigh = Callable[[Sequence[SavedFile], float], list[Evidence]]
"""For each file. No command that matters began before the given time."""


class Authorship:
    """`edited` are the real paths of the files that it edited. In `spans` it ran commands that may have written.

    `weigh` looks closer at the files that were saved then.
    """

    def __init__(
        self,
        edited: Iterable[str] = (),
        spans: Iterable[Span] = (),
        weigh: Weigh = lambda saved, _: [Evidence.LIKELY] * len(saved),
        *,
        trusts_git: bool = False,
    ) -> None:
        self.edited, self._weigh = frozenset(edited), weigh
        self.trusts_git = trusts_git
        """A new file counts as part of the project once it is added, though nothing tells who added it."""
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

    def sort_out(self, files: Mapping[str, tuple[float, ...]], new: set[str]) -> tuple[set[str], set[str]]:
        """Of the files that it may have written, with the times at which it committed each: its own, and the doubtful.

        A `new` file may be anybody's private note, so it takes more to claim one than a file that the project has.
        """
        own, doubtful, saved = set(), set(), []
        for file, committed in files.items():
            try:
                status = os.lstat(file)
            except OSError:
                own.add(file)
                continue
            moved = not self.was_running(status.st_mtime) and self.was_running(status.st_ctime)
            saved.append(SavedFile(file, status.st_ctime if moved else status.st_mtime, committed))
        first = min(
            (time for each in saved for time in (each.time, *each.committed) if self.was_running(time)), default=0
        )
        since = max((start for start, _ in self._spans if start <= first), default=0) - _SLACK
        traces_in = cache(_editors_traces)
        for each, evidence in zip(saved, self._weigh(saved, since) if saved else (), strict=True):
            if each.committed and each.time > max(each.committed) + _SLACK:  # Git has written it again since.
                evidence = max(evidence, Evidence.LIKELY)
            likely = evidence is Evidence.LIKELY and each.path not in new and not _is_open_in_editor(each, traces_in)
            if _EDITOR_FILE.search(each.path):
                continue
            if evidence is Evidence.SHOWN or likely:
                own.add(each.path)
            elif evidence is not Evidence.NONE:
                doubtful.add(each.path)
        return own, doubtful


def _is_open_in_editor(file: SavedFile, traces_in: Callable[[str], set[str]]) -> bool:
    """An editor keeps a file of its own beside it. One that was left there long ago says nothing."""
    folder, _, name = file.path.rpartition("/")
    traces = traces_in(folder)
    for trace in traces and traces.intersection(form.format(name) for form in _EDITOR_FILES):
        with suppress(OSError):
            if os.lstat(f"{folder}/{trace}").st_ctime > file.time - _TRACE_LASTS:
                return True
    return False


def _editors_traces(folder: str) -> set[str]:
    """The names there that an editor may have made."""
    try:
        return {name for name in os.listdir(folder) if name[0] in ".#" or name[-1] == "~"}
    except OSError:
        return set()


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
