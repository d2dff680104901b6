"""Which files of one repository have changed, without a look at what they hold."""

import os
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from ait.capture.repo.git import Git, names
from ait.text import one_line

_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")


class Commit(Struct, frozen=True):
    id: str
    time: float
    subject: str


class Status(Struct, frozen=True):
    base: str
    """What to compare with."""
    commits: list[Commit]
    """Those after `base`, oldest first."""
    origins: dict[str, list[str]]
    """For each path, those of `committed`, `staged`, `unstaged` and `untracked` that hold part of its change."""

    def is_untracked(self, path: str) -> bool:
        return self.origins[path] == ["untracked"]


def read(git: Git, since: float | None, only: Sequence[str] = ()) -> Status:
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
    return Status(base, commits, dict(origins))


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


def moved_here(git: Git, status: Status, paths: Sequence[str]) -> set[str]:
    """Those of the untracked `paths` that hold exactly what a deleted file held."""
    paths = [path for path in paths if path.isprintable() and path[0] != '"' and os.path.isfile(git.root / path)]
    if not paths:
        return set()
    gone = git.run_unfiltered("diff-index", "--raw", "--diff-filter=D", "--ignore-submodules=all", status.base, "--")
    held = {line.split()[2] for line in gone.splitlines()}
    listed = b"\n".join(map(os.fsencode, paths))
    hashes = git.run("hash-object", "--no-filters", "--stdin-paths", stdin=listed).split() if held else []
    return {path for path, content in zip(paths, hashes, strict=False) if content in held}


def _history(git: Git, since: float | None) -> tuple[str, list[Commit]]:
    base = git.run("rev-parse", "--quiet", "--verify", "HEAD").decode().strip()
    commits = []
    if base and since is not None:
        # Commit dates are whole seconds, and no agent commits in the second that it starts.
        layout = "--format=%x00%H%x00%ct%x00%P%x00%s"
        listed = git.run("rev-list", "--first-parent", f"--max-age={int(since) + 1}", layout, base)
        for line in listed.decode(errors="replace").split("\n"):
            if line.startswith("\0"):
                _, name, time, parents, subject = line.split("\0", 4)
                base = parents.partition(" ")[0]
                commits.append(Commit(name, float(time), one_line(subject)))
    return base or git.run("hash-object", "-t", "tree", "--stdin").decode().strip(), commits[::-1]
