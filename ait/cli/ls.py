"""`ait ls`"""

import time
from unicodedata import east_asian_width

import click

from ait import config
from ait.capture.agent import Agent
from ait.capture.tracking.survey import survey
from ait.cli.options import chosen_tmux, json_option, print_json, socket_option
from ait.text import duration
from ait.tmux.server import NoServerError


@click.command("ls")
@json_option
@socket_option
def command(as_json: bool) -> None:
    """List the agents of all tmux sessions, with their states."""
    why_none = "No agent is running in tmux."
    try:
        agents = survey(chosen_tmux(), config.load())
    except NoServerError as error:
        agents, why_none = [], str(error)
    if not agents:
        click.echo(why_none, err=True)
    if as_json:
        print_json([_record(agent) for agent in agents])
        return
    rows = [
        (a.pane.id, a.name, a.verdict.state, duration(time.time() - a.since), a.project, a.branch, a.verdict.detail)
        for a in agents
    ]
    widths = [max(map(_columns, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (width - _columns(cell)) for cell, width in zip(row, widths, strict=True))
        click.echo("  ".join(cells).rstrip())


def _columns(text: str) -> int:
    return len(text) + sum(east_asian_width(letter) in "WF" for letter in text)


def _record(agent: Agent) -> dict[str, object]:
    return {
        "pane": agent.pane.id,
        "agent": agent.name,
        "state": agent.verdict.state,
        "detail": agent.verdict.detail,
        "cwd": agent.cwd,
        "transcript": agent.session.path if agent.session else None,
        "shadow": agent.shadow,
        "session_id": agent.session_id or None,
        "since": round(agent.since),
        "project": agent.project,
        "branch": agent.branch,
        "task": agent.task,
    }
