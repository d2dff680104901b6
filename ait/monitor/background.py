"""A piece of work that is done on a thread of its own whenever it is asked for."""

import threading
from collections.abc import Callable


class BackgroundTask:
    """Requests that come while it runs add up to one more run."""

    def __init__(self, work: Callable[[], float | None], crashed: Callable[[Exception], None]) -> None:
        """`work` returns how soon it wants to run again unasked, or None."""
        self._work = work
        self._crashed = crashed
        self._asked = threading.Event()
        self._stopped = False
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def ask(self) -> None:
        self._asked.set()

    def stop(self) -> None:
        self._stopped = True
        self._asked.set()

    def _run(self) -> None:
        try:
            while not self._stopped:
                self._asked.clear()
                self._asked.wait(self._work())
        except Exception as error:
            self._crashed(error)
