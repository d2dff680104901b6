"""`ait capture`"""

import click

from ait import config
from ait.capture.panes import binding
from ait.capture.tracking import survey
from ait.cli.options import chosen_tmux, socket_option
from ait.shadow.review.evidence.capture_text import render_capture


@click.command("capture")
@click.option("--turns", type=click.IntRange(0, 50), default=3, show_default=True, help="How many turns to show.")
@socket_option
def command(turns: int) -> None:
    """Print the followed agent's screen and recent turns, with secrets masked.

    It works only inside a shadow, and takes no id: the agent is the one stamped on the shadow's own pane.
    """
    tmux = chosen_tmux()
    click.echo(render_capture(survey.look_at(tmux, config.load(), *binding.followed(tmux)), turns=turns))
