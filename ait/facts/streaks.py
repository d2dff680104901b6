"""Failures that come again and again."""

from msgspec import Struct

from ait.bounded import digest, remember
from ait.capture.transcript.clipping import head
from ait.capture.transcript.events import CallOutcome
from ait.facts.acts import Act
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result
from ait.facts.edits.history import EditHistory
from ait.facts.failures import Failure
from ait.facts.roles import Role

_KEPT = 8


class Streak(Struct, frozen=True):
    count: int
    first_line: int
    command: int
    opening: int
    """Digests of the latest command, and of its first two words."""
    moment: int
    edited: bool = False


Streaks = dict[int, Streak]
"""By the failure's signature."""


def extended(streaks: Streaks, act: Act, failure: Failure, edits: EditHistory, moment: int) -> Streak:
    """The streak of this failure, once `act` is counted."""
    opening = digest(head(act.command.text, 200).split()[:2] if act.command else [])
    if not (streak := streaks.get(failure.signature)):
        return Streak(1, act.line, act.digest, opening, moment)
    edited = bool(edits.since(streak.moment, *Role))
    # Running a check in another way, with nothing changed, is a closer look and no new attempt.
    retried = act.digest == streak.command or (not act.runs and opening == streak.opening)
    attempts = streak.count + (edited or retried)
    return Streak(attempts, streak.first_line, act.digest, opening, moment, edited or streak.edited)


def record(streaks: Streaks, act: Act, edits: EditHistory, moment: int) -> None:
    failure = act.failure
    if act.command and streaks and (failure or act.outcome is CallOutcome.OK):
        for signature, streak in list(streaks.items()):
            if streak.command == act.digest and not (failure and failure.signature == signature):
                del streaks[signature]
    if any(run.result is Result.PASSED and run.kind is RunKind.TESTS and not run.runner.selection for run in act.runs):
        streaks.clear()
    if failure:
        remember(streaks, failure.signature, extended(streaks, act, failure, edits, moment), _KEPT)
