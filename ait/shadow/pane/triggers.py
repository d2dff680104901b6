"""When a shadow reviews by itself, and when it holds back."""

from msgspec import Struct

from ait.capture.agent import State
from ait.config import Settings
from ait.shadow import skills
from ait.store import Mark, ReviewOutcome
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
        self._failures = 0
        self.not_before = 0.0
        """After a failure, no automatic review starts until this time."""

    def due(self, now: Mark) -> Trigger | None:
        """Each trigger needs news since the last try, so that a failing model is never asked in a loop."""
        reviewed, tried = _baseline(self._reviewed, now), _baseline(self._tried, now)
        if now.plan and now.state is State.WAITING and (now.line != tried.line or not tried.plan):
            return Trigger("a plan awaits approval", skills.PLAN)
        # At a dialog the suggestion would be help with the answer, but it is the work that is due.
        skill = skills.REVIEW if now.state is State.WAITING else None
        rounds, every = now.ended - reviewed.ended, self._settings.review_every
        if every and rounds >= every and now.ended > tried.ended:
            return Trigger(f"{counted(rounds, 'round')} ended", skill)
        calls, many = now.calls - (tried.calls if now.ended == tried.ended else 0), self._settings.long_turn_calls
        if many and calls >= many:
            return Trigger(f"{counted(calls, 'tool call')} in one turn", skill)
        return None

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
        # To cancel is to pass on these rounds: the next review still reads them, but is not hurried.
        if outcome.complete or outcome is ReviewOutcome.CANCELLED:
            self._reviewed = mark


def _baseline(earlier: Mark, now: Mark) -> Mark:
    """`earlier`, unless the conversation has begun again since."""
    return earlier if earlier.session == now.session and earlier.line <= now.line else Mark()
