"""Which changes are found, and when. Each case is a timeline of rows."""

import time

import pytest
from msgspec.structs import replace

from ait.capture.agent import State, Verdict
from ait.monitor.alerts.changes import ChangeFinder
from ait.monitor.feed import View
from ait.monitor.rows import Recorded, Row
from ait.store import Badge, Overview
from tests.tui.scenes import CAST


def row(state, since, ending="", *, ended=None, read=False, **more):
    agent = replace(CAST[0], verdict=Verdict(State(state)), since=since, unseen=False)
    overview = Overview(finished_turns=1, turn_open=not ending, ending_id=ending, ended=ended)
    return Row(agent, Recorded(overview), unread_ending="" if read else ending, **more)


@pytest.fixture
def found(monkeypatch):
    def play(timeline):
        finder, rows, told = ChangeFinder(), None, []
        for now in (step / 2 for step in range(20, 140)):
            monkeypatch.setattr(time, "time", lambda now=now: now)
            if now in timeline:
                rows = (timeline[now],) if timeline[now] else ()
            for change in finder.take({"": View(rows, known_at_start=3)}):
                told.append((now, change.kind + "?" * change.lacks_facts + " again" * change.is_echo))
        assert not finder.pending
        return told

    return play


WORKING, CONCERNED = row("working", 5), Badge(high=1, newest=4)
CASES = {
    "what is there at the start is no news": ({10: row("waiting", 9, badge=Badge(high=1, newest=3))}, []),
    "nor is an old ending that is read late": ({10: row("idle", 5), 12: row("idle", 5, "a", ended=5)}, []),
    "a new agent that is blocked at once": ({10: None, 12: row("waiting", 12)}, [(13, "waiting")]),
    "a dialog that approves itself": ({10: WORKING, 12: row("waiting", 12), 12.5: row("working", 12.5)}, []),
    "an error": ({10: WORKING, 12: row("error", 12)}, [(13, "error")]),
    "facts at once": ({10: WORKING, 12: row("idle", 12, "a")}, [(13, "finished")]),
    "facts a little later": ({10: WORKING, 12: row("idle", 12), 14: row("idle", 12, "a")}, [(14, "finished")]),
    "facts too late": ({10: WORKING, 12: row("idle", 12), 20: row("idle", 12, "a", ended=12)}, [(15, "finished?")]),
    "the last turn's facts do not count": (
        {10: row("idle", 5, "a"), 11: row("working", 11, "a"), 12: row("idle", 12, "a")},
        [(15, "finished?")],
    ),
    "an ending in sight": ({10: WORKING, 12: row("idle", 12, "a", read=True)}, [(13, "finished")]),
    "a turn between two looks": ({10: row("idle", 5, "a"), 12: row("idle", 5, "b", ended=12)}, [(13, "finished")]),
    "a turn that the user cut short": (
        {10: WORKING, 12: replace(row("idle", 12), recorded=Recorded(Overview(finished_turns=2)))},
        [],
    ),
    "a review's verdict is waited for": (
        {10: WORKING, 12: row("idle", 12, "a", review_due=True), 20: row("idle", 12, "a", badge=CONCERNED)},
        [(20, "finished"), (20, "concern again")],
    ),
    "but not for long": (
        {10: WORKING, 12: row("idle", 12, "a", review_due=True), 50: row("idle", 12, "a", badge=CONCERNED)},
        [(42, "finished"), (51, "concern")],
    ),
    "nor past the next prompt": (
        {10: WORKING, 12: row("idle", 12, "a", review_due=True), 20: row("working", 20)},
        [(20, "finished")],
    ),
    "a concern in mid-turn": ({10: WORKING, 12: replace(WORKING, badge=CONCERNED)}, [(13, "concern")]),
    "an end": ({10: WORKING, 12: None}, [(13, "ended")]),
    "an agent that is missed for a moment": ({10: WORKING, 12: None, 12.5: WORKING}, []),
    "a host that is cut off": (
        {10: WORKING, 12: row("waiting", 12, cut_off=True), 30: row("waiting", 12)},
        [(30, "waiting")],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_each_change_is_found_once(found, case):
    timeline, expected = CASES[case]
    assert found(timeline) == expected
