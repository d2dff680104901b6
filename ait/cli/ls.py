"""`ait ls`"""

import time
from unicodedata import east_asian_width

import click

from ait import config
from ait.cli.options import chosen_tmux, json_option, print_json, socket_option
from ait.monitor.one_look import Look, look
from ait.monitor.rows import Row
from ait.recap.wording import overlap_in_words
from ait.text import counted, duration, one_line
from ait.tmux.server import NoServerError


@click.command("ls")
@json_option
@socket_option
def command(as_json: bool) -> None:
    """List the agents of all tmux sessions, with their states and the status of their tests."""
    why_none = "No agent is running in tmux."
    try:
        found = look(chosen_tmux(), config.load())
    except NoServerError as error:
        found, why_none = Look([]), str(error)
    if not found.rows:
        click.echo(why_none, err=True)
    elif found.warning:
        click.echo(f"ait: {one_line(found.warning)}", err=True)
    if as_json:
        print_json([_as_json(row, has_store=not found.warning) for row in found.rows])
        return
    rows = [_cells(row) for row in found.rows]
    widths = [max(map(_columns, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (width - _columns(cell)) for cell, width in zip(row, widths, strict=True) if width)
        click.echo("  ".join(cells).rstrip())


def _cells(row: Row) -> tuple[str, ...]:
    agent = row.agent
    notes = [
        "unread" if row.unread else "",
        counted(row.badge.standing, "concern") if row.badge.standing else "",
        "unchecked" if row.problem else "",
        overlap_in_words(row.overlaps),
    ]
    return (
        *(agent.pane.id, agent.name, agent.verdict.state, duration(time.time() - agent.since)),
        *(agent.project, agent.branch, row.tests, row.size, ", ".join(filter(None, notes)), one_line(row.doing)),
    )


def _columns(text: str) -> int:
    return len(text) + sum(east_asian_width(letter) in "WF" for letter in text)


def _as_json(row: Row, *, has_store: bool) -> dict[str, object]:
    agent, is_recorded = row.agent, row.recorded.overview is not None
    # With no transcript there is nothing unread or shared to tell of. With one that cannot be read, there may be.
    is_known = has_store and (is_recorded or agent.session is None)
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
        "host": None,
        "tests": row.overview.tests.status if is_recorded else None,
        "asks": row.asks or None,
        "unread": row.unread if is_known else None,
        "concerns": row.badge.standing if is_known else None,
        "overlaps": [overlap.path for overlap in row.overlaps] if is_known else None,
        "problem": row.problem or None,
    }
