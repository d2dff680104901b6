"""Ends a shadow when its agent ends. It runs in the shadow's own process, so it needs no monitor and no tmux hook."""

import os
import select
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ait.capture import processes
from ait.capture.agent import Agent
from ait.capture.panes import binding, listing
from ait.capture.screen.cleaning import clean
from ait.errors import AitError
from ait.shadow.pane.hidden_run import HiddenRun
from ait.tmux.server import NoServerError, Tmux, TmuxError

POLL_SECONDS = 0.4
POLLS_PER_TMUX_CALL = 10
"""A process nearly always ends with its pane, and asking after it costs far less than asking tmux."""
CLEANUP_SECONDS = 0.8
_HISTORY_LINES = 100


class Supervisor:
    def __init__(self, tmux: Tmux, agent: Agent) -> None:
        self._tmux = tmux
        self._agent = agent
        self._hidden_run = None if agent.process else HiddenRun(agent.name)
        self._cleanups: list[Callable[[bool], None]] = []
        self._closing = threading.Lock()

    def start(self) -> None:
        # kill-window hangs up on us and on the agent at once, and the summary is still due then.
        for number in (signal.SIGHUP, signal.SIGTERM):
            signal.signal(number, lambda *_: threading.Thread(target=self.close).start())
        threading.Thread(target=self._watch, daemon=True).start()

    def verify_stamp(self) -> None:
        try:
            if binding.followed(self._tmux) != (self._agent.pane.id, self._agent.key):
                raise AitError("This pane is stamped for another agent than the one that it was opened for.")
        finally:
            self._release_pane()

    def on_close(self, cleanup: Callable[[bool], None]) -> None:
        """`cleanup` is told whether the agent has ended. It must be quick. The last one given runs first."""
        self._cleanups.append(cleanup)

    def close(self) -> None:
        """Clean up and exit, from any thread. The pane closes with the process."""
        with self._closing:
            cleaning = threading.Thread(target=self._clean_up, daemon=True)
            cleaning.start()
            cleaning.join(CLEANUP_SECONDS)
            os._exit(0)

    def _clean_up(self) -> None:
        ended = self.has_ended()
        self._release_pane()
        for cleanup in reversed(self._cleanups):
            with suppress(AitError):
                cleanup(ended)

    def _release_pane(self) -> None:
        with suppress(TmuxError):
            self._tmux.run("set-option", "-p", "-t", os.environ["TMUX_PANE"], "remain-on-exit", "off")

    def _watch(self) -> None:
        wait_for_end(self._agent, self.has_ended)
        self.close()

    def has_ended(self) -> bool:
        agent = self._agent
        if agent.process and not processes.alive(agent.process):
            return True
        facts = listing.OWN_IDENTITY + " #{pane_dead} #{pane_current_command}"
        commands = [("display-message", "-p", "-t", agent.pane.id, facts)]
        if self._hidden_run:
            commands.append(("capture-pane", "-p", f"-S-{_HISTORY_LINES}", "-t", agent.pane.id))
        try:
            found = self._tmux.run_all(commands)
        except TmuxError as error:
            # A server that only stalls has ended nothing.
            return isinstance(error, NoServerError) or "can't find" in str(error)
        command = "" if agent.process else f"{agent.pane.command}\n"
        if not found.startswith(f"{agent.pane.id}:{agent.pane.pid} 0 {command}"):
            return True
        return self._hidden_run is not None and self._hidden_run.has_ended(clean(found.partition("\n")[2]))


def wait_for_end(agent: Agent, has_ended: Callable[[], bool]) -> None:
    """On Linux this sleeps until the process exits or its terminal hangs up. Elsewhere, and for ssh, it polls."""
    if agent.process and hasattr(os, "pidfd_open"):
        with suppress(OSError):
            events = select.poll()
            events.register(os.open(agent.pane.tty, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK), select.POLLHUP)
            events.register(os.pidfd_open(agent.process.pid), select.POLLIN)
            # Terminal names and pids are reused, so both must still be the agent's now that we hold them.
            if not has_ended():
                events.poll()
    while not has_ended():
        for _ in range(POLLS_PER_TMUX_CALL):
            time.sleep(POLL_SECONDS)
            if not (agent.process and processes.alive(agent.process)):
                break
