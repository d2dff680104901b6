"""Files that git filled from a stash or a branch. Their times say that a command wrote them, but not whose they are."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ait.capture.repo import files, status
from ait.capture.repo.authorship import Authorship
from ait.capture.repo.git import Git

_MOST_SOURCES = 30
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")
_ONLY_THOSE_NAMED = ("--no-walk", "--ignore-missing", "--stdin")


def sort_out(git: Git, paths: Sequence[str], author: Authorship) -> tuple[set[str], set[str]]:
    """Those of `paths` that hold somebody else's work, and those of which it can no longer be told.

    The second kind went through a stash that the agent made when its commands may already have changed them.
    """
    content = status.hashes(git, paths)
    # What git has never stored it cannot have restored, and that settles most files at once.
    stored = [path for path, found in zip(content, _objects(git, [*content.values()]), strict=True) if found]
    others: set[str] = set()
    unknown: set[str] = set()
    for commit, time, is_stash in _sources(git) if stored else ():
        by_agent = author.was_running(time)
        if by_agent and not is_stash:
            continue
        later = [path for path in stored if _written(git, path) >= time]
        for tree in (commit, f"{commit}^3") if is_stash else (commit,):  # The third parent holds untracked files.
            held = _objects(git, [f"{tree}:{path}" for path in later])
            same = (path for path, blob in zip(later, held, strict=True) if blob == content[path])
            (unknown if by_agent and author.ran_before(time) else others).update(same)
    return others - unknown, unknown


def _sources(git: Git) -> Iterator[tuple[str, float, bool]]:
    """The latest stashes and tips of branches, each with its time and whether it is a stash."""
    tips = git.run("for-each-ref", "--sort=-committerdate", f"--count={_MOST_SOURCES}", "--format=%(objectname)")
    named = {*tips.decode().split(), *filter(None, _objects(git, _UNDER_WAY))}
    # A stash that was popped has no name any more, but lies among the loose objects until git next packs them.
    loose = _loose_commits(git)
    stashes = 0
    wanted = _lines([*named, *loose])
    for commit, parents in status.listed_commits(git, *_ONLY_THOSE_NAMED, stdin=wanted) if wanted else ():
        is_stash = len(parents) > 1 and re.match(r"(?:WIP on|On) [^:]+: ", commit.subject) is not None
        stashes += is_stash
        if is_stash and stashes <= _MOST_SOURCES:
            yield commit.id, loose.get(commit.id, commit.time), True
        elif commit.id in named:
            yield commit.id, commit.time, False


def _loose_commits(git: Git) -> dict[str, float]:
    """Each with the time of its file, which is finer than a commit's own."""
    folder = git.root / os.fsdecode(git.run("rev-parse", "--git-path", "objects")).removesuffix("\n")
    loose = {
        fan.name + file.name: file
        for fan in files.entries(folder)
        for file in (files.entries(fan) if len(fan.name) == 2 else ())
        if file.name.isalnum()
    }
    times = {}
    for line in git.run("cat-file", "--batch-check", stdin=_lines([*loose])).decode().splitlines():
        if " commit " in line:
            name = line.partition(" ")[0]
            with suppress(OSError):
                times[name] = loose[name].stat().st_mtime
    return times


def _objects(git: Git, names: Sequence[str]) -> list[str]:
    """The id of each, or nothing where there is no such object."""
    answers = git.run("cat-file", "--batch-check=%(objectname)", stdin=_lines(names)).split(b"\n") if names else []
    return ["" if b" " in answer else answer.decode() for answer in answers[: len(names)]]


def _lines(names: Sequence[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\n" for name in names)


def _written(git: Git, path: str) -> float:
    try:
        return os.lstat(git.root / path).st_mtime
    except OSError:
        return 0
