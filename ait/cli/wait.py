"""`ait wait`"""

import math
import re

import click

from ait import config
from ait.capture.agent import State
from ait.cli.headless import SignalError, TroubleReporter, running
from ait.cli.options import chosen_board, host_option, json_option, named_hosts, socket_option
from ait.errors import AitError
from ait.monitor.alerts.changes import EventKind
from ait.monitor.alerts.events import event_of
from ait.monitor.awaiting import Awaiting, wait
from ait.monitor.board import Board
from ait.monitor.feed import Duty
from ait.monitor.local_server import LocalServer

AGENT_ENDED, TIMED_OUT = 3, 124


@click.command("wait")
@click.option("--pane", metavar="ID", help="The agent's pane, such as %3 or devbox:%3. Default: any agent.")
@click.option("--until", metavar="STATE[,STATE]", required=True, help=f"Any of {', '.join(State)}.")
@click.option("--timeout", metavar="SECONDS", type=click.FloatRange(min=0), help="Default: no limit.")
@json_option
@socket_option
@host_option
@click.pass_context
def command(ctx: click.Context, pane: str | None, until: str, timeout: float | None, as_json: bool) -> None:
    """Block until an agent is in one of these states, and print a line about it.

    The exit code is 0 then, 124 on time-out, and 3 if the agent ends.
    """
    states = {_state(word) for word in until.split(",")}
    if timeout is not None and math.isnan(timeout):
        raise AitError("--timeout takes a number of seconds.")
    board = chosen_board(config.load(), Duty.ONLOOKER)
    awaiting = Awaiting(states, *_place(board, pane))
    try:
        with running(board):
            change = wait(board, awaiting, timeout, TroubleReporter(board).report)
            event = event_of(change, board.source_of(change.row.agent)) if change else None
    except SignalError as error:
        ctx.exit(128 + error.args[0])
    if event is None:
        click.echo(f"ait: The time ran out before {pane or 'an agent'} was {' or '.join(sorted(states))}.", err=True)
        ctx.exit(TIMED_OUT)
    click.echo(event.as_json() if as_json else event.line)
    ctx.exit(AGENT_ENDED if event.event is EventKind.ENDED else 0)


def _state(word: str) -> State:
    try:
        return State(word.strip().lower())
    except ValueError:
        raise AitError(f"There is no state {word!r}. --until takes any of {', '.join(State)}.") from None


def _place(board: Board, pane: str | None) -> tuple[str | None, list[str]]:
    """The pane's id, and the sources that it may be on. A bare id means the `--host` given, else this machine."""
    if pane is None:
        return None, list(board.sources)
    host, _, pane = pane.rpartition(":")
    if not re.fullmatch("%[0-9]+", pane):
        raise AitError("--pane takes a pane's id, such as %3 or devbox:%3. `ait ls` lists them.")
    if host and host not in board.sources:
        raise AitError(f"The host {host!r} is not watched. Give it with --host too.")
    local = [name for name, source in board.sources.items() if isinstance(source, LocalServer)]
    return pane, [host] if host else list(dict.fromkeys(named_hosts())) or local
