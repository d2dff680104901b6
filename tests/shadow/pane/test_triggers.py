import pytest
from msgspec.structs import replace

from ait.capture.agent import State
from ait.config import Settings
from ait.shadow.pane.triggers import Triggers
from ait.store import Mark, ReviewOutcome


def after(finished_turns, **more):
    return replace(Mark("s", finished_turns * 10, finished_turns, finished_turns, state=State.IDLE), **more)


def fired(marks, outcome=ReviewOutcome.CLEAN, **settings):
    """The reason given at each mark, each of which is looked at twice."""
    triggers, reasons = Triggers(Settings(**settings)), []
    for mark in marks:
        reasons.append((trigger := triggers.due(mark)) and trigger.reason)
        if trigger:
            triggers.record(mark, outcome, 0)
        assert triggers.due(mark) is None
    return reasons


def test_every_third_round():
    assert fired(map(after, range(1, 7))) == [None, None, "3 turns ended"] * 2
    assert fired(map(after, range(1, 7)), review_every=0) == [None] * 6


def test_a_failed_review_is_tried_again_only_after_another_round():
    assert fired(map(after, (3, 3, 4)), ReviewOutcome.FAILED) == ["3 turns ended", None, "4 turns ended"]


def test_a_long_turn_counts_its_own_calls_since_the_last_review():
    steps = [(0, 24), (0, 25), (0, 49), (0, 50), (1, 24), (1, 25)]
    marks = [
        after(finished_turns, calls=calls, line=finished_turns * 100 + calls, state=State.WORKING)
        for finished_turns, calls in steps
    ]
    assert fired(marks) == [None, "25 tool calls in one turn"] * 3


def test_each_plan_once():
    plan = after(0, state=State.WAITING, plan=True, line=5)
    reasons = fired([replace(plan, plan=False), plan, plan, replace(plan, line=9)])
    assert reasons == [None, "a plan awaits approval", None, "a plan awaits approval"]


def test_counting_starts_again_after_clear():
    marks = [after(9), after(2, session="new"), after(3, session="new")]
    assert fired(marks) == ["9 turns ended", None, "3 turns ended"]


def test_a_question_does_not_put_off_the_next_review():
    triggers = Triggers(Settings())
    triggers.record(after(2), ReviewOutcome.ANSWERED, 0, asked=True)
    assert triggers.due(after(3))


@pytest.mark.parametrize(
    "outcome", [ReviewOutcome.FAILED, ReviewOutcome.UNPARSED, ReviewOutcome.CUT_SHORT, ReviewOutcome.CAPPED]
)
def test_the_wait_doubles_up_to_a_limit_and_ends_with_a_success(outcome):
    triggers, waits = Triggers(Settings()), []
    for result in [outcome] * 7 + [ReviewOutcome.CLEAN, outcome]:
        triggers.record(after(1), result, 0)
        waits.append(triggers.not_before)
    assert waits == [30, 60, 120, 240, 480, 900, 900, 0, 30]


def test_a_turn_that_changed_code_is_reviewed_once_and_talk_waits_for_the_third_round():
    marks = [after(finished_turns, code_line=5, code_turn=1) for finished_turns in (1, 2, 3, 4)]
    assert fired(marks) == ["a turn changed code", None, None, "3 turns ended"]


def test_a_review_in_mid_turn_does_not_stand_for_the_end_of_that_turn():
    marks = [after(0, line=8, calls=25, state=State.WORKING), after(1, code_line=5, code_turn=1)]
    assert fired(marks) == ["25 tool calls in one turn", "a turn changed code"]
