"""`ait status`"""

import click

from ait import config
from ait.cli.options import chosen_places, host_option, socket_option
from ait.monitor.everywhere import survey
from ait.monitor.rows import tally


@click.command("status")
@socket_option
@host_option
def command() -> None:
    """Print one short line for tmux's status bar, such as "1 waiting · 2 done · 3 working"."""
    settings = config.load()
    found = survey(chosen_places(settings), settings, for_status=True)
    counts = [f"{count} {word}" for word, count in tally(found.rows).items()]
    click.echo(" · ".join([*counts, *(f"{host} unreachable" for host in found.failures)]) or "no agents")
