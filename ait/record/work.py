"""What an agent itself has changed, by its record."""

import math
import os

from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.capture.repo import own_changes
from ait.capture.repo.authorship import Authorship
from ait.capture.repo.changes import Changes
from ait.record.advancing import advance
from ait.store import Store


def agents_work(store: Store, agent: Agent) -> Changes:
    """The files that it changed, by edit or by command, committed or not. Other changed files are only named.

    It advances the record first. A resumed agent's work reaches back to the start of its conversation.
    """
    turns = store.records.turns(advance(store, agent).conversation) if agent.session else []
    started = agent.process.started if agent.process else None
    if not agent.session:
        return _without_transcript(agent.cwd, started)
    edited = (_place(agent.cwd, file.path) for turn in turns for file in turn.files)
    spans = [(start, end or math.inf) for turn in turns for start, end in turn.write_spans]
    folders = dict.fromkeys(_place(agent.cwd, folder) for turn in turns for folder in turn.folders)
    since = min((turn.began for turn in turns if turn.began), default=started)
    return own_changes.collect(agent.cwd, Authorship(edited, spans), since, folders)


def _without_transcript(cwd: str, started: float | None) -> Changes:
    """All that was written since it started may be its work."""
    if started is not None:
        return own_changes.collect(cwd, Authorship(spans=[(started, math.inf)]), started)
    changes = own_changes.collect(cwd, Authorship(), None)
    unknown = ["nothing tells which of the changed files are the agent's"] if changes.left_out else []
    return replace(changes, unread=(*changes.unread, *unknown))


def _place(cwd: str, path: str) -> str:
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(path)))
