"""What an agent's own files say about the session in a pane, and the means of asking them."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from ait.capture.agent import Session, Sighting, Verdict


class Candidates(Struct, frozen=True):
    best: Session | None = None
    """The session that the evidence points to."""
    possible: tuple[Session, ...] = ()
    """Where the evidence may be out of date or fits several: all that the pane might show. Its screen decides."""
    opening: str = ""
    """Where `best` may be a stranger's: a pattern for the CLI's banner. While that shows, so does all that was said."""


class SessionFinder(Struct, frozen=True):
    """An agent's `SESSION`. It is asked only about agents that run on this machine, whose files are ours to read."""

    candidates: Callable[[list[Sighting]], dict[str, Candidates]]
    """By pane id. It gets all of a server's agents of its kind at once, since each is evidence about the others."""
    status_file: Callable[[Sighting], Path | None] = lambda agent: None
    status: Callable[[Sighting], Verdict | None] = lambda agent: None
    last_written: Callable[[Session], float] = lambda session: modified(Path(session.path))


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
