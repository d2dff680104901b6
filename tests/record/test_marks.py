from msgspec.structs import replace

from ait.capture.agent import Agent, State, Verdict
from ait.record.advancing import advance
from ait.record.marks import mark_of
from ait.store import Overview


def test_without_a_transcript_rounds_are_counted_by_state():
    mark, ended = None, []
    for state in ["idle", "working", "waiting", "working", "idle", "idle", "working", "unknown", "idle"]:
        mark = mark_of(Agent("run", "aider", "", verdict=Verdict(State(state))), Overview(), mark)
        ended.append(mark.ended)
    assert ended == [0, 0, 0, 0, 1, 1, 1, 1, 2]


def test_a_round_is_over_only_when_the_agent_is_at_rest_too(agent, store):
    agent.round("One.")
    looks = [replace(agent.observed(), verdict=Verdict(state)) for state in (State.WORKING, State.IDLE)]
    assert [mark_of(look, advance(store, look).overview).ended for look in looks] == [0, 1]
