"""Reading any agent's transcript into events, a piece at a time.

An agent's `transcript` part has `session_id(head)`, which recognises the first bytes of its files, and
`source(session, tail_bytes)`.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from ait.capture import plugins
from ait.capture.agent import Session
from ait.capture.transcript.events import Event
from ait.capture.transcript.file_stream import BLOCK, RECORD_LIMIT
from ait.errors import AitError

PIECE = 1 << 20


class Stream(Protocol):
    watch_paths: tuple[Path, ...]
    restarts: int

    @property
    def behind(self) -> bool: ...

    def read(self, limit_bytes: int) -> list[Event]: ...


class TranscriptReader:
    """Follows one session. It holds no file open between reads."""

    def __init__(self, session: Session, tail_bytes: int | None = None) -> None:
        """With `tail_bytes` it starts about that far from the end, and lines count from there."""
        part = plugins.part(session.agent, "transcript")
        if part is None:
            raise AitError(f"ait cannot read transcripts of {session.agent}.")
        self.session = session
        self._source: Stream = part.source(session, tail_bytes)

    def read(self, limit_bytes: int = PIECE) -> list[Event]:
        """The events in about the next `limit_bytes`. A piece can hold none, so ask `behind` whether to go on."""
        return self._source.read(limit_bytes)

    @property
    def behind(self) -> bool:
        return self._source.behind

    @property
    def watch_paths(self) -> tuple[Path, ...]:
        """The files whose change may bring events. They need not exist yet."""
        return self._source.watch_paths

    @property
    def restarts(self) -> int:
        """How often the file was cut or replaced. The read that counts one begins again at the first event."""
        return self._source.restarts


def events(session: Session, tail_bytes: int | None = None) -> Iterator[Event]:
    """Every event recorded so far, in bounded memory."""
    reader = TranscriptReader(session, tail_bytes)
    while reader.behind:
        yield from reader.read()


def open_file(path: str | Path) -> Session:
    """The session in a transcript file, whichever agent wrote it."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():
            raise AitError(f"{path} is not a regular file. Name a transcript file.")
        with path.open("rb") as file:
            head = b""
            # The first record is the surest sign, but bookkeeping or one pasted image can come before any that tells.
            for size in (512, BLOCK, 64 * BLOCK):
                head += file.read(size)
                if session := _recognise(path, head):
                    return _readable(session)
    except OSError as error:
        raise AitError(f"Cannot read {path}: {error.strerror}.") from error
    if not head.strip():
        raise AitError(f"{path} is empty. An agent writes its transcript from the first prompt on.")
    if head.startswith(b"SQLite format"):
        raise AitError(f"{path} is a database of many sessions. Save one with `opencode export ID`, or use --pane.")
    raise AitError(f"{path} is not a transcript of Claude Code, Codex, Gemini CLI or opencode (JSON in UTF-8).")


def _readable(session: Session) -> Session:
    """A file of which we understand nothing must not pass for one with nothing wrong in it."""
    reader = TranscriptReader(session)
    while reader.behind:
        if reader.read(limit_bytes=1):
            return session
    raise AitError(f"{session.path} holds no conversation that ait can read. Name the file as the agent wrote it.")


def _recognise(path: Path, head: bytes) -> Session | None:
    for agent in plugins.names():
        part = plugins.part(agent, "transcript")
        if part and (session_id := part.session_id(head)) is not None:
            if b"\n" not in head and b'"messages"' in head and path.stat().st_size > RECORD_LIMIT:
                raise AitError(f"{path} is one line of over {RECORD_LIMIT >> 20} MB. Indent it, as with `jq .`.")
            return Session(agent, session_id or path.stem, str(path.absolute()), how="file")
    return None
