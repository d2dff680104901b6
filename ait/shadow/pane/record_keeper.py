"""Keeps the followed agent's record fresh beside an agent shadow, and has its summary written when it ends."""

import threading
from collections.abc import Callable
from contextlib import suppress

from ait import log
from ait.capture.agent import Agent
from ait.capture.transcript import reading
from ait.config import Settings
from ait.errors import AitError
from ait.record.advancing import advance
from ait.record.marks import mark_of
from ait.shadow.pane.final_summary import FinalSummary
from ait.shadow.pane.waker import POLL, REST, Waker
from ait.store import Mark, Store


class RecordKeeper:
    def __init__(self, observe: Callable[[], Agent], settings: Settings, store: Store) -> None:
        self._observe, self._store = observe, store
        self._mark = Mark()
        self._summary = FinalSummary(settings, store)
        self._waker = Waker()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._stopped = False

    def start(self) -> None:
        self._thread.start()

    def finish(self) -> None:
        """The followed agent has ended: start its summary."""
        self._summary.write()
        self.stop()

    def stop(self) -> None:
        self._stopped = True
        self._waker.poke()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        while not self._stopped:
            seconds = POLL
            try:
                seconds = self._look()
            except AitError:
                pass  # The agent is ending, or the store is busy. The next look tries again.
            except Exception as error:
                # The pane belongs to the shadow's CLI, so the event log is the only place to say it.
                with suppress(AitError):
                    self._store.log.add("", "fault", log.fault("following an agent for its agent shadow", error))
                seconds = REST
            self._waker.wait(seconds)
        self._waker.stop()

    def _look(self) -> float:
        agent = self._observe()
        self._mark = mark_of(agent, advance(self._store, agent).overview, self._mark)
        self._summary.note(agent, self._mark)
        self._waker.follow(reading.watch_paths(agent.session) if agent.session else ())
        return self._waker.interval(agent.verdict.state, moved=False)
