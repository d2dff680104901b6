"""opencode's sessions: live in its SQLite database, or in the JSON that it exports."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct, field

from ait.agents.opencode import tables
from ait.agents.opencode.database import DatabaseStream
from ait.agents.opencode.messages import Info, MessageParser, MessagePart
from ait.agents.opencode.messages_v2 import Message, MessageParserV2
from ait.agents.opencode.parts import decoded
from ait.capture.agent import Session
from ait.capture.transcript import sqlite
from ait.capture.transcript.decoding import LineFinder
from ait.capture.transcript.events import Event, Unreadable
from ait.capture.transcript.file_bytes import file_stamp
from ait.capture.transcript.file_stream import FileStream, Recall
from ait.capture.transcript.reading import Position, Stream, TranscriptFormat


class _Entry(Message):
    """A message of either version, the head of an export, or a whole export on one line."""

    info: Info | None = None
    parts: list[MessagePart] = field(default_factory=list)
    messages: "list[_Entry]" = field(default_factory=list)


_ENTRY = msgspec.json.Decoder(_Entry, strict=False)


def _session_id(head: bytes) -> str | None:
    own = re.search(rb'"(?:id|sessionID)"\s*:\s*"(ses_\w+)"', head)
    return own[1].decode() if own and re.search(rb'"(?:info|parts)"\s*:', head) else None


def _open_stream(session: Session, position: Position, tail_bytes: int | None) -> Stream:
    if session.how == "file":
        return FileStream(Path(session.path), _State, _Parser, position, tail_bytes)
    return DatabaseStream(Path(session.path), session.id, position, tail_bytes)


def _watch_paths(session: Session) -> tuple[Path, ...]:
    path = Path(session.path)
    return (path,) if session.how == "file" else sqlite.files(path)


def _stamp(session: Session) -> str:
    path = Path(session.path)
    return str(file_stamp(path)) if session.how == "file" else tables.stamp(path, session.id)


class _State(Struct):
    first: MessageParser = field(default_factory=MessageParser)
    second: MessageParserV2 = field(default_factory=MessageParserV2)


class _Parser:
    def __init__(self, state: _State, recall: Recall) -> None:
        self._first, self._second = state.first, state.second

    def parse(self, data: bytes, line: int, offset: int) -> Iterator[Event]:
        unread: list[Event] = []
        entry = decoded(_ENTRY, data, line, unread)
        if entry or line > 1:  # The first is the whole document, while that is still being written.
            yield from unread
        if entry is None:
            return
        head = entry.info if entry.info and not (entry.info.role or entry.parts) else None
        if head:
            yield self._first.start(head)
            self._second.cwd = self._first.cwd
        place = LineFinder(data, line)
        for message in entry.messages if head else (entry,):
            if message.info and message.info.role:
                yield from self._first.message(message.info, message.parts, place, whole=True)
            elif message.type:
                yield from self._second.message(message, place, whole=True)
            elif not unread:
                yield Unreadable("a message of an unknown shape", line=line)


TRANSCRIPT = TranscriptFormat(
    _session_id, _open_stream, _watch_paths, export_command="opencode export ID", stamp=_stamp
)
