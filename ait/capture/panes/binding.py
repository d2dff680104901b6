"""Which agent a shadow follows. The answer comes from the shadow's own pane, or not at all."""

import os
import time
from typing import NamedTuple

from ait.capture.panes.listing import Pane, list_panes
from ait.errors import AitError
from ait.tmux.server import Tmux

STAMP_WAIT = 2.0


class Followed(NamedTuple):
    pane: str
    key: str
    """The agent's. It is empty under another tool's stamp, which means whichever agent is in the pane."""


def own_pane(panes: list[Pane]) -> Pane | None:
    """The pane that this process runs in, if it is one of `panes`. Pane ids mean nothing on another server."""
    server_pid = os.environ.get("TMUX", "").rsplit(",", 2)[1:2]
    own_id = os.environ.get("TMUX_PANE")
    for pane in panes:
        if pane.id == own_id and server_pid == [pane.server.partition(".")[0]]:
            return pane
    return None


def followed(tmux: Tmux) -> Followed:
    if not (os.environ.get("TMUX") and os.environ.get("TMUX_PANE")):
        raise AitError("This works only inside a shadow's pane. Press e in `ait monitor` to open one.")
    # A new pane's program can start before its launcher has written the stamp.
    deadline = time.monotonic() + STAMP_WAIT
    while True:
        panes = list_panes(tmux)
        if (own := own_pane(panes)) is None:
            raise AitError("This pane is not on that tmux server, so it follows none of its agents.")
        if own.shadow_target:
            if not any(pane.id == own.shadow_target and not pane.dead for pane in panes):
                raise AitError(f"The pane that this shadow followed, {own.shadow_target}, has closed.")
            return Followed(own.shadow_target, own.shadow_key)
        if time.monotonic() > deadline:
            raise AitError(f"Pane {own.id} is not a shadow: it follows no agent. Press e in `ait monitor` to open one.")
        time.sleep(0.05)
