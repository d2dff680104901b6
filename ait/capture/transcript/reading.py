"""Reading any agent's transcript into events, a piece at a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from ait.capture import plugins
from ait.capture.agent import Session
from ait.capture.transcript.events import Event, Unreadable
from ait.capture.transcript.file_bytes import file_stamp, open_bytes
from ait.capture.transcript.file_stream import BLOCK, ENTRY_LIMIT, FileStream
from ait.capture.transcript.merging import Merger
from ait.capture.transcript.position import Position as Position
from ait.capture.transcript.position import PositionLost
from ait.capture.transcript.sub_agent_files import SubAgentFiles, look
from ait.errors import AitError

PIECE = 1 << 20
_MARKED = 4096


class Stream(Protocol):
    """One file of a session, or its rows in a database. Opening or reading it may raise `PositionLost`."""

    @property
    def position(self) -> Position: ...

    @property
    def behind(self) -> bool: ...

    def read(self, limit_bytes: int) -> list[Event]: ...


class TranscriptFormat(Struct, frozen=True):
    """An agent's `TRANSCRIPT`."""

    session_id: Callable[[bytes], str | None]
    """From the first bytes of a file. None if the file is not this agent's, and empty if it names no session."""
    open_stream: Callable[[Session, Position, int | None], Stream]
    """The last argument is the reader's `tail_bytes`."""
    watch_paths: Callable[[Session], tuple[Path, ...]] = lambda session: (Path(session.path),)
    """One of these changes whenever any stream has news."""
    export_command: str = ""
    """If it keeps its sessions in a database: what saves one as a file."""
    sub_agents: SubAgentFiles | None = None
    stamp: Callable[[Session], str] | None = None
    """Where sessions share their files: a value that changes only when this one does."""


class TranscriptReader:
    """Follows one session. It holds no file open between reads."""

    def __init__(
        self,
        session: Session,
        positions: Iterable[Position] = (),
        tail_bytes: int | None = None,
        *,
        sub_agents: bool | None = None,
    ) -> None:
        """A stream with no position starts at its beginning, or about `tail_bytes` from its end, as line 1.

        A tail is a glance at the agent itself, so it leaves out sub-agents' files unless `sub_agents` says otherwise.
        """
        self.session = session
        self.restarts = 0
        """How often a stream was cut or replaced. The read that counts one begins again at the first event of all."""
        self._format = _format(session.agent)
        self._tail_bytes = tail_bytes
        self._sub_agents = self._format.sub_agents if sub_agents or (sub_agents, tail_bytes) == (None, None) else None
        self._begin(positions)

    @property
    def positions(self) -> tuple[Position, ...]:
        """Just after the events that `read` has given. The main transcript's comes first."""
        others = self._merger.positions if self._merger else self._starts.values()
        return (self._main.position, *others) if self._main else tuple(others)

    @property
    def behind(self) -> bool:
        try:
            return self._next_with_news() is not None
        except PositionLost:
            return True

    @property
    def unfinished(self) -> bool:
        """The main transcript ends in half an entry."""
        return isinstance(self._main, FileStream) and self._main.unfinished

    @property
    def watch_paths(self) -> tuple[Path, ...]:
        return watch_paths(self.session)

    def read(self, limit_bytes: int = PIECE) -> list[Event]:
        """The events in about the next `limit_bytes`. A piece can hold none, so ask `behind` whether to go on."""
        try:
            stream = self._next_with_news()
            return stream.read(limit_bytes) if stream else []
        except PositionLost:
            self.restarts += 1
            self._begin(())
            return self.read(limit_bytes)

    def _begin(self, positions: Iterable[Position]) -> None:
        self._main: Stream | None = None
        self._merger: Merger | None = None
        self._starts = {"": Position()} | {position.stream_id: position for position in positions}

    def _next_with_news(self) -> Stream | Merger | None:
        if self._main is None:
            self._main = self._format.open_stream(self.session, self._starts[""], self._tail_bytes)
            del self._starts[""]
        if self._sub_agents and self._merger is None:
            assert isinstance(self._main, FileStream)
            self._merger = Merger(self.session, self._sub_agents, self._main, self._starts.values())
        source = self._merger or self._main
        return source if source.behind else None


def watch_paths(session: Session) -> tuple[Path, ...]:
    """The files whose change may bring events. They need not exist yet."""
    known = _format(session.agent)
    own = known.watch_paths(session)
    if known.sub_agents is None:
        return own
    return (*own, *look(session, known.sub_agents, file_stamp(own[0])).listing.files.values())


def stamp(session: Session) -> str:
    """Differs whenever the session may have news. Take it before reading, so that no later write is missed."""
    known = _format(session.agent)
    if known.stamp:
        return known.stamp(session)
    own = [file_stamp(path) for path in known.watch_paths(session)]
    return f"{own} {look(session, known.sub_agents, own[0]).digest}" if known.sub_agents else str(own)


def _format(agent: str) -> TranscriptFormat:
    if (found := plugins.part(agent, "transcript", TranscriptFormat)) is None:
        raise AitError(f"ait cannot read transcripts of {agent}.")
    return found


def events(session: Session, tail_bytes: int | None = None) -> Iterator[Event]:
    """Every event so far, in bounded memory."""
    reader = TranscriptReader(session, tail_bytes=tail_bytes, sub_agents=True)
    while reader.behind:
        yield from reader.read()
    if session.how == "file" and reader.unfinished:
        yield Unreadable("the file ends in half an entry", line=reader.positions[0].line)


def open_file(path: str | Path) -> Session:
    """The session in a transcript file, whichever agent wrote it."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():
            raise AitError(f"{path} is not a regular file. Name a transcript file.")
        with open_bytes(path) as file:
            head = b""
            # The first entry is the surest sign, but bookkeeping or one pasted image can come before any that tells.
            for size in (512, BLOCK, 64 * BLOCK):
                head += file.read(size)
                if session := _recognise(path, head):
                    return _readable(session)
    except OSError as error:
        raise AitError(f"Cannot read {path}: {error.strerror}.") from error
    if not head.strip():
        raise AitError(f"{path} is empty. An agent writes its transcript from the first prompt on.")
    formats = plugins.parts("transcript", TranscriptFormat)
    if head.startswith(b"SQLite format"):
        exports = " or ".join(f"`{known.export_command}`" for known in formats.values() if known.export_command)
        raise AitError(f"{path} is a database of many sessions. Save one with {exports}, or use --pane.")
    *others, last = map(plugins.label, formats)
    raise AitError(f"{path} is not a transcript of {', '.join(others)} or {last} (JSON in UTF-8).")


def _readable(session: Session) -> Session:
    """A file of which we understand nothing must not pass for one with nothing wrong in it."""
    reader = TranscriptReader(session, sub_agents=False)
    while reader.behind:
        if not all(isinstance(event, Unreadable) for event in reader.read(limit_bytes=4096)):
            return session
    raise AitError(f"{session.path} holds no conversation that ait can read. Name the file as the agent wrote it.")


def _recognise(path: Path, head: bytes) -> Session | None:
    first = head[:_MARKED].decode("utf-8-sig", "replace").lstrip()
    marks = {name: profile.transcript_mark for name, profile in plugins.profiles().items() if profile.transcript_mark}
    unmarked = [name for name in plugins.names() if name not in marks]
    for agent in [name for name, mark in marks.items() if re.match(mark, first)] or unmarked:
        known = plugins.part(agent, "transcript", TranscriptFormat)
        if known and (session_id := known.session_id(head)) is not None:
            if b"\n" not in head and b'"messages"' in head and path.stat().st_size > ENTRY_LIMIT:
                raise AitError(f"{path} is one line of over {ENTRY_LIMIT >> 20} MB. Indent it, as with `jq .`.")
            return Session(agent, session_id or path.stem, str(path.absolute()), how="file")
    return None
