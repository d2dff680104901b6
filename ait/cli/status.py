"""`ait status`"""

import click

from ait import config
from ait.cli.options import chosen_tmux, socket_option
from ait.monitor.one_look import look
from ait.monitor.rows import tally
from ait.tmux.server import NoServerError


@click.command("status")
@socket_option
def command() -> None:
    """Print one short line for tmux's status bar, such as "1 waiting · 2 done · 3 working"."""
    try:
        rows = look(chosen_tmux(), config.load(), with_overlaps=False).rows
    except NoServerError:
        rows = []
    click.echo(" · ".join(f"{count} {word}" for word, count in tally(rows).items()) or "no agents")
