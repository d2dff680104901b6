"""What an agent itself has changed, by its record."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ait.capture.agent import Agent, Session
from ait.capture.repo import own_changes
from ait.capture.repo.authorship import Authorship, Evidence, SavedFile, Span
from ait.capture.repo.changes import Changes
from ait.facts.open_turn import MAX_FILES
from ait.facts.roles import is_scratch
from ait.facts.turns import Turn
from ait.record import writers
from ait.record.advancing import advance
from ait.record.left import as_agent
from ait.store import Store


def agents_work(store: Store, agent: Agent, *, with_doubtful: bool = False) -> Changes:
    """The files that it changed, by edit or by command, committed or not. Other changed files are only named.

    It advances the record first. A resumed agent's work reaches back to the start of its conversation, and
    a `/clear` does not end it. `with_doubtful` adds the files that the user may have saved while it worked, and is
    never for a model.
    """
    started = agent.process.started if agent.process else None
    if not agent.session:
        return _without_transcript(agent, started, with_doubtful)
    conversations = dict(_conversations(store, agent))
    turns = [turn for conversation in conversations for turn in store.records.turns(conversation)]
    weigh = partial(writers.weigh, list(filter(None, conversations.values())), agent.cwd)
    edited = (_place(agent.cwd, path) for path in {file.path for turn in turns for file in turn.files})
    spans = [(start, end or math.inf) for turn in turns for start, end in turn.write_spans]
    author = Authorship(edited, spans + _spans_of(filter(_lacks_edits, turns)), weigh)
    # The record keeps no edits in temporary folders, where an agent may well make a worktree.
    at_any_time = Authorship(author.edited, spans + _spans_of(turns), weigh)

    def author_in(root: Path) -> Authorship:
        return at_any_time if is_scratch(str(root)) else author

    named = dict.fromkeys(folder for turn in turns for folder in turn.folders)
    folders = dict.fromkeys(_place(agent.cwd, folder) for folder in named)
    since = min((turn.began for turn in turns if turn.began), default=started)
    return own_changes.collect(agent.cwd, author, since, folders, author_in, with_doubtful=with_doubtful)


def _conversations(store: Store, agent: Agent) -> Iterator[tuple[str, Session | None]]:
    """Those that it has left are read to their end too, since nothing may have watched their last turns."""
    current = advance(store, agent).conversation
    for record in store.records.conversations():
        if record.key == agent.key and record.conversation != current:
            left = as_agent(record)
            yield advance(store, left).conversation, left.session
    yield current, agent.session


def _spans_of(turns: Iterable[Turn]) -> list[Span]:
    return [(turn.began, turn.ended or math.inf) for turn in turns if turn.began]


def _lacks_edits(turn: Turn) -> bool:
    return len(turn.files) >= MAX_FILES or any("[masked " in file.path for file in turn.files)


def _without_transcript(agent: Agent, started: float | None, with_doubtful: bool) -> Changes:
    """All that was written since it started may be its work, and only its screen can show that it is."""

    def weigh(saved: Sequence[SavedFile], _since: float) -> list[Evidence]:
        told = writers.announced(agent.screen)
        return [Evidence.SHOWN if writers.is_among(file.path, told) else Evidence.LIKELY for file in saved]

    if started is not None:
        author = Authorship((), [(started, math.inf)], weigh, trusts_git=True)
        return own_changes.collect(agent.cwd, author, started, with_doubtful=with_doubtful)
    changes = own_changes.collect(agent.cwd, Authorship(), None)
    unknown = ["nothing tells which of the changed files are the agent's"] if changes.left_out else []
    return replace(changes, unread=(*changes.unread, *unknown))


def _place(cwd: str, path: str) -> str:
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(path)))
