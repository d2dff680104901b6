"""`ait watch`"""

import os
import queue
import select
import stat
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import click

from ait import config
from ait.cli.headless import SignalError, TroubleReporter, running
from ait.cli.options import chosen_board, host_option, json_option, socket_option
from ait.monitor.alerts.events import Event
from ait.monitor.feed import Duty
from ait.text import counted

_STDOUT = 1


@click.command("watch")
@json_option
@socket_option
@host_option
def command(as_json: bool) -> None:
    """Be a monitor with no screen: print a line for each event, give the alerts, and run the automatic reviews.

    It runs until a signal ends it, or its output is closed.
    """
    board = chosen_board(config.load(), Duty.HEADLESS)
    news: queue.SimpleQueue[Event | bool] = queue.SimpleQueue()
    board.listener, board.alerts.listener = lambda: news.put(True), news.put
    threading.Thread(target=_when_reader_goes, args=(lambda: news.put(False),), daemon=True).start()
    troubles, has_begun = TroubleReporter(board), False
    with suppress(SignalError, BrokenPipeError), running(board):
        while item := news.get():
            if board.crash:
                raise board.crash
            if isinstance(item, Event):
                _print(
                    item.as_json() if as_json else f"{time.strftime('%F %T', time.localtime(item.time))}  {item.line}"
                )
            troubles.report()
            if not has_begun and (has_begun := board.alerts.has_begun):
                click.echo(f"Watching {counted(len(board.rows()), 'agent')}.", err=True)


def _print(line: str) -> None:
    """Past Python's buffer, which would complain at exit of a pipe that has closed."""
    data = f"{line}\n".encode()
    while data:
        data = data[os.write(_STDOUT, data) :]


def _when_reader_goes(then: Callable[[], None]) -> None:
    """Otherwise `ait watch | head -1` would last until the second event."""
    if stat.S_ISFIFO(os.fstat(_STDOUT).st_mode):
        poll = select.poll()
        poll.register(_STDOUT, select.POLLERR | select.POLLHUP)
        poll.poll()
        then()
