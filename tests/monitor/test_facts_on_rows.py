"""What rows and alerts make of an agent's record."""

import time

import pytest
from msgspec.structs import replace

from ait.capture.agent import State, Verdict
from ait.facts.turns import Tested, TestStatus
from ait.monitor.alerts.changes import EventKind, Transition
from ait.monitor.alerts.events import summary
from ait.monitor.attention import AttentionNotes
from ait.monitor.rows import Listing, Recorded, Row, tally
from ait.recap.turns import with_turns
from ait.recap.values import AgentRecap
from ait.record.advancing import advance
from ait.store import Badge
from ait.tui.drawing.theme import ink
from ait.tui.monitor.row_marks import state_tone
from tests.support.scribe import FAILED_RUN
from tests.tui.scenes import CAST, FAILING, RECORDED

PASSING = Tested(TestStatus.PASSED, 12)


def finished(badge=Badge(), unread="ended", **facts):  # noqa: B008 - it is frozen
    return Row(CAST[0], Recorded(replace(RECORDED["key1"].overview, **facts)), badge, unread)


@pytest.mark.parametrize(
    ("row", "tone", "alert"),
    [
        (finished(tests=PASSING), "good", "✓ 12 passed · I fixed the discount. All tests pass."),
        (finished(tests=Tested(TestStatus.UNTESTED)), "accent", "untested · I fixed the discount. All tests pass."),
        (finished(tests=FAILING), "bad", "✗ 1 failed"),
        (finished(Badge(high=1), tests=PASSING), "bad", "✓ 12 passed · ✗ 1 concern"),
        (finished(Badge(forwarded=2), tests=PASSING, asks="Merge?"), "bad", "✓ 12 passed · ✗ 2 concerns · Merge?"),
        (Row(CAST[0]), "accent", "unchecked"),
    ],
)
def test_done_is_green_and_an_alert_repeats_the_agent_only_as_the_facts_allow(row, tone, alert):
    colours = ink("ait-dark")
    said = summary(Transition(EventKind.FINISHED, row, 0, lacks_facts=not row.is_over), row.doing)
    assert (row.word, state_tone(row, colours), said) == ("done", getattr(colours, tone), alert)


@pytest.mark.parametrize(("edits", "words"), [(False, "✗ tests, lint failed"), (True, "✗ 1 failed ✗ lint failed")])
def test_a_failed_run_shows_whatever_its_kind_and_with_no_edit(store, agent, edits, words):
    agent.prompt("Is it sound?")
    if edits:
        agent.write("cart.py", "x = 1\n")
    agent.run("python3 -m unittest", FAILED_RUN, failed=True)
    agent.run("ruff check", "Exit code 1\nFound 2 errors.", failed=True)
    agent.finish("I ran both.")
    row = Row(agent.observed(), Recorded(advance(store, agent.observed()).overview))
    assert (row.tests, row.in_trouble) == (words, True)


def test_a_question_is_shown_and_visited_even_once_it_is_read():
    asking, listing = finished(unread="", asks="Which rate?"), Listing()
    listing.update([Row(CAST[2]), asking])
    assert (asking.word, asking.doing, listing.next_in_need()) == ("idle", "Which rate?", 1)
    assert tally([asking, finished(), Row(CAST[2])]) == {"done": 1, "working": 1, "idle": 1}


def test_a_wait_that_two_monitors_saw_counts_once(store, agent, monkeypatch):
    agent.prompt("Migrate.")
    began = time.time()
    waiting = replace(agent.observed(), verdict=Verdict(State.WAITING), since=began)
    conversation = advance(store, waiting).conversation
    for since in (began, began + 10):
        notes = AttentionNotes(store)
        for now, seen in ((20, waiting), (59, waiting), (60, agent.observed())):
            monkeypatch.setattr(time, "time", lambda now=now: began + now)
            notes.take([replace(seen, since=since)], {})
    recap = with_turns(store, AgentRecap("claude", conversation_id=conversation), agent.key, None, None)
    assert recap.seconds_blocked == (pytest.approx(60),)
