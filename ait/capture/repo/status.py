"""Which files of one repository have changed, without a look at what they hold."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from ait.capture.repo.files import MAX_FILE_BYTES
from ait.capture.repo.git import Git, names
from ait.text import one_line

_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")


class Commit(Struct, frozen=True):
    id: str
    time: float
    subject: str


class RepoStatus(Struct, frozen=True):
    base: str
    """What to compare with."""
    commits: list[Commit]
    """Those after `base`, oldest first."""
    origins: dict[str, list[str]]
    """For each path, those of `committed`, `staged`, `unstaged` and `untracked` that hold part of its change."""

    def is_untracked(self, path: str) -> bool:
        return self.origins[path] == ["untracked"]


def read(git: Git, since: float | None, only: Sequence[str] = ()) -> RepoStatus:
    """What was committed after `since`, and what is not committed. With `only`, of those paths alone."""
    base, commits = _history(git, since)
    origins: dict[str, list[str]] = defaultdict(list)
    if commits:
        listing = ("--literal-pathspecs", "diff-tree", "-r", "-z", "--name-only", base, "HEAD", "--", *only)
        for path in names(git.run(*listing)):
            origins[path].append("committed")
    for entry in names(git.run_unfiltered("--literal-pathspecs", *_STATUS, "--", *only)):
        marks = zip(entry[:2], ("staged", "unstaged"), strict=True)
        origins[entry[3:]] += ["untracked"] if entry[0] == "?" else [name for mark, name in marks if mark != " "]
    return RepoStatus(base, commits, dict(origins))


def commits_by_path(git: Git, commits: Sequence[Commit]) -> dict[str, list[Commit]]:
    """A merge brings the work of others, so it counts only for the files that differ from all of its parents."""
    by_id = {commit.id: commit for commit in commits}
    listed = "".join(f"{name}\n" for name in by_id).encode()
    found: dict[str, list[Commit]] = defaultdict(list)
    if commits:
        current = commits[0]
        for name in names(git.run("diff-tree", "--stdin", "--root", "-r", "-c", "-z", "--name-only", stdin=listed)):
            if name in by_id:
                current = by_id[name]
            else:
                found[name].append(current)
    return found


def added(git: Git, status: RepoStatus) -> set[str]:
    """The files that git has come to know since the base."""
    listing = ("diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=A", status.base, "--")
    return set(names(git.run_unfiltered(*listing)))


def moved_here(git: Git, status: RepoStatus, paths: Sequence[str]) -> set[str]:
    """Those of the untracked `paths` that hold exactly what a deleted file held."""
    if not paths:
        return set()
    gone = git.run_unfiltered("diff-index", "--raw", "--diff-filter=D", "--ignore-submodules=all", status.base, "--")
    held = {line.split()[2].decode() for line in gone.splitlines()}
    return {path for path, content in hashes(git, paths if held else ()).items() if content in held}


def hashes(git: Git, paths: Sequence[str]) -> dict[str, str]:
    """The id that git gives to the content of each file that can be read and is not too large for a review."""
    paths = [path for path in paths if path.isprintable() and path[0] != '"' and _is_small_file(git.root / path)]
    listed = b"\n".join(map(os.fsencode, paths))
    found = git.run_unfiltered("hash-object", "--stdin-paths", stdin=listed).decode().split() if paths else []
    return dict(zip(paths, found, strict=False))


def _is_small_file(file: Path) -> bool:
    try:
        return file.is_file() and os.access(file, os.R_OK) and file.stat().st_size <= MAX_FILE_BYTES
    except OSError:
        return False


def listed_commits(git: Git, *selection: str, stdin: bytes = b"") -> Iterator[tuple[Commit, list[str]]]:
    """The commits that `git rev-list` selects, each with its parents."""
    listed = git.run("rev-list", "--format=%x00%H%x00%ct%x00%P%x00%s", *selection, stdin=stdin)
    for line in listed.decode(errors="replace").split("\n"):
        if line.startswith("\0"):
            _, name, time, parents, subject = line.split("\0", 4)
            yield Commit(name, float(time), one_line(subject)), parents.split()


def _history(git: Git, since: float | None) -> tuple[str, list[Commit]]:
    base = git.run("rev-parse", "--quiet", "--verify", "HEAD").decode().strip()
    commits = []
    if base and since is not None:
        # Commit dates are whole seconds, and no agent commits in the second that it starts.
        for commit, parents in listed_commits(git, "--first-parent", f"--max-age={int(since) + 1}", base):
            base = parents[0] if parents else ""
            commits.append(commit)
    return base or git.run("hash-object", "-t", "tree", "--stdin").decode().strip(), commits[::-1]
