"""Textual's input thread asks ten times a second whether to exit. In a hidden pane that would be all our CPU."""

import select
import threading
from collections.abc import Callable

from textual.app import App

NAP_SECONDS = 3.0


class _SlowToAnswer(threading.Event):
    """While hidden, it answers that thread only when there is input to read, or after a nap."""

    def __init__(self, hidden: Callable[[], bool]) -> None:
        super().__init__()
        self._hidden = hidden

    def is_set(self) -> bool:
        if self._hidden() and not super().is_set() and threading.current_thread() is not threading.main_thread():
            select.select([0], [], [], NAP_SECONDS)
        return super().is_set()


def doze_while(app: App[None], hidden: Callable[[], bool]) -> None:
    if driver := app._driver:
        vars(driver)["exit_event"] = _SlowToAnswer(hidden)
