"""`ait recap`"""

import shutil
import sys
import time

import click

from ait import config
from ait.cli.options import (
    chosen_places,
    chosen_tmux,
    host_option,
    json_option,
    named_hosts,
    pane_option,
    print_json,
    report_failures,
    socket_option,
)
from ait.config import Settings
from ait.errors import AitError
from ait.monitor.places import Machines
from ait.recap.as_json import as_json as agent_as_json
from ait.recap.sections import all_lines
from ait.recap.since import parse_since
from ait.recap.tones import Tone
from ait.recap.values import Recap

_STYLES = {
    Tone.PLAIN: "none",
    Tone.STRONG: "bold",
    Tone.DIM: "dim",
    Tone.ACCENT: "magenta",
    Tone.GOOD: "green",
    Tone.WARN: "yellow",
    Tone.BAD: "red",
    Tone.BUSY: "blue",
}


@click.command("recap")
@click.argument("file", type=click.Path(), required=False)
@pane_option
@click.option("--since", metavar="TIME", help="Only turns that ended after this: 2h, 30m, 1d, 09:00 or an ISO date.")
@json_option
@socket_option
@host_option
def command(file: str | None, pane: str | None, since: str | None, as_json: bool) -> None:
    """Say what agents were asked, and what they did and verified. No model is called.

    It covers a transcript FILE, or one pane, or else every agent over the last day, ended ones too.
    """
    if file is not None and pane is not None:
        raise AitError("Give a transcript FILE or --pane ID, but not both.")
    if file is not None and named_hosts():
        raise AitError("A transcript FILE is read on this machine. Give --pane ID with --host.")
    start = None if since is None else parse_since(since, time.time())
    if file is not None:
        from ait.recap.from_file import of_file

        _print(Recap((of_file(file, start),), start), as_json, of_one=True)
        return
    from ait.monitor.everywhere import gather

    settings = config.load()
    places = chosen_places(settings) if pane is None else _place_of_the_pane(settings)
    # What goes to a script has not been read by anybody.
    recap, failures = gather(places, settings, pane, start, read=sys.stdout.isatty() and not as_json)
    if recap.agents or pane is None:
        _print(recap, as_json, of_one=pane is not None)
    report_failures(failures)


def _place_of_the_pane(settings: Settings) -> Machines:
    """A pane is on this machine, unless `--host` says otherwise."""
    if len(names := set(named_hosts())) > 1:
        raise AitError("A pane is on one machine. Give --host once.")
    if names:
        return Machines([], [host for host in chosen_places(settings).hosts if host.name in names])
    return Machines([chosen_tmux()])


def _print(recap: Recap, as_json: bool, *, of_one: bool) -> None:
    if as_json:
        listed = [agent_as_json(agent) for agent in recap.agents]
        print_json(listed[0] if of_one else listed)
        return
    from rich.console import Console
    from rich.style import Style

    from ait.recap.drawing import draw

    styles = {tone: Style.parse(style) for tone, style in _STYLES.items()}
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    rows = draw(all_lines(recap), styles, width)
    if width is None:
        click.echo("".join(f"{row.plain}\n" for row in rows), nl=False)
        return
    with Console(soft_wrap=True, force_terminal=True) as console:  # One write for all the rows.
        for row in rows:
            console.print(row)
