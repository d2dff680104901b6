"""What changed in a repository: committed since the agent began, staged, unstaged and untracked."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from ait.capture.repo import patches, status
from ait.capture.repo.authorship import package_folders
from ait.capture.repo.files import LOCK_FILE, MAX_FILE_BYTES, UnreadableError, is_binary, is_private, read_text
from ait.capture.repo.git import FILTERED, Git, GitError, Repo, locate
from ait.capture.repo.patches import FileChange
from ait.capture.repo.status import RepoStatus
from ait.text import counted, one_line, plain

__all__ = ["ChangeReader", "Changes", "FileChange", "LeftOut", "collect"]

MAX_FILES = 1000
MAX_TOTAL_BYTES = 16 << 20

_DIFF = ("diff-index", "--patch", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")


class LeftOut(Struct, frozen=True):
    path: str
    reason: str

    def __str__(self) -> str:
        return one_line(f"{self.path} ({self.reason})")


class Changes(Struct, frozen=True):
    files: tuple[FileChange, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    commits: tuple[str, ...] = ()
    """Subjects of the commits since the agent began, oldest first."""
    repo: Repo | None = None
    unread: tuple[str, ...] = ()
    """Why part of the work could not be read. Private, ignored and binary files are only in `left_out`."""
    not_its_own: frozenset[str] = frozenset()
    """Every file that somebody else changed, or may have. `left_out` names only the first of them."""

    @property
    def overview(self) -> str:
        if self.repo is None:
            return "Not in a git repository."
        under_way = f", with a {self.repo.operation} under way" if self.repo.operation else ""
        amount = counted(len(self.files), "changed file") if self.files or self.left_out else "no changes"
        return f"On {self.repo.branch or 'HEAD'}{under_way}: {amount}."

    def render(self) -> str:
        """Everything as text that is safe for a terminal. Secrets are not masked."""
        lines = [self.overview, *(f"Commit: {subject}" for subject in self.commits)]
        lines += (f"Changed: {file.heading}" for file in self.files)
        lines += (f"Left out: {item}" for item in self.left_out)
        lines += (f"Not read: {reason}" for reason in self.unread)
        lines += (f"\nFILE {file.heading}\n{file.patch}" for file in self.files)
        return plain("\n".join(lines))


def collect(cwd: str | Path, since: float | None = None) -> Changes:
    """Everybody's changes around `cwd`. If git fails, the result says so, and nothing is raised."""
    if (repo := locate(cwd)) is None:
        return Changes()
    reader, git = ChangeReader(repo.root), Git(repo.root)
    try:
        found = status.read(git, since)
        packages = package_folders(repo.root, filter(found.is_untracked, found.origins))
        reader.read(
            git, found, sorted(found.origins.keys() - packages, key=lambda p: (found.is_untracked(p), p)), since
        )
        reader.name_packages(repo.root, packages.values())
        reader.commits += (commit.subject for commit in found.commits)
    except GitError as error:
        reader.fail(repo.root, error)
    return reader.changes(repo)


class ChangeReader:
    """Gathers the changes of one or more repositories within one set of limits. Paths become relative to `root`."""

    def __init__(self, root: Path) -> None:
        self.files: list[FileChange] = []
        self.left_out: list[LeftOut] = []
        self.commits: list[str] = []
        self.unread: list[str] = []
        self._root = root
        self._files_left, self._bytes_left = MAX_FILES, MAX_TOTAL_BYTES

    def changes(self, repo: Repo | None) -> Changes:
        return Changes(tuple(self.files), tuple(self.left_out), tuple(self.commits), repo, tuple(self.unread))

    def read(self, git: Git, found: RepoStatus, paths: Sequence[str], since: float | None = None) -> None:
        """`paths` come in the order of their claim to the room that is left."""
        paths = self._admit(paths)
        reasons = git.off_limits(paths)
        wanted = [path for path in paths if path not in reasons and self._has_room(git.root / path)]
        changed = _tracked(git, found.base, {p: found.origins[p] for p in wanted if not found.is_untracked(p)})
        for path, action, patch in changed:
            source = action.removeprefix("renamed from ")
            if patch is None:
                self.leave_out(git.root / path, "binary, or over 1 MB")
            else:
                origins = found.origins[path]
                earlier = since and _size_and_time(git.root / path)[1] < since and "committed" not in origins
                action = action if source == action else f"renamed from {self.name(git.root / source)}"
                self.files.append(
                    FileChange(self.name(git.root / path), ", ".join(origins), patch, action, bool(earlier))
                )
        for path in filter(found.is_untracked, wanted):
            self._add_whole(git.root / path, "untracked", "new", since)
        for path, reason in sorted(reasons.items()):
            # Unlike an ignored file, it is part of the project, and may be all of the work, as a notebook is.
            missed = reason == FILTERED and not is_binary(git.root / path)
            (self.miss if missed else self.left_out.append)(LeftOut(self.name(git.root / path), reason))

    def read_whole(self, files: Sequence[str]) -> None:
        """For files in no repository, of which there is no earlier state."""
        for file in map(Path, self._admit(files)):
            if is_private(file):
                self.leave_out(file, "private")
            elif self._has_room(file):
                self._add_whole(file, "not in git", "as it stands now")

    def name_packages(self, root: Path, folders: Iterable[str]) -> None:
        for folder, count in Counter(folders).items():
            self.leave_out(root / folder, f"{counted(count, 'file')} of packages or a cache")

    def fail(self, root: Path, error: GitError) -> None:
        what = "all changes" if root == self._root else f"all changes in {self.name(root)}"
        self.miss(LeftOut(what, str(error)))

    def name(self, file: Path) -> str:
        return os.path.relpath(file, self._root)

    def _admit(self, paths: Sequence[str]) -> Sequence[str]:
        admitted = paths[: self._files_left]
        self._files_left -= len(admitted)
        if over := len(paths) - len(admitted):
            self.miss(LeftOut(counted(over, "more file"), f"past the limit of {MAX_FILES}"))
        return admitted

    def _has_room(self, file: Path) -> bool:
        size, _ = _size_and_time(file)
        if size <= min(MAX_FILE_BYTES, self._bytes_left):
            self._bytes_left -= size
            return True
        left = LeftOut(self.name(file), "over 1 MB" if size > MAX_FILE_BYTES else "past the limit of 16 MB in all")
        if re.search(LOCK_FILE, file.name) or is_binary(file):  # No review would have read it anyway.
            self.left_out.append(left)
        else:
            self.miss(left)
        return False

    def _add_whole(self, file: Path, origin: str, action: str, since: float | None = None) -> None:
        try:
            earlier = bool(since and _size_and_time(file)[1] < since)
            self.files.append(FileChange(self.name(file), origin, _untracked(file), action, earlier))
        except UnreadableError as error:
            if isinstance(error.__cause__, OSError):
                self.miss(LeftOut(self.name(file), error.reason))
            else:
                self.leave_out(file, error.reason)

    def leave_out(self, file: Path, reason: str) -> None:
        self.left_out.append(LeftOut(self.name(file), reason))

    def miss(self, left: LeftOut) -> None:
        self.left_out.append(left)
        self.unread.append(str(left))


def _tracked(git: Git, base: str, origins: dict[str, list[str]]) -> list[tuple[str, str, str | None]]:
    # Plumbing, because `git diff` locks and rewrites the index whatever GIT_OPTIONAL_LOCKS says.
    def diff(paths: list[str], *options: str) -> list[tuple[str, str, str | None]]:
        output = git.run_unfiltered("--literal-pathspecs", *_DIFF, *options, base, "--", *paths) if paths else b""
        # A name also matches all below it, as when a folder has replaced a file.
        return [change for change in patches.split(output) if change[0] in origins]

    found = diff(list(origins))
    shown = {path for path, _, _ in found} | {action.removeprefix("renamed from ") for _, action, _ in found}
    # What is staged but undone in the working tree would still be committed.
    return found + diff([path for path in origins if "staged" in origins[path] and path not in shown], "--cached")


def _untracked(path: Path) -> str:
    if path.is_symlink():
        raise UnreadableError(path, "a link")
    return patches.whole_file(read_text(path))


def _size_and_time(path: Path) -> tuple[int, float]:
    try:
        status = os.lstat(path)
    except OSError:
        return 0, float("inf")
    return status.st_size, status.st_ctime  # Unlike mtime, moving or copying a file renews it.
