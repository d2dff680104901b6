"""Tells the user, once, when an agent that is out of sight blocks or finishes."""

import html
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

from ait.capture.agent import Agent, State
from ait.monitor.rows import Row
from ait.text import counted, one_line
from ait.tmux.clients import clients, write_to
from ait.tmux.server import Tmux, TmuxError

CONFIRM_SECONDS = 0.7
"""A dialog that approves itself is gone by then, and needed nobody."""
FACTS_SECONDS = 3.0
"""How long the news of a finished turn waits for its record, to come with the facts."""
_APPLESCRIPT = "on run {title, body}\ndisplay notification body with title title\nend run"


class Alerts:
    def __init__(self) -> None:
        self._spells: dict[str, tuple[float, bool]] = {}
        """For each agent, when its present state began, and whether that has been dealt with."""

    @property
    def pending(self) -> bool:
        """Whether an alert may fall due by the passing of time alone."""
        return not all(settled for _, settled in self._spells.values())

    def due(self, agents: list[Agent], row_of: Callable[[Agent], Row]) -> list[Row]:
        """The agents to announce now. The state that an agent is first seen in is no news."""
        spells, due = {}, []
        for agent in agents:
            since, settled = self._spells.get(agent.key, (agent.since, True))
            settled = settled and since >= agent.since
            if not settled and (age := time.time() - agent.since) >= CONFIRM_SECONDS:
                row = row_of(agent)
                settled = not (agent.unseen and _awaits_facts(row)) or age >= FACTS_SECONDS
                is_news = agent.unseen or agent.verdict.state in (State.WAITING, State.ERROR)
                if settled and is_news and not agent.pane.visible:
                    due.append(row)
            spells[agent.key] = (agent.since, settled)
        self._spells = spells
        return due


def _awaits_facts(row: Row) -> bool:
    return row.agent.session is not None and not (row.is_over and row.unread_ending == row.overview.ending_id)


def summary(row: Row) -> str:
    """The facts first. The agent's own account follows only if it has been checked, and nothing speaks against it."""
    has_finished = row.agent.verdict.state is State.IDLE
    unchecked = row.problem or (has_finished and (row.agent.session is None or _awaits_facts(row)))
    facts = [
        "" if has_finished and _awaits_facts(row) else row.tests,
        f"✗ {counted(row.badge.standing, 'concern')}" if row.badge.standing else "",
        "unchecked" if unchecked else "",
    ]
    is_doubted = has_finished and (row.in_trouble or _awaits_facts(row))
    return " · ".join(filter(None, [*facts, row.asks if is_doubted else row.doing]))


def announce(tmux: Tmux, rows: list[Row], how: str) -> None:
    if how == "off" or (how == "desktop" and all(_desktop(row) for row in rows)):
        return
    # The leader may be hidden in a session that nobody is attached to, so its own terminal is the last resort.
    terminals = []
    with suppress(TmuxError):
        terminals = [client.tty for client in clients(tmux)]
    if not any([write_to(tty, "\a") for tty in terminals]):  # noqa: C419 - every terminal must ring
        write_to("/dev/tty", "\a")


def _desktop(row: Row) -> bool:
    agent = row.agent
    news = {State.WAITING: "is waiting", State.ERROR: "hit an error"}.get(agent.verdict.state, "has finished")
    title, body = one_line(f"{agent.name} {news}: {agent.project}"), one_line(summary(row), 200)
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
