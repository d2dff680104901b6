"""Decoding one entry of a transcript."""

import re
from datetime import datetime
from typing import TypeVar

import msgspec

T = TypeVar("T")

DECODE_ERRORS = (msgspec.DecodeError, UnicodeError, RecursionError)


class _Timed(msgspec.Struct, gc=False, rename="camel"):
    timestamp: str | None = None
    tool_calls: "list[_Timed] | None" = None


_TIMED = msgspec.json.Decoder(_Timed)


def decode(decoder: "msgspec.json.Decoder[T]", entry: bytes | str) -> T | None:
    """The entry, or None if it is damaged or of a shape that we do not know."""
    try:
        return decoder.decode(entry)
    except (msgspec.ValidationError, UnicodeError, RecursionError):
        return None
    except msgspec.DecodeError:
        if isinstance(entry, bytes) and (mended := whole_characters(entry)) != entry:
            return decode(decoder, mended)
        return None


def whole_characters(entry: bytes) -> bytes:
    """JavaScript that cuts long output through an emoji writes half a surrogate pair, which msgspec refuses."""
    return re.sub(rb"\\u[dD][89a-fA-F][0-9a-fA-F]{2}", rb"\\ufffd", entry)


def entry_time(entry: bytes) -> float | None:
    """When an entry was written. A message that is written again for each call has the time of the latest."""
    if (timed := decode(_TIMED, entry)) is None:
        return None
    if timed.tool_calls:
        return seconds(max(part.timestamp or "" for part in (timed, *timed.tool_calls)))
    return seconds(timed.timestamp)


def seconds(stamp: str | None) -> float | None:
    """An ISO 8601 time as seconds since the epoch."""
    try:
        return datetime.fromisoformat(stamp).timestamp() if stamp else None
    except (ValueError, OverflowError):
        return None


def first_value(head: bytes, key: str) -> str | None:
    """The first string under `key` in a piece of JSON, which need not be whole."""
    found = re.search(rb'(?<!\\)"%s"\s*:\s*"([^"\\]*)"' % key.encode(), head)
    return found[1].decode(errors="replace") if found else None


class LineFinder:
    """Finds the line of each thing inside an entry that spans many lines."""

    def __init__(self, entry: bytes, line: int) -> None:
        self._entry = entry if b"\n" in entry else b""
        self._offset = 0
        self._line = line

    def after(self, *marks: str) -> int:
        """Move on to each of these JSON strings in turn, and return the line. One that is absent is passed over."""
        for mark in marks:
            found = self._entry.find(b'"%s"' % mark.encode(), self._offset)
            if found >= 0:
                self._line += self._entry.count(b"\n", self._offset, found)
                self._offset = found + 1
        return self._line
