"""The bytes of a transcript, which may be compressed, or may continue other files."""

import io
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, BinaryIO

from ait.errors import AitError

UNPACKED_LIMIT = 2 << 30

_ZSTANDARD = b"\x28\xb5\x2f\xfd"

Stamp = tuple[int, int, int] | None
Part = tuple[Path, int | None]
"""A file, and how many of its bytes count if not all."""


class Unwritten(Exception):
    """A file's first line is not there yet, so nothing about it may be remembered."""


def file_stamp(path: Path) -> Stamp:
    """A value that changes whenever the file does. None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def open_bytes(path: Path, earlier: Sequence[Part] = (), buffer_size: int = 1 << 15) -> BinaryIO:
    """`earlier` and then `path`, unpacked, as one file."""
    if not earlier:
        file = open(path, "rb", buffering=buffer_size)  # noqa: SIM115
        if os.pread(file.fileno(), 4, 0) != _ZSTANDARD:
            return file
        file.close()
    return io.BufferedReader(_Joined([*earlier, (path, None)]), buffer_size)


def first_line(path: Path, limit: int) -> bytes:
    """It unpacks no more than that. A file that is missing or damaged has none."""
    try:
        with path.open("rb") as file:
            if os.pread(file.fileno(), 4, 0) != _ZSTANDARD:
                return file.readline(limit)
            import zstandard

            try:
                return io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file)).readline(limit)
            except zstandard.ZstdError:
                return b""
    except OSError:
        return b""


class _Joined(io.RawIOBase):
    def __init__(self, parts: Sequence[Part]) -> None:
        self._at = 0
        self._parts: list[tuple[int, int]] = []
        """The descriptor and the length of each."""
        for path, limit in parts:
            with path.open("rb", buffering=0) as file:
                source = _unpacked(path, file_stamp(path)) if file.read(4) == _ZSTANDARD else file
                size = os.fstat(source.fileno()).st_size
                self._parts.append((os.dup(source.fileno()), size if limit is None else min(size, limit)))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = offset + (0, self._at, sum(length for _, length in self._parts))[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        inside = self._at
        for descriptor, length in self._parts:
            if inside < length:
                data = os.pread(descriptor, min(len(buffer), length - inside), inside)
                buffer[: len(data)] = data
                self._at += len(data)
                return len(data)
            inside -= length
        return 0

    def close(self) -> None:
        while self._parts:
            os.close(self._parts.pop()[0])
        super().close()


@lru_cache(maxsize=32)
def _unpacked(path: Path, _unchanged_since: Stamp) -> IO[bytes]:
    """A private copy with no name, since a compressed file cannot be entered in the middle."""
    import tempfile
    import weakref

    import zstandard

    descriptor, name = tempfile.mkstemp()
    os.unlink(name)
    copy = open(descriptor, "r+b", closefd=False)  # noqa: SIM115
    weakref.finalize(copy, os.close, descriptor)
    with path.open("rb") as file:
        unpacker = zstandard.ZstdDecompressor().decompressobj()
        try:
            # In small steps, since a few bytes can stand for a whole block.
            while packed := (unpacker.unused_data if unpacker.eof else b"") or file.read(1024):
                if unpacker.eof:
                    unpacker = zstandard.ZstdDecompressor().decompressobj()
                copy.write(unpacker.decompress(packed))
                if copy.tell() > UNPACKED_LIMIT:
                    raise AitError(f"{path} unpacks to more than {UNPACKED_LIMIT >> 30} GB.")
            copy.flush()
        except (zstandard.ZstdError, OSError) as error:
            raise AitError(f"Cannot unpack {path}: {error}.") from error
    if not unpacker.eof:
        raise AitError(f"Cannot unpack {path}: it is cut short.")
    return copy
