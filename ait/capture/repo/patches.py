"""One file's change as a unified diff, and how to get it out of git's output."""

import codecs
import os
import re
from collections.abc import Iterator

from msgspec import Struct

from ait.text import one_line


class FileChange(Struct, frozen=True):
    """The net change to one file, from before the agent's commits to the working tree."""

    path: str
    """Relative to the repository's root."""
    origin: str
    """Those of `committed`, `staged`, `unstaged` and `untracked` that hold part of it, joined by commas."""
    patch: str
    """The hunks, each from its `@@` line. Not masked."""
    action: str = ""
    """`new`, `deleted`, `renamed from <path>` or the like. Empty for a plain edit."""
    earlier: bool = False
    """It was last written before the agent began, so it is somebody else's work."""

    @property
    def added_lines(self) -> list[str]:
        return self._marked("+")

    @property
    def removed_lines(self) -> list[str]:
        return self._marked("-")

    @property
    def heading(self) -> str:
        size = f"+{len(self.added_lines)} -{len(self.removed_lines)}"
        notes = (self.action, self.origin, size, "from before the agent began" if self.earlier else "")
        return one_line(f"{self.path} ({', '.join(filter(None, notes))})")

    def _marked(self, sign: str) -> list[str]:
        return [line[1:] for line in self.patch.split("\n") if line.startswith(sign)]


def whole_file(text: str) -> str:
    """The patch that creates a file."""
    lines = text.removesuffix("\n").split("\n")
    return "\n+".join([f"@@ -0,0 +1,{len(lines)} @@", *lines]) if text else ""


def split(diff: bytes) -> Iterator[tuple[str, str, str | None]]:
    """Path, action and hunks of each file in git's output. A binary file's hunks are None."""
    # Not unidiff: 1.0.1 leaves git's quoting in names, cuts a binary's name at ` b/`, and takes nine times as long.
    for section in re.split(rb"^diff --git ", diff, flags=re.MULTILINE)[1:]:
        header, mark, hunks = section.partition(b"\n@@")
        both, *notes = header.split(b"\n")
        # Unless the file was renamed, the first line is the same name twice.
        path, action = _unquoted(both[: len(both) // 2]).removeprefix("a/"), ""
        for note in notes:
            if note.startswith(b"rename to "):
                path = _unquoted(note.removeprefix(b"rename to "))
            elif note.startswith(b"rename from "):
                action = "renamed from " + _unquoted(note.removeprefix(b"rename from "))
            elif note.startswith((b"new file", b"deleted file")):
                action = note.split()[0].decode()
            elif note.startswith(b"new mode"):
                action = note.decode()
        text = (mark + hunks).decode(errors="replace").replace("\r\n", "\n").strip("\n")
        yield path, action, None if any(note.startswith(b"Binary files") for note in notes) else text


def _unquoted(name: bytes) -> str:
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)
