"""What changed in a repository: committed since the agent began, staged, unstaged and untracked."""

import os
from collections import defaultdict
from pathlib import Path

from msgspec import Struct

from ait.capture.repo import patches
from ait.capture.repo.files import MAX_FILE_BYTES, UnreadableError, read_text
from ait.capture.repo.git import Git, GitError, Repo, locate, names
from ait.capture.repo.patches import FileChange
from ait.text import counted, one_line, plain

__all__ = ["Changes", "FileChange", "LeftOut", "collect"]

MAX_FILES = 1000
MAX_TOTAL_BYTES = 16 << 20

_DIFF = ("diff-index", "--patch", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")
_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")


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
        lines += (f"\nFILE {file.heading}\n{file.patch}" for file in self.files)
        return plain("\n".join(lines))


def collect(cwd: str | Path, since: float | None = None) -> Changes:
    """The changes around `cwd`. If git fails, `left_out` says so, and nothing is raised."""
    if (repo := locate(cwd)) is None:
        return Changes()
    try:
        return _collect(repo, since)
    except GitError as error:
        return Changes(left_out=(LeftOut("all changes", str(error)),), repo=repo)


def _collect(repo: Repo, since: float | None) -> Changes:
    git = Git(repo.root)
    base, commits = _history(git, since)
    origins = _origins(git, base if commits else None)
    paths = sorted(origins, key=lambda path: origins[path] == ["untracked"])
    reasons = git.off_limits(paths[:MAX_FILES])
    wanted, earlier, total = [], set(), 0
    for path in paths[:MAX_FILES]:
        size, written = _size_and_time(repo.root / path)
        if size > MAX_FILE_BYTES or total + size > MAX_TOTAL_BYTES:
            reasons.setdefault(path, "over 1 MB" if size > MAX_FILE_BYTES else "past the limit of 16 MB in all")
        if path not in reasons:
            wanted.append(path)
            total += size
        if since and written < since and "committed" not in origins[path]:
            earlier.add(path)

    found = _tracked(git, base, {path: origins[path] for path in wanted if origins[path] != ["untracked"]})
    for path in wanted:
        if origins[path] == ["untracked"]:
            try:
                found.append((path, "new", _untracked(repo.root / path)))
            except UnreadableError as error:
                reasons[path] = error.reason
    reasons |= {path: "binary, or over 1 MB" for path, _, patch in found if patch is None}
    files = [
        FileChange(path, ", ".join(origins[path]), patch, action, path in earlier)
        for path, action, patch in found
        if patch is not None
    ]
    left_out = [LeftOut(path, reason) for path, reason in sorted(reasons.items())]
    if len(paths) > MAX_FILES:
        left_out.insert(0, LeftOut(counted(len(paths) - MAX_FILES, "more file"), f"past the limit of {MAX_FILES}"))
    return Changes(tuple(files), tuple(left_out), commits, repo)


def _history(git: Git, since: float | None) -> tuple[str, tuple[str, ...]]:
    """What to compare with, and the subjects of the commits made after it."""
    base = git.run("rev-parse", "--quiet", "--verify", "HEAD").decode().strip()
    subjects = []
    if base and since is not None:
        # Commit dates are whole seconds, and no agent commits in the second that it starts.
        listed = git.run("rev-list", "--first-parent", f"--max-age={int(since) + 1}", "--format=%x00%P%x00%s", base)
        for line in listed.decode(errors="replace").split("\n"):
            if line.startswith("\0"):
                _, parents, subject = line.split("\0", 2)
                base = parents.partition(" ")[0]
                subjects.append(one_line(subject))
    return base or git.run("hash-object", "-t", "tree", "--stdin").decode().strip(), tuple(reversed(subjects))


def _origins(git: Git, base: str | None) -> dict[str, list[str]]:
    origins: dict[str, list[str]] = defaultdict(list)
    for path in names(git.run("diff-tree", "-r", "-z", "--name-only", base, "HEAD", "--")) if base else ():
        origins[path].append("committed")
    for entry in names(git.run_unfiltered(*_STATUS)):
        marks = zip(entry[:2], ("staged", "unstaged"), strict=True)
        origins[entry[3:]] += ["untracked"] if entry[0] == "?" else [name for mark, name in marks if mark != " "]
    return origins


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
