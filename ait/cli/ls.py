"""`ait ls`"""

import time
from unicodedata import east_asian_width

import click

from ait import config
from ait.cli.options import (
    chosen_places,
    host_option,
    json_option,
    print_json,
    report_failures,
    socket_option,
)
from ait.monitor.everywhere import survey
from ait.monitor.rows import Row
from ait.recap.prose import without_marks
from ait.recap.wording import overlap_in_words
from ait.text import counted, duration, one_line


@click.command("ls")
@json_option
@socket_option
@host_option
def command(as_json: bool) -> None:
    """List the agents of all tmux sessions, with their states and the status of their tests."""
    settings = config.load()
    found = survey(chosen_places(settings), settings)
    if found.no_server or not (found.rows or found.failures):
        click.echo(found.no_server or "No agent is running in tmux.", err=True)
    for source, warning in found.warnings.items():
        click.echo(f"ait: {one_line(f'{source}: {warning}' if source else warning)}", err=True)
    if as_json:
        print_json([_as_json(row, has_store=row.agent.source not in found.warnings) for row in found.rows])
    else:
        _print_table([_cells(row) for row in found.rows])
    report_failures(found.failures)


def _print_table(rows: list[tuple[str, ...]]) -> None:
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
    pane = f"{one_line(agent.source)}:{agent.pane.id}" if agent.source else agent.pane.id
    return (
        *(pane, agent.name, agent.verdict.state, duration(time.time() - agent.since)),
        *(agent.project, agent.branch, row.tests, row.size, ", ".join(filter(None, notes)), _gist(row)),
    )


def _gist(row: Row) -> str:
    return one_line(without_marks(row.doing) if row.says_prose else row.doing, 120)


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
        "host": row.host or None,
        "socket": None if row.host else agent.source or None,
        "tests": row.overview.tests.status if is_recorded else None,
        "asks": row.asks or None,
        "unread": row.unread if is_known else None,
        "concerns": row.badge.standing if is_known else None,
        "overlaps": [overlap.path for overlap in row.overlaps] if is_known else None,
        "problem": row.problem or None,
    }
