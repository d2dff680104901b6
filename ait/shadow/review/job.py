"""The order for one review, as it passes from a shadow or a monitor to its worker."""

import time
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from ait import models
from ait.capture.agent import Agent
from ait.config import Settings
from ait.errors import AitError
from ait.models.choice import HOW_TO_CHOOSE
from ait.store import Mark, Review, ReviewKind, ReviewOutcome, Store, StoreError
from ait.text import one_line, plain

ASKED = "you asked"


class Job(Struct, frozen=True):
    """It holds keys, so it travels only through a pipe."""

    agent: Agent
    settings: Settings
    trigger: str
    skill: str | None = None
    """None lets the situation suggest one."""
    question: str = ""
    task: str | None = None
    kind: ReviewKind = ReviewKind.REVIEW
    automatic: bool = False
    choice: models.Choice | None = None
    no_model: str = ""
    """Why there is no choice."""
    secrets: frozenset[str] = frozenset()
    """Values to mask, for when the agent's environment can no longer be read."""
    mark: Mark = Mark()
    """Where the agent stood when the review fell due, so that even one that cannot be prepared says what it tried."""

    def with_model(self) -> "Job":
        """The default model is the agent's own account, which can be looked up only while the agent lives."""
        try:
            choice = models.resolve(self.settings, self.agent)
        except AitError as error:
            return replace(self, choice=None, no_model=str(error))
        return replace(self, choice=choice, no_model="" if choice else f"Models are turned off. {HOW_TO_CHOOSE}")

    def review(self, started: float) -> Review:
        """What is known of the review before it runs."""
        return Review(
            key=self.agent.key,
            kind=self.kind,
            trigger=self.trigger,
            skill=plain(self.skill or ""),
            persona=plain(self.settings.persona),
            question=plain(self.question).strip(),
            mark=self.mark,
            started=started,
        )

    def failed(self, store: Store, reason: str) -> Review:
        """Record that it could not begin."""
        review = replace(self.review(time.time()), outcome=ReviewOutcome.FAILED, error=one_line(reason, 1000))
        with suppress(StoreError):
            review = store.reviews.finish(self.agent, store.reviews.begin(self.agent, review))
        return review
