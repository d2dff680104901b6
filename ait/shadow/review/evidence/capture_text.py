"""What `ait capture` prints. It counts no tokens, so it starts fast."""

from collections.abc import Callable
from pathlib import Path

from ait.capture import plugins
from ait.capture.agent import Agent, State
from ait.privacy.redaction import Redactor, section
from ait.shadow.review.evidence import narration
from ait.shadow.review.evidence.conversation import read_conversation
from ait.text import one_line

MAX_CHARACTERS = 20_000


def render_capture(agent: Agent, turns: int = 3, denies: Callable[[Path], bool] | None = None) -> str:
    """The agent's state, its latest `turns` and its screen, masked."""
    conversation = read_conversation(agent, turns, denies=denies)
    forms = narration.in_detail(conversation.steps)
    # Agent CLIs cut long command output, so the least important ranks go first.
    for worst in range(2 * narration.MINOR, -1, -1):
        chosen = [next((text for rank, text in reversed(each) if rank <= worst), "") for each in forms]
        if sum(map(len, chosen)) <= MAX_CHARACTERS:
            break
    told = "\n".join(filter(None, chosen))
    absent = "No turns to show." if agent.session else "It has no transcript that ait can read."
    screen = section("screen", conversation.clean_screen(agent.screen))
    return "\n\n".join([situation(agent, conversation.redactor), section("turns", told) if told else absent, screen])


def situation(agent: Agent, redactor: Redactor) -> str:
    """One sentence on who the agent is and what state it is in."""
    verdict = agent.verdict
    state = "" if verdict.state is State.UNKNOWN else f", state: {verdict.state}"
    detail = f" ({one_line(redactor.clean(verdict.detail), 200)})" if verdict.detail else ""
    return f"The agent is {plugins.label(agent.name)}{state}{detail}."
