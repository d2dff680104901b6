"""Which endings are unread, and what becomes of a conversation that its agent has left."""

import os
import time

from msgspec.structs import replace

from ait.capture import processes
from ait.capture.agent import State, Verdict
from ait.concerns import Status
from ait.record.advancing import advance
from ait.record.left import as_agent, left_conversations
from tests.checks.scripts import SECRET


def is_unread(store, agent):
    return bool(store.attention.unread([advance(store, agent.observed()).conversation]))


def read(store, agent):
    record = advance(store, agent.observed())
    store.attention.mark_read(record.conversation, record.overview.ending_id)


def test_an_ending_is_unread_until_it_is_read_or_a_prompt_follows(store, agent):
    agent.prompt("One.")
    assert not is_unread(store, agent)
    agent.finish("Done.")
    assert is_unread(store, agent)
    read(store, agent)
    assert not is_unread(store, agent)
    agent.round("Two.")
    assert is_unread(store, agent)
    agent.prompt("Three.")
    assert not is_unread(store, agent)


def test_reading_one_ending_does_not_read_the_next(store, agent):
    agent.round("One.")
    shown = advance(store, agent.observed())
    agent.round("Two.")
    advance(store, agent.observed())
    store.attention.mark_read(shown.conversation, shown.overview.ending_id)
    assert is_unread(store, agent)


def test_bookkeeping_and_a_resume_are_no_news_but_more_work_is(store, agent):
    agent.round("One.")
    read(store, agent)
    agent._write("system", subtype="turn_duration", durationMs=5)
    agent.key = "resumed"
    assert not is_unread(store, agent)
    agent.run("ls")
    agent.finish("The background job is done.")
    assert is_unread(store, agent)


def test_a_turn_that_the_user_cut_short_is_not_unread(store, agent):
    agent.prompt("One.")
    agent.say("Let me see.")
    agent.prompt("[Request interrupted by user]")
    agent.verdict = Verdict(State.IDLE)
    assert not is_unread(store, agent)


def test_on_a_first_launch_old_endings_are_history(store, agent, monkeypatch):
    agent.round("One.")
    later = time.time() + 2 * 86400
    monkeypatch.setattr(time, "time", lambda: later)
    assert not is_unread(store, agent)


def test_a_left_conversation_is_advanced_without_leading_its_agent_back(store, agent):
    def observed():
        return replace(agent.observed(), process=processes.process(os.getpid()))

    agent.prompt("Fix it.")
    first = advance(store, observed())
    assert left_conversations(store) == []
    agent.false_claim()
    agent.clear()
    second = advance(store, observed())
    (left,) = left_conversations(store)
    assert advance(store, as_agent(left)).overview.prompts == 2
    assert [concern.check for concern in store.standing_on(first.conversation)] == ["contradicted-claim"]
    assert store.records.get(agent.key).conversation == second.conversation


def test_a_turns_concern_has_the_key_of_the_stored_one(store, agent):
    agent.prompt("Set it up.")
    agent.write("settings.py", f'TOKEN = "ghp_{SECRET}"\n')
    agent.finish("Done.")
    record = advance(store, agent.observed())
    (turn,), (stored,) = store.records.turns(record.conversation), store.advice(agent.key).concerns
    assert [concern.key for concern in turn.concerns] == [stored.key]


def test_a_forwarded_concern_stays_on_the_badge_until_the_facts_settle_it(store, agent):
    agent.false_claim()
    advance(store, agent.observed())
    store.set_status([concern.id for concern in store.advice(agent.key).concerns], Status.FORWARDED)
    agent.round("Look again.", "I looked.")
    advance(store, agent.observed())
    badge = store.badges([agent.key])[agent.key]
    assert (badge.high, badge.newest, badge.forwarded) == (0, 0, 1)
    agent.prompt("Fix it.")
    agent.run("python3 -m unittest", "Ran 2 tests in 0.001s\n\nOK")
    agent.finish("Fixed.")
    advance(store, agent.observed())
    assert store.badges([agent.key]) == {}
