"""What several commands share."""

import sys
from typing import TYPE_CHECKING

import click

from ait.errors import AitError
from ait.text import one_line

if TYPE_CHECKING:
    from ait.config import Settings
    from ait.monitor.board import Board
    from ait.monitor.feed import Duty
    from ait.monitor.places import Machines
    from ait.tmux.server import Tmux


def _remember(ctx: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> None:
    ctx.meta.setdefault(str(parameter.name), []).extend(filter(None, values))


socket_option = click.option(
    "--socket",
    metavar="PATH|NAME",
    expose_value=False,
    multiple=True,
    callback=_remember,
    help="The tmux server. Default: the one in $TMUX, else tmux's own default.",
)
host_option = click.option(
    "--host",
    metavar="NAME",
    expose_value=False,
    multiple=True,
    callback=_remember,
    help="Also show the agents of this machine, named as for ssh. It can be repeated.",
)
pane_option = click.option("--pane", metavar="ID", help="The agent's pane, such as %3. `ait ls` lists them.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def chosen_servers() -> list["Tmux"]:
    """The servers that `--socket` names, before or after the command."""
    from ait.tmux.server import Tmux

    sockets = click.get_current_context().meta.get("socket") or [None]
    return [Tmux(socket) for socket in dict.fromkeys(sockets)]


def chosen_tmux() -> "Tmux":
    """For a command that works on one server."""
    first, *others = chosen_servers()
    if others:
        raise AitError("This works on one tmux server. Give --socket once.")
    return first


def named_hosts() -> list[str]:
    """Those that `--host` names, before or after the command."""
    return list(click.get_current_context().meta.get("host", ()))


def chosen_places(settings: "Settings") -> "Machines":
    from ait.monitor.places import Machines, chosen_hosts

    return Machines(chosen_servers(), chosen_hosts(named_hosts(), settings))


def report_failures(failures: dict[str, str]) -> None:
    """After the output, say which hosts are missing from it. A script must not take it for the whole."""
    for host, failure in failures.items():
        click.echo(f"ait: {host}: {one_line(failure)}", err=True)
    if failures:
        raise click.exceptions.Exit(2)


def chosen_board(settings: "Settings", role: "Duty") -> "Board":
    """Over all the sources that the command line and the settings name. It is not started yet."""
    from ait.monitor.board import Board

    return Board.of(chosen_places(settings), settings, role)


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise AitError("This needs a terminal, for both its input and its output.")


def print_json(value: object) -> None:
    import json

    import msgspec

    # ASCII output, so that no control character from a transcript reaches the terminal.
    click.echo(json.dumps(msgspec.to_builtins(value), indent=2))
