"""What several commands share."""

import sys
from typing import TYPE_CHECKING

import click

from ait.errors import AitError

if TYPE_CHECKING:
    from ait.tmux.server import Tmux


def _remember_socket(ctx: click.Context, _: click.Parameter, value: str | None) -> None:
    if value:
        ctx.meta["socket"] = value


socket_option = click.option(
    "--socket",
    metavar="PATH|NAME",
    expose_value=False,
    callback=_remember_socket,
    help="The tmux server. Default: the one in $TMUX, else tmux's own default.",
)
pane_option = click.option("--pane", metavar="ID", help="The agent's pane, such as %3. `ait ls` lists them.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def chosen_tmux() -> "Tmux":
    """The server that `--socket` names, before or after the command."""
    from ait.tmux.server import Tmux

    return Tmux(click.get_current_context().meta.get("socket"))


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise AitError("This needs a terminal, for both its input and its output.")


def print_json(value: object) -> None:
    import json

    import msgspec

    # ASCII output, so that no control character from a transcript reaches the terminal.
    click.echo(json.dumps(msgspec.to_builtins(value), indent=2))
