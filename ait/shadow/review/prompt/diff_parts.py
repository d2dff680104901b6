"""The changes that the turns under review have not told, dealt out over as many requests as they need."""

import hashlib
import re
from collections import defaultdict, deque
from collections.abc import Collection, Sequence, Set
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from ait.capture.repo.changes import Changes, FileChange
from ait.privacy.redaction import Redactor
from ait.shadow.review.evidence.steps import Step, StepKind
from ait.shadow.review.prompt import tokens

_GENERATED = r"(?:\.lock|-lock\.(?:json|yaml)|\bgo\.sum|\.min\.(?:js|css)|\.map|\.svg)\Z"
_SMALLEST_PIECE = 150
_LARGE = 12_000
_SHORTEST_TOLD_RUN = 4


class DiffPart(Struct, frozen=True):
    text: str = ""
    files: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    """Fingerprints of the changes that need not be sent again."""


class _Waiting(Struct):
    path: str
    heading: str
    patch: str
    fingerprint: str = ""
    begun: bool = False


class Dealer:
    """Hands out the changes in order: the latest work first, code before prose, small before large."""

    def __init__(self, changes: Changes, redactor: Redactor, seen: Collection[str]) -> None:
        self.generated = [file.path for file in changes.files if re.search(_GENERATED, file.path)]
        written = [file for file in changes.files if not re.search(_GENERATED, file.path)]
        self.unchanged = [file.path for file in written if _fingerprint(file) in seen]
        self.too_large: list[str] = []
        self.waiting: deque[_Waiting] = deque()
        self._told: list[_Waiting] = []
        self._in_git = [file.path for file in changes.files]
        self._fresh = [
            _Waiting(file.path, redactor.clean(f"FILE {file.heading}"), redactor.clean(file.patch), _fingerprint(file))
            for file in written
            if _fingerprint(file) not in seen
        ]

    @property
    def estimate(self) -> int:
        """Roughly how many tokens are waiting."""
        return sum(map(_estimate, self.waiting))

    def take_out(self, steps: Sequence[Step], chosen: Sequence[str], most: int) -> None:
        """Queue what the `chosen` forms of `steps` leave untold. No file of more than `most` tokens is begun."""
        told: dict[str, set[str]] = defaultdict(set)
        untold: dict[str, list[str]] = defaultdict(list)
        for step, form in zip(steps, chosen, strict=True):
            lines = form.split("\n")[1:]
            if step.kind is StepKind.RAN:  # A here-document is an edit too.
                told[""] |= {line.strip() for line in lines} & {line.strip() for line in step.text.split("\n")}
            elif step.kind is StepKind.EDITED and lines:
                told[step.text] |= {line[2:].strip() for line in lines}
            elif step.kind is StepKind.EDITED and any(step.shown) and not re.search(_GENERATED, step.text):
                untold[step.text].append(step.shown[0])
        files = [
            _Waiting(path, f"FILE {path} (its edits that are not shown in the rounds)", "\n@@\n".join(diffs))
            for path, diffs in untold.items()
            if not any(_same_file(path, other) for other in self._in_git)
        ]
        for file in self._fresh:
            known = told[""].union(*(lines for path, lines in told.items() if _same_file(path, file.path)))
            files.append(replace(file, patch=_without(file.patch, known)))
        self._told = [file for file in files if not file.patch]
        self.too_large = [file.path for file in files if _estimate(file) > most]
        latest = [step.text for step in steps if step.kind is StepKind.EDITED]

        def order(file: _Waiting) -> tuple[bool, ...]:
            earlier = not any(_same_file(path, file.path) for path in latest)
            return file.path.endswith((".md", ".txt")), len(file.patch) > _LARGE, earlier

        self.waiting = deque(sorted((file for file in files if file.patch and _estimate(file) <= most), key=order))

    def deal(self, room: int) -> DiffPart:
        pieces, paths, seen = [], [file.path for file in self._told], [file.fingerprint for file in self._told]
        self._told = []
        while self.waiting:
            file = self.waiting[0]
            heading = file.heading + (", continued" if file.begun else "")
            space = room - tokens.count(heading) - 12
            piece = tokens.head(file.patch, space)
            whole = len(piece) == len(file.patch)
            if space < 0 or (not whole and space < _SMALLEST_PIECE):
                break
            pieces.append(f"{heading}\n{piece}" + ("" if whole else "\n[… this file goes on]"))
            paths.append(file.path)
            if not whole:
                # A line cut in two keeps a mark in its first column, so that its rest cannot pose as a heading.
                rest = file.patch[len(piece) :]
                file.patch, file.begun = rest[1:] if rest.startswith("\n") else f"…{rest}", True
                break
            room -= tokens.count(pieces[-1]) + 1
            seen.append(self.waiting.popleft().fingerprint)
        return DiffPart("\n".join(pieces), tuple(paths), tuple(filter(None, seen)))


def _without(patch: str, told: Set[str]) -> str:
    """`patch` without the hunks that change only `told` lines, and with a note for a run of them in any other."""

    def is_told(line: str) -> bool:
        return line.startswith(("+", "-")) and (line[1:].strip() in told or not line[1:].strip())

    kept: list[str] = []
    for hunk in re.split(r"\n(?=@@)", patch):
        lines = hunk.split("\n")
        if not told or not all(is_told(line) for line in lines if line.startswith(("+", "-"))):
            for old, group in groupby(lines, is_told):
                run = list(group)
                shortened = old and told and len(run) >= _SHORTEST_TOLD_RUN
                kept += [f"[… {len(run)} changed lines that the rounds show]"] if shortened else run
    return "\n".join(kept)


def _same_file(one: str, other: str) -> bool:
    """One is named from the agent's folder, and the other from the repository's root."""
    return one == other or one.endswith(f"/{other.removeprefix('../')}") or other.endswith(f"/{one}")


def _estimate(file: _Waiting) -> int:
    return len(file.patch) // 3 + 30


def _fingerprint(file: FileChange) -> str:
    return hashlib.sha256(ascii((file.path, file.patch)).encode()).hexdigest()[:12]
