"""opencode's sessions: live in its SQLite database, or in the JSON that `opencode export` prints."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from ait.agents.opencode.database import DatabaseStream
from ait.agents.opencode.messages import Info, MessageParser, MessagePart
from ait.capture.agent import Session
from ait.capture.transcript import sqlite
from ait.capture.transcript.decoding import LineFinder, decode
from ait.capture.transcript.events import Event
from ait.capture.transcript.file_stream import FileStream, Recall
from ait.capture.transcript.reading import Position, Stream, TranscriptFormat


class _Entry(Struct):
    """A message, the head of an export, or a whole export on one line."""

    info: Info
    parts: list[MessagePart] = []
    messages: "list[_Entry]" = []


_ENTRY = msgspec.json.Decoder(_Entry, strict=False)


def _session_id(head: bytes) -> str | None:
    own = re.search(rb'"(?:id|sessionID)"\s*:\s*"(ses_\w+)"', head)
    return own[1].decode() if own and re.search(rb'"(?:info|parts)"\s*:', head) else None


def _open_stream(session: Session, position: Position, tail_bytes: int | None) -> Stream:
    if session.how == "file":
        return FileStream(Path(session.path), MessageParser, _Parser, position, tail_bytes)
    return DatabaseStream(Path(session.path), session.id, position, tail_bytes)


def _watch_paths(session: Session) -> tuple[Path, ...]:
    path = Path(session.path)
    return (path,) if session.how == "file" else sqlite.files(path)


class _Parser:
    def __init__(self, conversation: MessageParser, recall: Recall) -> None:
        self._conversation = conversation

    def parse(self, data: bytes, line: int, offset: int) -> Iterator[Event]:
        if (entry := decode(_ENTRY, data)) is None:
            return
        if not entry.info.role:
            yield self._conversation.start(entry.info)
        place = LineFinder(data, line)
        for message in (entry,) if entry.info.role else entry.messages:
            yield from self._conversation.message(message.info, message.parts, place, whole=True)


TRANSCRIPT = TranscriptFormat(_session_id, _open_stream, _watch_paths, export_command="opencode export ID")
