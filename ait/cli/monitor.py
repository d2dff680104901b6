"""`ait monitor`"""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

import click

from ait import config
from ait.capture.panes.listing import MONITOR_KIND
from ait.cli.options import (
    chosen_board,
    host_option,
    require_terminal,
    socket_option,
)
from ait.monitor.feed import Duty
from ait.tmux.server import Tmux, TmuxError

popup_option = click.option("--popup", is_flag=True, help="Quit after a jump, as suits tmux's display-popup.")


@click.command("monitor")
@popup_option
@socket_option
@host_option
def command(popup: bool) -> None:
    """Show the agents of all tmux sessions, with a live preview and advice. Press ? for the keys."""
    run("monitor", popup)


def run(kind: str, popup: bool) -> None:
    require_terminal()
    gc.disable()
    # A repaint waits for Textual's next frame. Its clock stops while nothing changes, so a fast one costs nothing.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    settings = config.load()
    board = chosen_board(settings, Duty.MONITOR)
    with _stamped(kind):
        try:
            board.start(meanwhile=lambda: import_module("ait.tui.monitor.screen"))
            from ait.tui.app import AitApp
            from ait.tui.monitor.screen import MonitorScreen

            AitApp(settings, lambda: MonitorScreen(board, mini=kind == "minimonitor", popup=popup)).run_to_end()
        finally:
            board.stop()


@contextmanager
def _stamped(kind: str) -> Iterator[None]:
    """Mark our own pane, on our own server, which need not be the one that we watch."""

    def stamp(*words: str) -> None:
        if os.environ.get("TMUX") and (pane := os.environ.get("TMUX_PANE")):
            with suppress(TmuxError):
                Tmux().run("set-option", "-p", "-t", pane, *words)

    stamp(MONITOR_KIND, f"{kind}:{os.getpid()}")
    try:
        yield
    finally:
        stamp("-u", MONITOR_KIND)
