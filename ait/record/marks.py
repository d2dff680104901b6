"""Where an agent stands, from its record and its state together."""

from msgspec.structs import replace

from ait.capture.agent import Agent, State
from ait.facts.turns import TestStatus
from ait.store import Mark, Overview, Store
from ait.store.agents import conversation_id

CODE_REACH = 4
"""So many turns back, a change to code still counts: a queued prompt leaves no pause in which to review it."""


def mark_of(agent: Agent, overview: Overview, before: Mark | None = None) -> Mark:
    """`before` is the last mark of the same agent. Without a transcript, only changes of state show a turn's end."""
    verdict = agent.verdict
    if agent.session is None:
        return _by_state(agent, before if before and not before.session else Mark())
    # Some transcripts never mark a turn's end: a last reply and an agent at rest are all there is.
    unmarked_end = overview.turn_open and overview.verdict is None and verdict.state is State.IDLE
    calls = overview.calls_this_turn if overview.turn_open and not unmarked_end else 0
    # A transcript ends its turn a moment before the agent comes to rest, and a review made then would be stale.
    winding_down = verdict.state is State.WORKING and overview.verdict and overview.verdict.state is State.IDLE
    ended = overview.finished_turns + unmarked_end - bool(winding_down)
    return Mark(
        agent.session.id,
        overview.line,
        overview.finished_turns,
        ended,
        calls,
        verdict.state,
        verdict.detail,
        verdict.plan,
    )


def with_code_change(mark: Mark, store: Store, agent: Agent, overview: Overview) -> Mark:
    """`mark` with the latest change to code, if the agent and its sub-agents have come to an end by themselves."""
    goes_on = overview.verdict is not None and overview.verdict.state is not State.IDLE
    if mark.state is not State.IDLE or goes_on or not overview.ending_id:
        return mark
    for age, turn in enumerate(reversed(store.records.turns(conversation_id(agent), CODE_REACH))):
        if turn.tests.status is not TestStatus.NO_CODE:
            return replace(mark, code_line=turn.tests.line or turn.line, code_turn=mark.ended - age)
    return mark


def _by_state(agent: Agent, before: Mark) -> Mark:
    verdict = agent.verdict
    if verdict.state is State.UNKNOWN:
        return before
    ends = verdict.state is State.IDLE and before.state in (State.WORKING, State.WAITING)
    line = before.line + (verdict.state is not before.state)
    return Mark("", line, None, before.ended + ends, 0, verdict.state, verdict.detail, verdict.plan)
