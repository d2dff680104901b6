"""`ait minimonitor`"""

import click

from ait.cli.monitor import popup_option, run
from ait.cli.options import host_option, socket_option


@click.command("minimonitor")
@popup_option
@socket_option
@host_option
def command(popup: bool) -> None:
    """Show the monitor's list and actions in a narrow pane. The agent in the same window is pinned and selected."""
    run("minimonitor", popup)
