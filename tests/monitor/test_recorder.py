from types import SimpleNamespace

import pytest

from ait.checks import Checker
from ait.log import log_file
from ait.monitor import recorder
from ait.monitor.recorder import Recorder
from ait.monitor.rows import Row
from tests.support.scribe import Scribe


@pytest.fixture
def rows(store):
    """The rows of some agents, after the recorder has done all that is due."""
    shown = {}
    keeping = Recorder(store, SimpleNamespace(transcript_says=lambda *_: None), shown.update, lambda: None)

    def look(*scribes):
        agents = [scribe.observed() for scribe in scribes]
        while keeping.step(agents) == 0:
            pass
        return [Row(agent, shown[agent.key]) for agent in agents]

    return look


def test_a_fault_in_one_agent_marks_its_row_is_logged_once_and_passes(rows, store, tmp_path, monkeypatch):
    odd, sound = Scribe(tmp_path / "odd", "odd"), Scribe(tmp_path / "sound", "sound")
    odd.round("Trip the reader.")
    sound.false_claim()
    feed = Checker.feed
    monkeypatch.setattr(recorder, "AFTER_A_FAULT", 0)
    with monkeypatch.context() as patch:
        patch.setattr(Checker, "feed", lambda self, events: 1 / 0 if "Trip" in repr(events) else feed(self, events))
        rows(odd, sound)
        first, second = rows(odd, sound)
    assert ("ZeroDivisionError" in first.problem, second.problem, store.badges(["sound"])["sound"].high) == (
        True,
        "",
        1,
    )
    assert log_file().read_text().count("ZeroDivisionError") == 1
    assert [(row.problem, row.overview.finished_turns) for row in rows(odd, sound)] == [("", 1), ("", 1)]


def test_a_store_that_cannot_be_used_leaves_the_row_unchecked(rows, store, agent):
    agent.round("One.")
    store.path.mkdir()
    assert str(store.path) in rows(agent)[0].problem


def test_work_under_way_is_stored_less_often_than_a_turns_end(rows, store, agent, monkeypatch):
    monkeypatch.setattr(recorder, "WHILE_WORKING", 3600)
    agent.prompt("Look around.")
    rows(agent)
    agent.run("ls")
    assert rows(agent)[0].overview.tool_calls == 0
    agent.finish("Nothing there.")
    assert (rows(agent)[0].overview.tool_calls, store.records.get("run-1").revision) == (1, 2)


def test_many_agents_at_rest_take_turns_but_one_that_starts_work_is_read_at_once(rows, agent, monkeypatch):
    monkeypatch.setattr(recorder, "RESTING_PER_SECOND", 1e-6)
    monkeypatch.setattr(recorder, "LONG_UNCHANGED", -1)
    agent.round("One.")
    rows(agent)
    rows(agent)
    with monkeypatch.context() as patch:
        patch.setattr(recorder, "is_current", lambda *_: pytest.fail("It was looked at out of turn."))
        assert rows(agent)[0].overview.prompts == 1
    agent.prompt("Two.")
    assert rows(agent)[0].overview.prompts == 2
