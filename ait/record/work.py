"""What an agent itself has changed, by its record."""

import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.capture.repo import own_changes
from ait.capture.repo.authorship import Authorship, Span
from ait.capture.repo.changes import Changes
from ait.facts.open_turn import MAX_FILES
from ait.facts.roles import is_scratch
from ait.facts.turns import Turn
from ait.record.advancing import advance
from ait.record.left import as_agent
from ait.store import Store


def agents_work(store: Store, agent: Agent) -> Changes:
    """The files that it changed, by edit or by command, committed or not. Other changed files are only named.

    It advances the record first. A resumed agent's work reaches back to the start of its conversation, and
    a `/clear` does not end it.
    """
    started = agent.process.started if agent.process else None
    if not agent.session:
        return _without_transcript(agent.cwd, started)
    turns = [turn for conversation in _conversations(store, agent) for turn in store.records.turns(conversation)]
    edited = (_place(agent.cwd, file.path) for turn in turns for file in turn.files)
    spans = [(start, end or math.inf) for turn in turns for start, end in turn.write_spans]
    author = Authorship(edited, spans + _spans_of(filter(_lacks_edits, turns)))
    # The record keeps no edits in temporary folders, where an agent may well make a worktree.
    at_any_time = Authorship(author.edited, spans + _spans_of(turns))

    def author_in(root: Path) -> Authorship:
        return at_any_time if is_scratch(str(root)) else author

    folders = dict.fromkeys(_place(agent.cwd, folder) for turn in turns for folder in turn.folders)
    since = min((turn.began for turn in turns if turn.began), default=started)
    return own_changes.collect(agent.cwd, author, since, folders, author_in)


def _conversations(store: Store, agent: Agent) -> Iterator[str]:
    """Those that it has left are read to their end too, since nothing may have watched their last turns."""
    current = advance(store, agent).conversation
    for record in store.records.conversations():
        if record.key == agent.key and record.conversation != current:
            yield advance(store, as_agent(record)).conversation
    yield current


def _spans_of(turns: Iterable[Turn]) -> list[Span]:
    return [(turn.began, turn.ended or math.inf) for turn in turns if turn.began]


def _lacks_edits(turn: Turn) -> bool:
    return len(turn.files) >= MAX_FILES or any("[masked " in file.path for file in turn.files)


def _without_transcript(cwd: str, started: float | None) -> Changes:
    """All that was written since it started may be its work."""
    if started is not None:
        return own_changes.collect(cwd, Authorship(spans=[(started, math.inf)]), started)
    changes = own_changes.collect(cwd, Authorship(), None)
    unknown = ["nothing tells which of the changed files are the agent's"] if changes.left_out else []
    return replace(changes, unread=(*changes.unread, *unknown))


def _place(cwd: str, path: str) -> str:
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(path)))
