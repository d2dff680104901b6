"""Runs the model-free checks on a live agent, and keeps their findings in the store."""

from ait.capture.agent import Agent, State
from ait.capture.repo import changes
from ait.checks import Checker
from ait.concerns import Concern
from ait.record.following import Follower
from ait.store import Mark, Store


def standing(checker: Checker, agent: Agent, changed: changes.Changes | None) -> list[Concern]:
    if changed:
        checker.see_changes(changed)
    return checker.concerns(turn_over=agent.verdict.state not in (State.WORKING, State.WAITING))


class Findings:
    """Small enough for a monitor to hold one for every agent."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.follower = Follower(self._begin)
        self._stored_at: Mark | None = None
        self._calls_at_diff = 0
        self.problems: list[str] = []
        """One message for each check that broke."""

    def update(self, agent: Agent, piece: int | None = None) -> bool:
        """Read what is new, or only `piece` bytes of it. Returns whether the stored findings changed."""
        checker = self.follower.follow(agent, piece)
        mark = self.follower.mark
        # With no transcript, or only a part of it, we do not know enough to withdraw what was found.
        if agent.session is None or self.follower.behind or mark == self._stored_at:
            return False
        changed, calls = None, checker.facts.progress.tool_calls
        # Git is asked at the first look, and then whenever the agent pauses after more tool calls.
        if calls != self._calls_at_diff and (mark.state is not State.WORKING or not self._stored_at):
            changed = changes.collect(agent.cwd, agent.process.started if agent.process else None)
            self._calls_at_diff = calls
        found = standing(checker, agent, changed)
        self.problems = checker.problems
        wrote = self._store.sync_findings(agent, found)
        self._stored_at = mark
        return wrote

    def _begin(self, agent: Agent) -> Checker:
        self._stored_at, self._calls_at_diff = None, 0
        return Checker.at(agent.cwd)
