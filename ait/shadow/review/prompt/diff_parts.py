"""Dealing a diff out over as many requests as it needs."""

import hashlib
import re
from collections import deque
from collections.abc import Collection

from msgspec import Struct

from ait.capture.repo.changes import Changes, FileChange
from ait.privacy.redaction import Redactor
from ait.shadow.review.prompt import tokens

_GENERATED = r"(?:\.lock|-lock\.(?:json|yaml)|\bgo\.sum|\.min\.(?:js|css)|\.map|\.svg)\Z"
_SMALLEST_PIECE = 150
_LARGE = 12_000
_ENDLESS = 100_000


class DiffPart(Struct, frozen=True):
    text: str = ""
    files: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    """Fingerprints of the changes that need not be sent again."""


class Dealer:
    """Hands out the changes in order: the agent's own work first, code before prose, small before large."""

    def __init__(self, changes: Changes, redactor: Redactor, seen: Collection[str]) -> None:
        self._redactor = redactor
        self.generated = [file for file in changes.files if re.search(_GENERATED, file.path)]
        written = [file for file in changes.files if not re.search(_GENERATED, file.path)]
        self.unchanged = [file for file in written if _fingerprint(file) in seen]
        fresh = (file for file in written if _fingerprint(file) not in seen)
        self.waiting = deque(
            sorted(
                fresh, key=lambda file: (file.earlier, file.path.endswith((".md", ".txt")), len(file.patch) > _LARGE)
            )
        )
        self._rest: str | None = None
        """What is left of the first waiting file, once it has been begun."""

    @property
    def estimate(self) -> int:
        """Roughly how many tokens are waiting."""
        return sum(len(file.patch) // 3 + 30 for file in self.waiting)

    def deal(self, room: int) -> DiffPart:
        pieces, paths, seen = [], [], []
        while self.waiting:
            file = self.waiting[0]
            heading = self._redactor.clean(f"FILE {file.heading}") + ("" if self._rest is None else ", continued")
            patch = self._redactor.clean(file.patch) if self._rest is None else self._rest
            space = room - tokens.count(heading) - 12
            piece = tokens.head(patch, space)
            whole = len(piece) == len(patch)
            if space < 0 or (not whole and space < _SMALLEST_PIECE):
                break
            pieces.append(f"{heading}\n{piece}" + ("" if whole else "\n[… this file goes on]"))
            paths.append(file.path)
            if not whole:
                # A line cut in two keeps a mark in its first column, so that its rest cannot pose as a heading.
                rest = patch[len(piece) :]
                self._rest = rest[1:] if rest.startswith("\n") else f"…{rest}"
                if len(file.patch) > _ENDLESS:  # Or every later review would begin it again, and never finish.
                    seen.append(_fingerprint(file))
                break
            room -= tokens.count(pieces[-1]) + 1
            seen.append(_fingerprint(self.waiting.popleft()))
            self._rest = None
        return DiffPart("\n".join(pieces), tuple(paths), tuple(seen))


def _fingerprint(file: FileChange) -> str:
    return hashlib.sha256(ascii((file.path, file.patch)).encode()).hexdigest()[:12]
