"""Carries each agent's spell in a state over a break in the link, so that no alert is lost or given twice.

The process at the other end is new after a break. It can only guess when a state began, and saw nobody finish.
"""

import time
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from ait.capture.agent import State
from ait.monitor.rows import Row


class _Spell(Struct):
    told: float
    """When it began, as the host says."""
    state: State
    since: float
    unseen: bool


class Spells:
    def __init__(self) -> None:
        self._spells: dict[str, _Spell] = {}

    def resume(self, before: Iterable[Row], now: Iterable[Row]) -> None:
        """Take the last rows of one connection and the first of the next."""
        known, self._spells = {row.agent.key: row for row in before}, {}
        for row in now:
            agent, old = row.agent, known.get(row.agent.key)
            if old and _progress(old) == _progress(row):
                since, unseen = old.agent.since, old.agent.unseen
            else:
                since = max(min(agent.since, time.time()), old.agent.since + 0.001 if old else 0)
                has_worked = bool(old and old.agent.verdict.state in (State.WORKING, State.WAITING))
                unseen = agent.verdict.state is State.IDLE and (has_worked or row.unread)
            self._spells[agent.key] = _Spell(agent.since, agent.verdict.state, since, unseen)

    def carried(self, row: Row) -> Row:
        agent = row.agent
        spell = self._spells.get(agent.key)
        if spell is None:
            return row
        # A guess of when it began can be corrected backwards, which is no new spell.
        if agent.verdict.state is not spell.state or agent.since > spell.told:
            del self._spells[agent.key]
            return row
        spell.unseen &= not agent.pane.in_sight
        return replace(row, agent=replace(agent, since=spell.since, unseen=spell.unseen))

    def mark_seen(self, key: str) -> None:
        if spell := self._spells.get(key):
            spell.unseen = False


def _progress(row: Row) -> object:
    """Two dialogs can ask the same, but not after the same number of calls."""
    verdict, overview = row.agent.verdict, row.overview
    asks = verdict.detail if verdict.state is State.WAITING else ""
    return verdict.state, asks, verdict.state is not State.WORKING and (overview.prompts, overview.tool_calls)
