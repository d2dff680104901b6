"""An agent's changes, as the plain values that its diff view shows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from ait.record.overlaps import Overlap

if TYPE_CHECKING:
    from ait.capture.repo.changes import Changes, FileChange


class FileDiff(Struct, frozen=True):
    path: str
    patch: str = ""
    """The hunks, each from its `@@` line."""
    note: str = ""
    """Such as `new, untracked`."""
    added: int = 0
    removed: int = 0
    shared_with: tuple[str, ...] = ()
    """The panes of other agents that have changed it too."""


class Diff(Struct, frozen=True):
    overview: str = ""
    files: tuple[FileDiff, ...] = ()
    commits: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    """Files that somebody else changed."""
    left_out: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    """Why part of the agent's work is missing."""


def diff_of(changes: "Changes") -> Diff:
    from ait.capture.repo.own_changes import NOT_ITS_WORK

    others = tuple(item.path for item in changes.left_out if item.reason == NOT_ITS_WORK)
    named = (str(item) for item in changes.left_out if item.reason != NOT_ITS_WORK)
    unread = set(changes.unread)
    left_out = tuple(item for item in named if item not in unread)
    files = tuple(map(_file_diff, sorted(changes.files, key=lambda file: file.path)))
    return Diff(changes.overview, files, changes.commits, others, left_out, changes.unread)


def with_overlaps(diff: Diff, overlaps: Sequence[Overlap]) -> Diff:
    panes = {overlap.path: overlap.panes for overlap in overlaps}
    return replace(diff, files=tuple(replace(file, shared_with=panes.get(file.path, ())) for file in diff.files))


def _file_diff(file: "FileChange") -> FileDiff:
    note = ", ".join(filter(None, [file.action, file.origin, "from before the agent began" if file.earlier else ""]))
    return FileDiff(file.path, file.patch, note, file.patch.count("\n+"), file.patch.count("\n-"))
