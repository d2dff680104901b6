"""What `ait watch` and `ait wait` share: a board with no screen, whose troubles go to standard error."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from ait.monitor import garbage
from ait.monitor.board import Board
from ait.text import one_line


class SignalError(BaseException):
    """We were told to end. Its argument is the signal's number."""


@contextmanager
def running(board: Board) -> Iterator[None]:
    def end(number: int, _frame: object) -> None:
        for each in heeded:
            signal.signal(each, signal.SIG_DFL)
        raise SignalError(number)

    _wake_on_signals(board)
    # What `nohup` ignores stays ignored.
    heeded = [s for s in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if signal.getsignal(s) is not signal.SIG_IGN]
    for number in heeded:
        signal.signal(number, end)
    try:
        board.start()
        board.start_the_rest()
        garbage.collect_from_now_on()
        yield
    finally:
        board.stop()


def _wake_on_signals(board: Board) -> None:
    """A signal that comes just as the main thread begins to wait for news is handled only when that wait ends."""
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing)

    def wake() -> None:
        while os.read(reading, 1):
            board.listener()

    threading.Thread(target=wake, daemon=True).start()


class TroubleReporter:
    """Says each once, for as long as it lasts."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._said: set[str] = set()

    def report(self) -> None:
        views = self._board.views().items()
        now = {f"{name}: {view.trouble}" if name else view.trouble for name, view in views if view.trouble}
        now |= {view.warning for _, view in views if view.warning}
        for trouble in (*sorted(now - self._said), *self._board.alerts.new_warnings()):
            with suppress(OSError):
                click.echo(f"ait: {one_line(trouble)}", err=True)
        self._said = now
