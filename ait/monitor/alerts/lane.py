"""Work that is done in order on a thread of its own, so that when it is slow it holds up nothing else."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from ait import log
from ait.errors import AitError
from ait.monitor.background import BackgroundTask


class Lane:
    def __init__(self, report: Callable[[str], None], backlog: int | None = None) -> None:
        """Of failures in a row, `report` gets the first. Past `backlog`, the oldest work is dropped."""
        self._report = report
        self._jobs: deque[Callable[[], object]] = deque(maxlen=backlog)
        self._task = BackgroundTask(self._work, lambda error: report(log.fault("giving an alert", error)))
        self._starting = threading.Lock()
        self._is_failing = False

    def add(self, job: Callable[[], object]) -> None:
        self._jobs.append(job)
        with self._starting:
            self._task.start()
        self._task.ask()

    def stop(self) -> None:
        self._jobs.clear()
        self._task.stop()

    def _work(self) -> None:
        with suppress(IndexError):
            while True:
                self._do(self._jobs.popleft())

    def _do(self, job: Callable[[], object]) -> None:
        failure = ""
        try:
            job()
        except AitError as error:
            failure = str(error)
        except Exception as error:
            failure = log.fault("giving an alert", error)
        if failure and not self._is_failing:
            self._report(failure)
        self._is_failing = bool(failure)
