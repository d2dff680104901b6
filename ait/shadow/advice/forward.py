"""Carries out what the user decided in the picker. The clipboard is the only way from a concern to an agent."""

from collections.abc import Sequence

from ait import clipboard
from ait.capture.agent import Agent
from ait.concerns import Concern, Status
from ait.config import Settings
from ait.shadow.advice import drafts
from ait.store import Store
from ait.text import counted
from ait.tmux.server import Tmux

PREAMBLE = "A second look at your work raised the points below. Check each one, then fix it or tell me why it is wrong."


def message(concerns: Sequence[Concern]) -> str:
    # No final newline: pasted without bracketing, it would submit the prompt.
    return "\n".join([PREAMBLE, "", *(concern.item() for concern in concerns)])


def apply(
    tmux: Tmux, settings: Settings, store: Store, agent: Agent, decisions: Sequence[tuple[Concern, Status]]
) -> str:
    """Returns what was done, in words. A status is stored only after its deed has succeeded."""
    report = []
    for status in (Status.FORWARDED, Status.SPUN_OFF, Status.REJECTED, Status.OPEN):
        if not (concerns := [concern for concern, decided in decisions if decided is status]):
            continue
        number = counted(len(concerns), "concern")
        if status is Status.FORWARDED:
            routes = clipboard.send(tmux, message(concerns), system=settings.clipboard == "auto")
            report.append(f"Sent {number} to: {', '.join(routes)}. Paste it to the agent.")
        elif status is Status.SPUN_OFF:
            report.append(f"Drafted {', '.join(map(str, drafts.spin_off(agent, concerns)))}.")
        else:
            report.append(f"{'Rejected' if status is Status.REJECTED else 'Restored'} {number}.")
        store.set_status([concern.id for concern in concerns], status)
    return " ".join(report) or "Nothing was marked, so nothing was copied."
