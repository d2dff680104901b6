"""Files that two live agents have both changed, in one checkout or in worktrees of one repository."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from functools import cache

from msgspec import Struct

from ait.capture.agent import Agent
from ait.capture.repo.git import GitError, Repo, locate
from ait.store import Overview, Store
from ait.store.agents import conversation_id
from ait.text import one_line

RECENT = 3600
"""Seconds for which a commit counts, where no merge is to come."""


class Overlap(Struct, frozen=True):
    path: str
    """From the top of the repository."""
    panes: tuple[str, ...]
    """Those of the other agents."""


class Touch(Struct, frozen=True):
    """One agent's change to a file that another has changed too."""

    agent: Agent
    recorded_as: str
    repo: Repo | None
    path: str


def shared_files(agents: Iterable[tuple[Agent, Overview]]) -> list[list[Touch]]:
    """For each file that several have ever changed, who did. It asks neither git nor the store."""
    by_name: defaultdict[str, list[tuple[Agent, str]]] = defaultdict(list)
    for agent, overview in agents:
        for file in overview.files:
            by_name[file.path.rpartition("/")[2]].append((agent, file.path))
    by_file: defaultdict[tuple[str, str], dict[str, Touch]] = defaultdict(dict)
    place = cache(_place)
    for agent, recorded in (each for namesakes in by_name.values() if len(namesakes) > 1 for each in namesakes):
        folder, name = os.path.split(os.path.join(agent.cwd, recorded))
        repo, inside = place(folder)
        touch = Touch(agent, recorded, repo, inside + name)
        by_file[str(repo.main) if repo else "", touch.path][agent.key] = touch
    return [list(touches.values()) for touches in by_file.values() if len(touches) > 1]


def overlaps(store: Store, shared: list[list[Touch]]) -> dict[str, tuple[Overlap, ...]]:
    """By agent's key, those of the shared files on which the work of more than one is still open."""
    judge = _Judge(store, [touch for touches in shared for touch in touches])
    found: defaultdict[str, list[Overlap]] = defaultdict(list)
    for touches in sorted(shared, key=lambda touches: touches[0].path):
        stages = [(touch, stage) for touch in touches if (stage := judge.stage(touch, touches)) is not _Stage.SETTLED]
        for touch, stage in stages:
            # In one checkout, old commits are simply the ground that both stand on, merged or not.
            others = tuple(
                other.agent.pane.id
                for other, theirs in stages
                if other is not touch and (other.repo != touch.repo or _Stage.UNMERGED not in (stage, theirs))
            )
            if others:
                found[touch.agent.key].append(Overlap(one_line(touch.path), others))
    return {key: tuple(listed) for key, listed in found.items()}


def _place(folder: str) -> tuple[Repo | None, str]:
    """The repository, and what goes before the name of a file in `folder`, which may have been deleted since."""
    folder = existing = os.path.realpath(folder)
    while not os.path.isdir(existing):
        existing = os.path.dirname(existing)
    repo = locate(existing)
    return repo, os.path.join(folder, "").removeprefix(os.path.join(repo.root, "") if repo else "")


class _Stage(Enum):
    FRESH = auto()
    """Not committed, or only just."""
    UNMERGED = auto()
    SETTLED = auto()
    """Merged, long committed, or undone."""


class _Look(Struct, frozen=True):
    uncommitted: frozenset[str]
    committed: dict[str, float]
    unmerged: frozenset[str] | None
    """None where no merge is to come."""


class _Judge:
    """Asks git about each checkout, and the store about each agent, only once."""

    def __init__(self, store: Store, touches: list[Touch]) -> None:
        self._edited: dict[tuple[str, str], float] = {}
        for key, agent in {touch.agent.key: touch.agent for touch in touches}.items():
            for turn in store.records.turns(conversation_id(agent)):
                self._edited |= {(key, file.path): turn.began or 0 for file in turn.files}
        self._touches = touches
        self._look = cache(self._look_at)

    def stage(self, touch: Touch, everyone: list[Touch]) -> _Stage:
        """Where git cannot tell, nothing shows that the work has been merged."""
        if touch.repo is None or (look := self._look(touch.repo)) is None:
            return _Stage.FRESH
        edited, committed = self._edited_at(touch), look.committed.get(touch.path, -1)
        # A commit since its turn began may have taken its work. What is left belongs to whoever edited last.
        taken = committed >= int(edited)
        last = max(self._edited_at(other) for other in everyone if other.repo == touch.repo)
        if touch.path in look.uncommitted and (not taken or edited == last):
            return _Stage.FRESH
        is_recent = taken and time.time() - committed < RECENT
        if look.unmerged is None:
            return _Stage.FRESH if is_recent else _Stage.SETTLED
        if touch.path not in look.unmerged:
            return _Stage.SETTLED
        return _Stage.FRESH if is_recent else _Stage.UNMERGED

    def _look_at(self, repo: Repo) -> _Look | None:
        from ait.capture.repo.merging import Checkout

        checkout, inside = Checkout(repo), [touch for touch in self._touches if touch.repo == repo]
        paths, since = sorted({touch.path for touch in inside}), min(map(self._edited_at, inside))
        try:
            unmerged = None if checkout.is_trunk or checkout.base is None else checkout.unmerged
            return _Look(checkout.uncommitted, checkout.committed_at(paths, since), unmerged)
        except GitError:
            return None

    def _edited_at(self, touch: Touch) -> float:
        """The start of its last turn that changed the file."""
        return self._edited.get((touch.agent.key, touch.recorded_as), 0)
