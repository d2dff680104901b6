"""A monitor's view of the store: every agent's badge, what is unread, and the selected agent's advice."""

from collections.abc import Sequence

from ait.capture.agent import Agent, Session
from ait.store import Advice, Badge, ReviewClaim, Store
from ait.store.agents import conversation_id


class StoreView:
    def __init__(self, store: Store) -> None:
        self.badges: dict[str, Badge] = {}
        self.unread: dict[str, str] = {}
        """By agent's key, the ending that the user has not read."""
        self.advice: tuple[str, Advice] = ("", Advice())
        """An agent's key, and the advice on it."""
        self.due: set[str] = set()
        """The keys of the agents that some process is about to review."""
        self.dollars = 0.0
        self.known_at_start: int | None = None
        """The newest concern that was there before this monitor, and so is no news."""
        self._store = store
        self._keys: list[tuple[str, Session | None]] = []

    def refresh(self, agents: Sequence[Agent], selected: Agent | None) -> bool:
        """Read what may have changed, and say whether anything did."""
        before = (self.due, self.badges, self.unread, self.advice, self.dollars)
        written, keys = self._store.changed(), [(agent.key, agent.session) for agent in agents]
        if written or keys != self._keys:
            # In this order, an ending is never known before the concerns that came with it.
            conversations = {agent.key: conversation_id(agent) for agent in agents}
            unread = self._store.attention.unread(conversations.values())
            due = self._store.claims.keys(ReviewClaim.DUE)
            badges = self._store.badges(agent.key for agent in agents)
            if self.known_at_start is None:
                self.known_at_start = max((badge.newest for badge in badges.values()), default=0)
            self.badges, self.due, self._keys = badges, due, keys
            self.unread = {key: ending for key, each in conversations.items() if (ending := unread.get(each))}
            self.dollars = self._store.spending.spend().dollars
        if selected and (written or selected.key != self.advice[0]):
            self.advice = (selected.key, self._store.advice(selected.key, selected.session_id, latest=1))
        return before != (self.due, self.badges, self.unread, self.advice, self.dollars)
