"""When a shadow or a monitor reviews by itself, and when it holds back."""

import time

from msgspec import Struct
from msgspec.structs import replace

from ait.capture.agent import Agent, State
from ait.config import Settings
from ait.shadow import skills
from ait.store import Mark, Review, ReviewOutcome, Store
from ait.text import counted

FIRST_BACK_OFF = 30.0
LONGEST_BACK_OFF = 900.0


class Trigger(Struct, frozen=True):
    reason: str
    skill: str | None = None
    """None lets the situation suggest one."""


class Triggers:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._reviewed = self._tried = Mark()
        self._failures = self._latest_id = 0
        self.not_before = 0.0
        """After a failure, no automatic review starts until this time."""

    def due(self, now: Mark) -> Trigger | None:
        """Each trigger needs news since the last try, so that a failing model is never asked in a loop."""
        reviewed, tried = _baseline(self._reviewed, now), _baseline(self._tried, now)
        if now.plan and now.state is State.WAITING and (now.line != tried.line or not tried.plan):
            return Trigger("a plan awaits approval", skills.PLAN)
        # A review made while that turn was still under way has not seen how it ended.
        if now.code_line and (now.code_line > tried.line or now.code_turn > tried.ended):
            return Trigger("a turn changed code", skills.REVIEW)
        # At a dialog the suggestion would be help with the answer, but it is the work that is due.
        skill = skills.REVIEW if now.state is State.WAITING else None
        turn_count, every = now.ended - reviewed.ended, self._settings.review_every
        if every and turn_count >= every and now.ended > tried.ended:
            return Trigger(f"{counted(turn_count, 'turn')} ended", skill)
        calls, many = now.calls - (tried.calls if now.ended == tried.ended else 0), self._settings.long_turn_calls
        if many and calls >= many:
            return Trigger(f"{counted(calls, 'tool call')} in one turn", skill)
        return None

    def due_in(self, store: Store, agent: Agent, now: Mark) -> Trigger | None:
        """As `due`, but what another process has reviewed, or is reviewing, is not reviewed again."""
        if self.due(now) is None:
            return None
        review = store.reviews.verdict(agent.key)
        if review is None or review.id == self._latest_id:
            return self.due(now)
        if review.outcome is ReviewOutcome.RUNNING:
            return None
        self._latest_id = review.id
        # One that was cancelled elsewhere, as by quitting its monitor, has left the work to us.
        judged = review.outcome not in (ReviewOutcome.CANCELLED, ReviewOutcome.ANSWERED, ReviewOutcome.NO_MODEL)
        is_news = review.mark.session == now.session and review.mark.line >= _baseline(self._tried, now).line
        if judged and now.session and is_news:
            # It may have read a little further than we have, which must not pass for a conversation begun again.
            mark = replace(review.mark, line=min(review.mark.line, now.line))
            self.record(mark, review.outcome, time.monotonic() - (time.time() - review.started))
        return self.due(now)

    def pass_over(self, mark: Mark) -> None:
        """All up to `mark` needs no review."""
        self._reviewed = self._tried = mark

    def record_own(self, mark: Mark, review: Review, asked: bool) -> None:
        if not review.question:
            self._latest_id = review.id or self._latest_id
        self.record(mark, review.outcome, time.monotonic(), asked)

    def record(self, mark: Mark, outcome: ReviewOutcome, clock: float, asked: bool = False) -> None:
        """Take note of how a review of the agent at `mark` went. `asked` is for one that the user asked for."""
        if outcome.complete:
            self._failures, self.not_before = 0, 0.0
        elif outcome is not ReviewOutcome.CANCELLED:
            self.not_before = clock + min(FIRST_BACK_OFF * 2 ** min(self._failures, 10), LONGEST_BACK_OFF)
            self._failures += 1
        if asked and outcome is ReviewOutcome.ANSWERED:
            return  # An answer to a question is no review of the work.
        self._tried = mark
        # To cancel is to pass on these turns: the next review still reads them, but is not hurried.
        if outcome.complete or outcome is ReviewOutcome.CANCELLED:
            self._reviewed = mark


def _baseline(earlier: Mark, now: Mark) -> Mark:
    """`earlier`, unless the conversation has begun again since."""
    return earlier if earlier.session == now.session and earlier.line <= now.line else Mark()
