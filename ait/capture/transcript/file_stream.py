"""Following a transcript file as it grows: JSON Lines, or one indented JSON document with a list of messages."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Generic, Protocol, TypeVar

import msgspec

from ait.bounded import digest
from ait.capture.transcript.decoding import decode
from ait.capture.transcript.events import Event, Unreadable
from ait.capture.transcript.file_bytes import Part, open_bytes
from ait.capture.transcript.file_bytes import Stamp as Stamp
from ait.capture.transcript.file_bytes import file_stamp as file_stamp
from ait.capture.transcript.position import Position, PositionLost, dump_state, load_state

S = TypeVar("S", bound=msgspec.Struct)

BLOCK = 1 << 18
ENTRY_LIMIT = 128 << 20
"""A longer entry is skipped, so that memory stays bounded whatever the file holds."""

_HEAD_LIMIT = 16 << 20
_SMALL_BUFFER = 1 << 14
_AHEAD = 1 << 16
_LANDMARK = 256
_NEWLINE = ord("\n")
_LIST = rb'"messages"\s*:\s*\[[ \t]*\r?\n([ \t]+)\{'
_ANY_JSON = msgspec.json.Decoder(msgspec.Raw)

Recall = Callable[[int], bytes]
"""Gives an earlier entry again by its offset, so that a parser's state need keep none of its text."""


class Parser(Protocol):
    """Turns one vendor's entries into events. It sees them in order, and must be able to stop after any.

    All that it carries is in one Struct, which is masked and stored: bound its mappings with `remember`, and keep a
    `digest` in place of text. Masking leaves alone only mapping keys, and fields that end in `_id` or `_ids`. An entry
    that does not decode goes to `salvage`.
    """

    def parse(self, data: bytes, line: int, offset: int) -> Iterable[Event]: ...


class FileStream(Generic[S]):
    def __init__(
        self,
        path: Path,
        state_type: type[S],
        new_parser: Callable[[S, Recall], Parser],
        position: Position,
        tail_bytes: int | None,
        earlier: Callable[[Path], Sequence[Part]] = lambda path: (),
    ) -> None:
        """`earlier` gives the files that this one continues. Lines and offsets count from the start of the first."""
        self.unfinished = False
        """The file ends in half an entry."""
        self._path, self._earlier = path, earlier
        self._stream_id = position.stream_id
        self.line, self.offset = position.line, position.offset
        self._landmark, self._indent = position.landmark, position.indent
        self._state = load_state(position, state_type)
        self._parser = new_parser(self._state, self._recall)
        self._tail_bytes = tail_bytes
        self._read_to: Stamp = None
        self._ahead, self._ahead_from = b"", 0
        """The bytes around the place where a read was stopped, and their offset."""

    @property
    def position(self) -> Position:
        place = self.line, self.offset, self._landmark, self._indent
        return Position(self._stream_id, *place, parser_state=dump_state(self._state))

    @property
    def behind(self) -> bool:
        return file_stamp(self._path) not in (None, self._read_to)

    @property
    def skips_the_start(self) -> bool:
        return self._tail_bytes is not None and not self.offset and self._size() > self._tail_bytes

    def read(self, limit_bytes: int, stops_at: Callable[[bytes], bool] | None = None) -> list[Event]:
        """In JSON Lines, it leaves the first entry for which `stops_at` is true, and those after it."""
        events: list[Event] = []
        start = self.offset
        if stops_at and self._advance_in_memory(limit_bytes, events, stops_at):
            return events
        self._ahead, limit_bytes = b"", limit_bytes - (self.offset - start)
        now = file_stamp(self._path)
        if now in (None, self._read_to):
            return events
        try:
            # A line that straddles two buffers is searched slowly, but a large one is wasted on a few entries.
            with self._open(_SMALL_BUFFER if stops_at else BLOCK) as file:
                if self.offset and self._landmark_in(file) != self._landmark:
                    raise PositionLost
                begun = self.offset or self._begin(file, events)
                if not (begun and self._advance(file, limit_bytes, events, stops_at)):
                    self._read_to = now
                if self.offset:
                    self._landmark = self._landmark_in(file)
        except OSError as error:
            self._read_to = now
            if not isinstance(error, FileNotFoundError):
                events.append(Unreadable(error.strerror or "the file cannot be read", line=self.line))
        return events

    def upcoming(self) -> Generator[bytes, None, None]:
        """The lines that `read` would take next."""
        with suppress(OSError), self._open() as file:
            file.seek(self.offset or self._tail_start(file, 0))
            yield from (entry for entry, _ in _lines(file))

    def _open(self, buffer_size: int = _SMALL_BUFFER) -> BinaryIO:
        return open_bytes(self._path, self._earlier(self._path), buffer_size)

    def _size(self) -> int:
        with suppress(OSError), self._open() as file:
            return file.seek(0, os.SEEK_END)
        return 0

    @property
    def _ending(self) -> bytes:
        # A JSON string holds no raw newline, so a brace at a message's own indentation can only be its end.
        return f"\n{self._indent}}}".encode() if self._indent else b"\n"

    def _landmark_in(self, file: BinaryIO) -> int:
        """Tells a file that grew from one that was replaced. The inode cannot: some CLIs save by renaming."""
        if self._indent:
            # The id of the next message. What comes before the first one includes the time of the last change.
            file.seek(self.offset)
            return digest(file.read(56))
        length = min(self.offset, _LANDMARK)
        file.seek(self.offset - length)
        return digest(file.read(length))

    def _recall(self, offset: int) -> bytes:
        try:
            with self._open() as file:
                file.seek(offset)
                data = next(_entries(file, self._ending), (b"", 0))[0] if self._indent else file.readline(ENTRY_LIMIT)
        except OSError:
            return b""
        return data[data.find(b"{") :]

    def _begin(self, file: BinaryIO, events: list[Event]) -> bool:
        """Tell the layout from the first bytes, and move to the first entry that is wanted, if there are entries."""
        head = file.read(4096)
        start = len(BOM_UTF8) if head.startswith(BOM_UTF8) else 0
        if re.match(rb"\s*\{[ \t]*\r?\n", head[start:]):
            head += file.read(BLOCK)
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
        self.offset, self.line = self._tail_start(file, start), 1 + head.count(b"\n", 0, start)
        return True

    def _tail_start(self, file: BinaryIO, start: int) -> int:
        if self._tail_bytes is None or (tail := file.seek(0, os.SEEK_END) - self._tail_bytes) <= start:
            return start
        file.seek(tail)
        return tail + next(_entries(file, self._ending), (b"", 0))[1]

    def _advance_in_memory(self, limit_bytes: int, events: list[Event], stops_at: Callable[[bytes], bool]) -> bool:
        """Sub-agents that work at once are read in turns, an entry each, which is too often to open their files.

        False if the bytes at hand ran out first.
        """
        ahead = self._ahead
        at = start = self.offset - self._ahead_from
        while (end := ahead.find(b"\n", at) + 1) and at - start < limit_bytes and not stops_at(entry := ahead[at:end]):
            events += self._parser.parse(entry, self.line, self.offset)
            self.offset += end - at
            self.line += 1
            at = end
        if at > start:
            self._landmark = digest(ahead[max(0, at - _LANDMARK) : at])
        return bool(end) or at - start >= limit_bytes

    def _advance(
        self, file: BinaryIO, limit_bytes: int, events: list[Event], stops_at: Callable[[bytes], bool] | None
    ) -> bool:
        """Parse about `limit_bytes` of entries, and say whether more may be left."""
        file.seek(self.offset)
        stop = self.offset + limit_bytes
        if self._indent:
            return self._advance_document(file, stop, events)
        parse = self._parser.parse
        for entry, length in _lines(file):
            if stops_at and stops_at(entry):
                self._ahead_from = file.seek(max(0, self.offset - _LANDMARK))
                self._ahead = file.read(_AHEAD)
                return True
            events += parse(entry, self.line, self.offset) if entry else _too_long(self.line)
            self.offset += length
            self.line += 1
            if self.offset >= stop:
                return True
        # A last line with no newline is either half written, or whole in a file that an editor saved.
        size = file.seek(0, os.SEEK_END)
        file.seek(self.offset)
        rest = file.read(max(0, min(ENTRY_LIMIT, size - self.offset)))
        self.unfinished = bool(rest.strip()) and b"\n" not in rest
        if self.unfinished and rest.rstrip().endswith(b"}") and decode(_ANY_JSON, rest) is not None:
            if stops_at and stops_at(rest):
                return True
            events += parse(rest, self.line, self.offset)
            self.offset += len(rest)
            self.unfinished = False
        return False

    def _advance_document(self, file: BinaryIO, stop: int, events: list[Event]) -> bool:
        # The newest message is rewritten as it grows, so the position stays before it until another follows.
        length_before = lines_before = 0
        for text, length in _entries(file, self._ending):
            self.offset += length_before
            self.line += lines_before
            if self.offset >= stop:
                return True
            brace = text.find(b"{")
            line = self.line + text.count(b"\n", 0, brace)
            events += self._parser.parse(text[brace:], line, self.offset) if text else _too_long(line)
            length_before, lines_before = length, text.count(b"\n")
        return False


Entries = FileStream[Any]


def _too_long(line: int) -> list[Event]:
    return [Unreadable(f"over the limit of {ENTRY_LIMIT >> 20} MB", line=line)]


def _lines(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """As `_entries`, but faster."""
    for line in iter(partial(file.readline, ENTRY_LIMIT), b""):
        length = len(line)
        if line[-1] == _NEWLINE:
            yield line, length
            continue
        while length >= ENTRY_LIMIT and not line.endswith(b"\n") and (line := file.readline(BLOCK)):
            length += len(line)
        if not line.endswith(b"\n"):
            return
        yield b"", length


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
