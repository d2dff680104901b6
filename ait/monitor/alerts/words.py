"""What an agent asks and what speaks against it, masked on its own machine, where its secrets are known."""

from contextlib import suppress

from msgspec import Struct

from ait.capture.agent import Agent, State
from ait.concerns import Priority
from ait.errors import AitError
from ait.store import Store
from ait.tmux.server import Tmux


class AlertWords(Struct, frozen=True):
    detail: str = ""
    concern: str = ""
    """The most serious of high or medium priority that stands, after its priority."""


def masked_words(tmux: Tmux, store: Store, agent: Agent, detail: str) -> AlertWords:
    from ait.capture.panes.listing import screens
    from ait.capture.screen.state import decide
    from ait.privacy.redaction import Redactor

    redactor, concern, verdict = Redactor(agent), "", agent.verdict
    if verdict.state in (State.WAITING, State.ERROR):
        # The row's line was joined from wrapped rows and then cut, and a secret in pieces is not recognised.
        with suppress(AitError):
            screen = screens(tmux, [agent.pane.id]).get(agent.pane.id, "")
            if decide(agent.name, screen, "").detail == detail:
                detail = decide(agent.name, redactor.clean_screen(screen), "").detail
    with suppress(AitError):
        advice = store.advice(agent.key, agent.session_id, latest=1)
        worst = min((*advice.concerns, *advice.handled), key=lambda each: each.priority.rank, default=None)
        if worst and worst.priority is not Priority.LOW:
            concern = f"{worst.priority}: {worst.body}"
    return AlertWords(redactor.clean(detail), redactor.clean(concern))
