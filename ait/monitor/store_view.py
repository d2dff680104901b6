"""A monitor's view of the store: every agent's badge, and the selected agent's advice."""

from collections.abc import Sequence

from ait.capture.agent import Agent
from ait.store import Advice, Badge, Store


class StoreView:
    def __init__(self, store: Store) -> None:
        self.badges: dict[str, Badge] = {}
        self.advice: tuple[str, Advice] = ("", Advice())
        """An agent's key, and the advice on it."""
        self.dollars = 0.0
        self.known_at_start: int | None = None
        """The newest concern that was there before this monitor, and so is no news."""
        self._store = store
        self._keys: list[str] = []

    def refresh(self, agents: Sequence[Agent], selected: Agent | None) -> bool:
        """Read what may have changed, and say whether anything did."""
        before = (self.badges, self.advice, self.dollars)
        written, keys = self._store.changed(), [agent.key for agent in agents]
        if written or keys != self._keys:
            badges = self._store.badges(keys)
            if self.known_at_start is None:
                self.known_at_start = max((badge.newest for badge in badges.values()), default=0)
            self.badges, self._keys = badges, keys
            self.dollars = self._store.spending.spend().dollars
        if selected and (written or selected.key != self.advice[0]):
            self.advice = (selected.key, self._store.advice(selected.key, selected.session_id, latest=1))
        return before != (self.badges, self.advice, self.dollars)
