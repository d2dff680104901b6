"""Tells the user, once, when an agent that is out of sight blocks or finishes."""

import html
import os
import shutil
import subprocess
import time
from contextlib import suppress

from ait.capture.agent import Agent, State
from ait.text import one_line
from ait.tmux.clients import clients, write_to
from ait.tmux.server import Tmux, TmuxError

CONFIRM_SECONDS = 0.7
"""A dialog that approves itself is gone by then, and needed nobody."""
_APPLESCRIPT = "on run {title, body}\ndisplay notification body with title title\nend run"


class Alerts:
    def __init__(self) -> None:
        self._spells: dict[str, tuple[float, bool]] = {}
        """For each agent, when its present state began, and whether that has been dealt with."""

    def due(self, agents: list[Agent]) -> list[Agent]:
        """The agents to announce now. The state that an agent is first seen in is no news."""
        spells, due = {}, []
        for agent in agents:
            since, settled = self._spells.get(agent.key, (agent.since, True))
            settled = settled and since >= agent.since
            if not settled and time.time() - agent.since >= CONFIRM_SECONDS:
                settled = True
                if not agent.pane.visible and (agent.unseen or agent.verdict.state in (State.WAITING, State.ERROR)):
                    due.append(agent)
            spells[agent.key] = (agent.since, settled)
        self._spells = spells
        return due


def announce(tmux: Tmux, agents: list[Agent], how: str) -> None:
    if how == "off" or (how == "desktop" and all(_desktop(agent) for agent in agents)):
        return
    # The leader may be hidden in a session that nobody is attached to, so its own terminal is the last resort.
    terminals = []
    with suppress(TmuxError):
        terminals = [client.tty for client in clients(tmux)]
    if not any([write_to(tty, "\a") for tty in terminals]):  # noqa: C419 - every terminal must ring
        write_to("/dev/tty", "\a")


def _desktop(agent: Agent) -> bool:
    news = {State.WAITING: "is waiting", State.ERROR: "hit an error"}.get(agent.verdict.state, "has finished")
    title, body = one_line(f"{agent.name} {news}: {agent.project}"), one_line(agent.verdict.detail, 200)
    if shutil.which("notify-send"):
        # Its body is markup, after C-style escapes have been undone.
        argv = ["notify-send", "--app-name=ait", "--", title, html.escape(body).replace("\\", "\\\\")]
    else:
        argv = ["osascript", "-e", _APPLESCRIPT, "--", title, body]
    try:
        with open(os.devnull, "r+b") as nothing:
            return subprocess.run(argv, stdin=nothing, stdout=nothing, stderr=nothing, timeout=1).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
