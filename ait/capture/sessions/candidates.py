"""What an agent's own files say about the session in a pane, and the means of asking them."""

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from ait.capture import processes
from ait.capture.agent import Session, Sighting
from ait.capture.processes import Process

_PLACES = (
    "HOME",
    "XDG_DATA_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "CODEX_SQLITE_HOME",
    "GEMINI_CLI_HOME",
    "OPENCODE_DB",
)


class Local(Struct, frozen=True):
    """An agent that runs on this machine, so that its files are ours to read."""

    pane: str
    title: str
    process: Process
    cwd: str
    printed: int
    """When its window last showed anything new."""

    def setting(self, variable: str) -> str:
        """A variable that says where the agent keeps its files, from its environment and not from ours."""
        return _places(self.process).get(variable, "")

    def path(self, variable: str, under_home: str, inside: str = "") -> Path:
        """A path inside the folder that `variable` names, or else inside the usual one."""
        return _path(self.process, self.cwd, variable, under_home, inside)

    def flag(self, *names: str) -> str | None:
        """The word after one of these flags on its command line. It is empty for a flag that comes last."""
        words = self.process.argv
        for word, following in zip(words, (*words[1:], ""), strict=False):
            name, equals, value = word.partition("=")
            if name in names:
                return value if equals else following
        return None


class Candidates(Struct, frozen=True):
    best: Session | None = None
    """The session that the evidence points to."""
    possible: tuple[Session, ...] = ()
    """Where the evidence may be out of date or fits several: all that the pane might show. Its screen decides."""


def local(sighting: Sighting) -> Local | None:
    pane, process = sighting.pane, sighting.process
    return Local(pane.id, pane.title, process, sighting.cwd, pane.activity) if process else None


def written_since(folder: Path, time: float, suffixes: tuple[str, ...]) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return [Path(e.path) for e in entries if e.name.endswith(suffixes) and modified(e) >= time]
    except OSError:
        return []


def modified(path: os.PathLike[str]) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0


def excerpt(path: Path, size: int) -> bytes:
    """The first `size` bytes of a file, or with a negative size the last. A missing file has none."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.pread(descriptor, abs(size), 0 if size > 0 else max(0, os.fstat(descriptor).st_size + size))
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def only(sessions: Iterable[Session]) -> Session | None:
    found = list(sessions)
    return found[0] if len(found) == 1 else None


@lru_cache(maxsize=1024)
def _path(process: Process, cwd: str, variable: str, under_home: str, inside: str) -> Path:
    """Cached, since building a path costs more than reading the file."""
    places = _places(process)
    if named := places.get(variable):
        return Path(os.path.join(cwd, named, inside))
    return Path(os.path.join(places.get("HOME") or Path.home(), under_home, inside))


@lru_cache(maxsize=1024)
def _places(process: Process) -> Mapping[str, str]:
    environment = processes.environ(process.pid)
    return {name: environment[name] for name in _PLACES if name in environment}
