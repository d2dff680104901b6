"""Following a transcript file as it grows: JSON Lines, or one indented JSON document with a list of messages."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, Generic, Protocol, TypeVar

import msgspec

from ait.bounded import digest
from ait.capture.transcript.decoding import decode
from ait.capture.transcript.events import Event
from ait.capture.transcript.position import Position, PositionLost, dump_state, load_state

S = TypeVar("S", bound=msgspec.Struct)

BLOCK = 1 << 18
ENTRY_LIMIT = 128 << 20
"""A longer entry is skipped, so that memory stays bounded whatever the file holds."""

_HEAD_LIMIT = 16 << 20
_LIST = rb'"messages"\s*:\s*\[[ \t]*\r?\n([ \t]+)\{'
_ANY_JSON = msgspec.json.Decoder(msgspec.Raw)

Stamp = tuple[int, int, int] | None
Recall = Callable[[int], bytes]
"""Gives an earlier entry again by its offset, so that a parser's state need keep none of its text."""


class Parser(Protocol):
    """Turns one vendor's entries into events. It sees them in order, and keeps all that it carries in its state."""

    def parse(self, data: bytes, line: int, offset: int) -> Iterable[Event]: ...


def file_stamp(path: Path) -> Stamp:
    """A value that changes whenever the file does. None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class FileStream(Generic[S]):
    def __init__(
        self,
        path: Path,
        state_type: type[S],
        new_parser: Callable[[S, Recall], Parser],
        position: Position,
        tail_bytes: int | None,
    ) -> None:
        self._path = path
        self._stream_id = position.stream_id
        self._line, self._offset = position.line, position.offset
        self._landmark, self._indent = position.landmark, position.indent
        self._state = load_state(position, state_type)
        self._parser = new_parser(self._state, self._recall)
        self._tail_bytes = tail_bytes
        self._read_to: Stamp = None

    @property
    def position(self) -> Position:
        place = self._line, self._offset, self._landmark, self._indent
        return Position(self._stream_id, *place, parser_state=dump_state(self._state))

    @property
    def behind(self) -> bool:
        return file_stamp(self._path) not in (None, self._read_to)

    def read(self, limit_bytes: int) -> list[Event]:
        now = file_stamp(self._path)
        if now in (None, self._read_to):
            return []
        events: list[Event] = []
        try:
            with self._path.open("rb") as file:
                if self._offset and self._landmark_in(file) != self._landmark:
                    raise PositionLost
                if not ((self._offset or self._begin(file, events)) and self._advance(file, limit_bytes, events)):
                    self._read_to = now
                if self._offset:
                    self._landmark = self._landmark_in(file)
        except OSError:
            self._read_to = now
        return events

    @property
    def _ending(self) -> bytes:
        # A JSON string holds no raw newline, so a brace at a message's own indentation can only be its end.
        return f"\n{self._indent}}}".encode() if self._indent else b"\n"

    def _landmark_in(self, file: BinaryIO) -> int:
        """Tells a file that grew from one that was replaced. The inode cannot: some CLIs save by renaming."""
        if self._indent:
            # The id of the next message. What comes before the first one includes the time of the last change.
            return digest(os.pread(file.fileno(), 56, self._offset))
        length = min(self._offset, 256)
        return digest(os.pread(file.fileno(), length, self._offset - length))

    def _recall(self, offset: int) -> bytes:
        try:
            with self._path.open("rb") as file:
                file.seek(offset)
                data = next(_entries(file, self._ending), (b"", 0))[0] if self._indent else file.readline(ENTRY_LIMIT)
        except OSError:
            return b""
        return data[data.find(b"{") :]

    def _begin(self, file: BinaryIO, events: list[Event]) -> bool:
        """Tell the layout from the first bytes, and move to the first entry that is wanted, if there are entries."""
        head = file.read(BLOCK)
        start = len(BOM_UTF8) if head.startswith(BOM_UTF8) else 0
        if re.match(rb"\s*\{[ \t]*\r?\n", head[start:]):
            if not (found := re.search(_LIST, head) or re.search(_LIST, head := head + file.read(_HEAD_LIMIT))):
                # There is no place to stop inside it, so the landmark is the whole document.
                document = head[start:] + file.read(ENTRY_LIMIT)
                if (landmark := digest(document)) != self._landmark:
                    self._landmark = landmark
                    events += self._parser.parse(document, 1, start)
                return False
            events += self._parser.parse(head[start : found.start()] + b'"messages":[]}', 1, start)
            self._indent = found[1].decode()
            start = found.start(1)
        self._offset, self._line = start, 1 + head.count(b"\n", 0, start)
        if self._tail_bytes is not None and (tail := os.fstat(file.fileno()).st_size - self._tail_bytes) > start:
            file.seek(tail)
            self._offset = tail + next(_entries(file, self._ending), (b"", 0))[1]
        return True

    def _advance(self, file: BinaryIO, limit_bytes: int, events: list[Event]) -> bool:
        """Parse about `limit_bytes` of entries, and say whether more may be left."""
        file.seek(self._offset)
        stop = self._offset + limit_bytes
        if self._indent:
            return self._advance_document(file, stop, events)
        for entry, length in _entries(file, b"\n"):
            events += self._parser.parse(entry, self._line, self._offset)
            self._offset += length
            self._line += 1
            if self._offset >= stop:
                return True
        # A last line with no newline is either half written, or whole in a file that an editor saved.
        file.seek(self._offset)
        rest = file.read(max(0, min(ENTRY_LIMIT, os.fstat(file.fileno()).st_size - self._offset)))
        if b"\n" not in rest and rest.rstrip().endswith(b"}") and decode(_ANY_JSON, rest) is not None:
            events += self._parser.parse(rest, self._line, self._offset)
            self._offset += len(rest)
        return False

    def _advance_document(self, file: BinaryIO, stop: int, events: list[Event]) -> bool:
        # The newest message is rewritten as it grows, so the position stays before it until another follows.
        length_before = lines_before = 0
        for text, length in _entries(file, self._ending):
            self._offset += length_before
            self._line += lines_before
            if self._offset >= stop:
                return True
            brace = text.find(b"{")
            events += self._parser.parse(text[brace:], self._line + text.count(b"\n", 0, brace), self._offset)
            length_before, lines_before = length, text.count(b"\n")
        return False


def _entries(file: BinaryIO, ending: bytes) -> Iterator[tuple[bytes, int]]:
    """Each whole entry from here on, with its ending, and its length in the file. One over the limit is empty."""
    held = bytearray()
    dropped = 0
    while block := file.read(BLOCK):
        searched = max(0, len(held) - len(ending) + 1)
        held += block
        start = 0
        while (found := held.find(ending, max(start, searched))) >= 0:
            end = found + len(ending)
            yield b"" if dropped else bytes(memoryview(held)[start:end]), dropped + end - start
            start, dropped = end, 0
        del held[:start]
        if len(held) > ENTRY_LIMIT:
            dropped += len(held) - len(ending)
            del held[: -len(ending)]
