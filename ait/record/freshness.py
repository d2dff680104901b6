"""Whether a record has anything left to take in."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from ait.capture.agent import Agent, State
from ait.capture.transcript import file_stream, reading
from ait.store import Reach, Record
from ait.store.agents import conversation_id, has_left

VERSION = 2
"""Raise it when the facts or the checks change, so that conversations under way are read again by the new ones."""


def is_current(record: Record, agent: Agent) -> bool:
    """Whether `advance` would find nothing to do. It costs a few `stat` calls and does not touch the store."""
    if agent.session is None:
        return True
    reach = record.reach
    return (
        (record.conversation, reach.version) == (conversation_id(agent), VERSION)
        and reach.stamp == reading.stamp(agent.session)
        and suits_state(record, agent)
    )


def suits_state(record: Record, agent: Agent) -> bool:
    """Whether nothing falls due by the agent's state, as when it has come to rest."""
    reach = record.reach
    return (reach.at_rest or not is_at_rest(agent)) and not git_is_due(agent, reach, record.overview.tool_calls)


def is_at_rest(agent: Agent) -> bool:
    return agent.verdict.state not in (State.WORKING, State.WAITING)


def git_is_due(agent: Agent, reach: Reach, tool_calls: int) -> bool:
    """At the first look, whenever the agent pauses after more tool calls, and when a file with a concern changes."""
    if has_left(agent):
        return False  # What its folder holds by now may be anybody's work.
    pauses = agent.verdict.state is not State.WORKING or not reach.calls_at_git
    return (tool_calls != reach.calls_at_git and pauses) or reach.watched != stamps(reach.watched)


def stamps(files: Iterable[str]) -> dict[str, str]:
    return {name: str(file_stream.file_stamp(_path(name))) for name in files}


@lru_cache(maxsize=1024)
def _path(name: str) -> Path:
    """Cached, since building a path costs more than asking for its stamp."""
    return Path(name)
