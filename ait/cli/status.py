"""`ait status`"""

import click

from ait import config
from ait.capture.agent import tally
from ait.capture.tracking.survey import survey
from ait.cli.options import chosen_tmux, socket_option
from ait.tmux.server import NoServerError


@click.command("status")
@socket_option
def command() -> None:
    """Print one short line for tmux's status bar, such as "1 waiting · 3 working"."""
    try:
        agents = survey(chosen_tmux(), config.load())
    except NoServerError:
        agents = []
    click.echo(" · ".join(f"{count} {state}" for state, count in tally(agents).items()) or "no agents")
