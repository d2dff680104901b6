"""Which skill suits the moment, when the user has named none."""

from ait.capture.agent import Agent, State
from ait.shadow.review.evidence.conversation import Conversation
from ait.shadow.skills import PLAN, REVIEW


def suggest(agent: Agent, conversation: Conversation) -> str:
    """The skill that the agent's situation calls for."""
    state = agent.verdict.state
    if agent.verdict.plan or (conversation.plan_pending and state in (State.IDLE, State.UNKNOWN)):
        return PLAN
    if state is State.WAITING:
        return "answer"
    if state is State.ERROR or (state is State.WORKING and conversation.failures_in_a_row >= 3):
        return "diagnose"
    return REVIEW
