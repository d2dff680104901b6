"""Following a transcript file as it grows: JSON Lines, or one indented JSON document with a list of messages."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from ait.capture.transcript.decoding import Parser, decode
from ait.capture.transcript.events import Event

BLOCK = 1 << 18
RECORD_LIMIT = 128 << 20
"""A longer record is skipped, so that memory stays bounded whatever the file holds."""

_HEAD_LIMIT = 16 << 20
_LIST = rb'"messages"\s*:\s*\[[ \t]*\r?\n([ \t]+)\{'
_ANY_JSON = msgspec.json.Decoder(msgspec.Raw)

Stamp = tuple[int, int, int] | None


def stamp(path: Path) -> Stamp:
    """A value that changes whenever the file does. None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class FileStream:
    def __init__(self, path: Path, new_parser: Callable[[], Parser], tail_bytes: int | None) -> None:
        self.watch_paths: tuple[Path, ...] = (path,)
        self.restarts = 0
        self._path = path
        self._new_parser = new_parser
        self._tail_bytes = tail_bytes
        self._read_to: Stamp = None
        self._rewind()

    def _rewind(self) -> None:
        self._parser = self._new_parser()
        self._offset = 0
        self._line = 1
        self._anchor = b""
        self._ending = b"\n"

    @property
    def behind(self) -> bool:
        return stamp(self._path) not in (None, self._read_to)

    def read(self, limit_bytes: int) -> list[Event]:
        now = stamp(self._path)
        if now in (None, self._read_to):
            return []
        events: list[Event] = []
        try:
            with self._path.open("rb") as file:
                if self._landmark(file) != self._anchor:
                    self.restarts += 1
                    self._rewind()
                if not ((self._offset or self._begin(file, events)) and self._advance(file, limit_bytes, events)):
                    self._read_to = now
                self._anchor = self._landmark(file)
        except OSError:
            self._read_to = now
        return events

    def _landmark(self, file: BinaryIO) -> bytes:
        """Tells a file that grew from one that was replaced. The inode cannot: some CLIs save by renaming."""
        if self._ending != b"\n":
            # The id of the next message. What comes before the first one includes the time of the last change.
            return os.pread(file.fileno(), 56, self._offset)
        length = min(self._offset, 256)
        return os.pread(file.fileno(), length, self._offset - length)

    def _begin(self, file: BinaryIO, events: list[Event]) -> bool:
        """Tell the layout from the first bytes, and move to the first record that is wanted, if there are records."""
        head = file.read(BLOCK)
        start = len(BOM_UTF8) if head.startswith(BOM_UTF8) else 0
        if re.match(rb"\s*\{[ \t]*\r?\n", head[start:]):
            if not (found := re.search(_LIST, head) or re.search(_LIST, head := head + file.read(_HEAD_LIMIT))):
                events += self._parser.parse(head[start:] + file.read(RECORD_LIMIT), 1)
                return False
            events += self._parser.parse(head[start : found.start()] + b'"messages":[]}', 1)
            # A JSON string holds no raw newline, so a brace at a message's own indentation can only be its end.
            self._ending = b"\n" + found[1] + b"}"
            start = found.start(1)
        self._offset, self._line = start, 1 + head.count(b"\n", 0, start)
        if self._tail_bytes is not None and (tail := os.fstat(file.fileno()).st_size - self._tail_bytes) > start:
            file.seek(tail)
            self._offset = tail + next(_records(file, self._ending), (b"", 0))[1]
        return True

    def _advance(self, file: BinaryIO, limit_bytes: int, events: list[Event]) -> bool:
        """Parse about `limit_bytes` of records, and say whether more may be left."""
        file.seek(self._offset)
        stop = self._offset + limit_bytes
        if self._ending != b"\n":
            return self._advance_document(file, stop, events)
        for record, length in _records(file, b"\n"):
            events += self._parser.parse(record, self._line)
            self._offset += length
            self._line += 1
            if self._offset >= stop:
                return True
        # A last line with no newline is either half written, or whole in a file that an editor saved.
        file.seek(self._offset)
        rest = file.read(max(0, min(RECORD_LIMIT, os.fstat(file.fileno()).st_size - self._offset)))
        if b"\n" not in rest and rest.rstrip().endswith(b"}") and decode(_ANY_JSON, rest) is not None:
            events += self._parser.parse(rest, self._line)
            self._offset += len(rest)
        return False

    def _advance_document(self, file: BinaryIO, stop: int, events: list[Event]) -> bool:
        # The newest message is rewritten as it grows, so the position stays before it until another follows.
        length_before = lines_before = 0
        for text, length in _records(file, self._ending):
            self._offset += length_before
            self._line += lines_before
            if self._offset >= stop:
                return True
            brace = text.find(b"{")
            events += self._parser.parse(text[brace:], self._line + text.count(b"\n", 0, brace))
            length_before, lines_before = length, text.count(b"\n")
        return False


def _records(file: BinaryIO, ending: bytes) -> Iterator[tuple[bytes, int]]:
    """Each whole record from here on, with its ending, and its length in the file. One over the limit is empty."""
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
        if len(held) > RECORD_LIMIT:
            dropped += len(held) - len(ending)
            del held[: -len(ending)]
