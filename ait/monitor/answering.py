"""Passes the user's keys to a dialog, each only while that same dialog is on the agent's screen."""

import time
from collections.abc import Sequence

from ait.capture.agent import Agent
from ait.capture.panes.listing import PaneReader
from ait.capture.screen.open_dialog import DialogMark, open_dialog
from ait.tmux.server import Tmux

REACTION_SECONDS = 0.6
"""How long an agent gets to show that it has taken a key. Until it has, a second Enter would pass for a first."""
REPAINT_SECONDS = 0.3
"""A screen that is caught half drawn shows its dialog again within this time."""
_KEY_GAP = 0.04
"""Some CLIs take an Enter that follows another key more closely for part of a paste."""
_STEP = 0.02


def answer(tmux: Tmux, agent: Agent, keys: Sequence[tuple[str, bool]], mark: DialogMark) -> int:
    """Returns how many of the keys were sent."""
    from ait.tmux import control

    before, patience = "", REPAINT_SECONDS

    def look() -> tuple[str, bool]:
        screen = PaneReader(tmux).read(coloured=agent.pane.id).coloured or ""  # A move may show only in colours.
        found = open_dialog(agent.name, screen)
        return "\n".join(screen.split("\n")[found.line :]), mark.matches(found.mark)

    def may_send() -> bool:
        nonlocal before
        deadline = time.monotonic() + patience
        while not (seen := look())[1] and time.monotonic() < deadline:
            time.sleep(_STEP)
        before = seen[0]
        return seen[1]

    for count, (key, named) in enumerate(keys):
        if not control.type_keys(tmux, agent.pane.id, agent.pane.pid, [(key, named)], may_send):
            return count
        # After Enter, a dialog that goes and comes back is the next one.
        mark, patience = DialogMark(mark.subject), 0 if named and key == "Enter" else REPAINT_SECONDS
        deadline = time.monotonic() + REACTION_SECONDS
        time.sleep(_KEY_GAP)
        while time.monotonic() < deadline and look()[0] == before:
            time.sleep(_STEP)
    return len(keys)
