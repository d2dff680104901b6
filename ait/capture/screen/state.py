"""An agent's state, from all the evidence there is. `_strongest` has the order."""

import re
from functools import cache

from msgspec.structs import replace

from ait.capture import plugins
from ait.capture.agent import State, Verdict
from ait.capture.screen import failure
from ait.capture.screen.read import read
from ait.capture.screen.style import Style

_REASONS = {
    "screen:dialog-options": "a list of options with a pointer is the last thing on the screen",
    "screen:dialog-buttons": "a dialog with a row of answers is on the screen",
    "screen:dialog-yes-or-no": "the screen ends in a yes-or-no question",
    "screen:dialog-legend": "the screen ends in a dialog's keys",
    "screen:dialog-heading": "a dialog's heading is on the screen",
    "screen:dialog-status": "the status line says that it waits for the user",
    "screen:queued-message": "a message is queued for the end of the turn",
    "screen:spinner": "a status line follows the last reply",
    "screen:interrupt-hint": "the prompt offers to interrupt",
    "screen:unfinished-turn": "the last reply lacks the line that closes a turn",
    "screen:error": "the conversation ends in an error",
    "screen:prompt": "a prompt is showing, with no sign of work",
    "screen:no-prompt": "the screen has no prompt, dialog or status line",
    "screen:shell-prompt": "the screen ends in a shell's prompt",
    "screen:empty": "the screen is empty",
    "title": "the pane's title says so",
    "process:suspended": "its process is stopped, so the screen is not its own",
    "status-file": "the agent's own status file says so",
    "hook": "a hook said so, and the screen does not contradict it",
    "transcript": "the end of the transcript says so",
}


def decide(
    agent: str, screen: str, title: str, status: Verdict | None = None, transcript: Verdict | None = None
) -> Verdict:
    """`screen` is `capture-pane` output. `status` is from the agent's status file, or from a hook."""
    return weigh(agent, from_screen(agent, screen), title, status, transcript)


def from_screen(agent: str, screen: str) -> Verdict:
    return read(screen, style_of(agent))


def weigh(agent: str, seen: Verdict, title: str, status: Verdict | None, transcript: Verdict | None) -> Verdict:
    """As `decide`, for a screen that has been read already."""
    # A title outlives an agent that was killed.
    titled = None if seen.rule == "screen:shell-prompt" else from_title(agent, title)
    if transcript and transcript.state is State.ERROR:
        transcript = replace(transcript, detail=failure.describe(transcript.detail))
    verdict = _strongest(style_of(agent), seen, titled, status, transcript)
    # A transcript names the running tool, where a spinner has only a verb.
    is_vague = seen.state is State.WORKING and len(seen.detail.split()) < 2
    sources = (transcript, seen, status) if is_vague else (seen, transcript, status)
    agreeing = [other for other in sources if other and other.state is verdict.state]
    return replace(
        verdict,
        detail=next((other.detail for other in agreeing if other.detail), ""),
        since=verdict.since or next((other.since for other in agreeing if other.since), None),
    )


def _strongest(
    style: Style, seen: Verdict, titled: Verdict | None, status: Verdict | None, transcript: Verdict | None
) -> Verdict:
    # Nothing tells a hook or a transcript of a denial or an early Esc, so a screen that shows otherwise outranks them.
    hook = status if status and status.rule.startswith("hook") else None
    own = None if hook else status
    unseen_work = transcript and (style.streams_unseen or transcript.rule == "transcript:sub-agents")
    ranking = (
        (seen, State.WAITING),
        (own, State.WAITING),
        (None if seen.state is State.WORKING else titled, State.WAITING),
        (own, State.WORKING),
        (None if own and seen.rule == "screen:unfinished-turn" else seen, State.WORKING),
        (titled, State.WORKING),
        (seen, State.ERROR),
        (transcript, State.ERROR),
        (status, State.ERROR),
        (transcript if unseen_work else None, State.WORKING),
        (own, State.IDLE),
        (seen, State.IDLE),
    )
    ranked = (verdict for verdict, state in ranking if verdict and verdict.state is state)
    return next(ranked, hook or titled or transcript or seen)


def reason(rule: str) -> str:
    """A verdict's rule in words."""
    return _REASONS.get(rule) or _REASONS.get(rule.partition(":")[0], "there is no evidence yet")


def is_live(agent: str, screen: str) -> bool:
    """Whether the agent still draws this cleaned screen. Many shells' prompts have the same mark as an agent's."""
    verdict = from_screen(agent, screen)
    may_be_shell = verdict.state is not State.WAITING and screen.rpartition("\n")[2].startswith(("❯", "➜", "λ"))
    return verdict.state is not State.UNKNOWN and not may_be_shell


def title_signals(agent: str) -> bool:
    """Whether its title alone shows that it works, and most of the times that it waits."""
    return any(state is State.WAITING for _, state in style_of(agent).titles)


def from_title(agent: str, title: str) -> Verdict | None:
    states = (state for pattern, state in style_of(agent).titles if re.match(pattern, title))
    return next((Verdict(state, rule="title") for state in states), None)


@cache
def style_of(agent: str) -> Style:
    return plugins.part(agent, "screen", Style) or Style()
