"""`ait remote`"""

import os

import click

from ait.cli.options import chosen_tmux

_WAY_BACK = "To go back to ait: #{prefix} d. From inside another tmux: #{prefix} #{prefix} d."


@click.command("remote")
@click.option("--attach", "pane", metavar="ID", help="Show this pane on the terminal instead.")
def command(pane: str | None) -> None:
    """Serve this machine's agents to the `ait --host` that started it, over standard input and output."""
    tmux = chosen_tmux()
    if pane:
        argv = tmux.command_line([
            ("select-window", "-t", pane), ("select-pane", "-t", pane), ("attach-session", "-t", pane),
            ("display-message", "-d", "2500", _WAY_BACK),
        ])  # fmt: skip
        os.execvpe(argv[0], argv, {name: value for name, value in os.environ.items() if name != "TMUX"})
    from ait.monitor import garbage
    from ait.monitor.remote.serving import RemoteEnd, adopt_environment

    # No program that we start may read the requests, write among the answers, or hold the connection open.
    requests, answers = os.dup(0), os.dup(1)
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    adopt_environment(tmux)
    garbage.collect_from_now_on()
    RemoteEnd(tmux, open(answers, "wb", closefd=False)).serve(requests)  # noqa: SIM115 - its threads outlast us
