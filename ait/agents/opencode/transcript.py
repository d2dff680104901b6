"""opencode's sessions: live in its SQLite database, or in the JSON that `opencode export` prints."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from ait.agents.opencode.messages import Conversation, Info, Part
from ait.capture.agent import Session
from ait.capture.transcript.decoding import Place, decode
from ait.capture.transcript.events import Event
from ait.capture.transcript.file_stream import FileStream

if TYPE_CHECKING:
    from ait.capture.transcript.reading import Stream


class _Entry(Struct):
    """A message, the head of an export, or a whole export on one line."""

    info: Info
    parts: list[Part] = []
    messages: "list[_Entry]" = []


_RECORD = msgspec.json.Decoder(_Entry, strict=False)


def session_id(head: bytes) -> str | None:
    own = re.search(rb'"(?:id|sessionID)"\s*:\s*"(ses_\w+)"', head)
    return own[1].decode() if own and re.search(rb'"(?:info|parts)"\s*:', head) else None


def source(session: Session, tail_bytes: int | None) -> "Stream":
    if session.how == "file":
        return FileStream(Path(session.path), _Parser, tail_bytes)
    from ait.agents.opencode.database import DatabaseStream

    return DatabaseStream(Path(session.path), session.id, tail_bytes)


class _Parser:
    def __init__(self) -> None:
        self._conversation = Conversation()

    def parse(self, data: bytes, line: int) -> Iterator[Event]:
        if (record := decode(_RECORD, data)) is None:
            return
        if not record.info.role:
            yield self._conversation.start(record.info)
        place = Place(data, line)
        for message in (record,) if record.info.role else record.messages:
            yield from self._conversation.message(message.info, message.parts, place, whole=True)
