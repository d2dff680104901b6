"""Runs a full coding agent as a shadow, in this pane."""

import os
import signal
import subprocess

from ait.capture.tracking.survey import Observer
from ait.errors import AitError
from ait.models.scratch import scratch
from ait.shadow.pane import agent_shadow
from ait.shadow.pane.handoff import Handoff
from ait.shadow.pane.record_keeper import RecordKeeper
from ait.shadow.pane.supervisor import Supervisor
from ait.store import Store
from ait.tmux.server import Tmux


def host(tmux: Tmux, order: Handoff, supervisor: Supervisor) -> None:
    """Return when the user quits the agent. If we end first, the scratch folder's janitor ends it."""
    with scratch() as place:
        launch = agent_shadow.command(order, place.folder)
        # Ctrl-C is for the agent. A handler, unlike SIG_IGN, is not inherited.
        signal.signal(signal.SIGINT, lambda *_: None)
        try:
            child = subprocess.Popen(launch.argv, env=launch.env, cwd=launch.cwd)
        except OSError as error:
            raise AitError(f"Cannot run {launch.argv[0]}: {error.strerror}.") from error
        place.end_with(child, group=False)  # Its own children are hung up on when the pane closes.
        # There is no shell here to type `fg` in, so Ctrl-Z is undone at once.
        signal.signal(signal.SIGTSTP, lambda *_: os.killpg(0, signal.SIGCONT))

        observer = Observer(tmux, order.settings, order.agent.pane.id, order.agent.key)
        keeper = RecordKeeper(observer.look, order.settings, Store())
        supervisor.on_close(lambda ended: keeper.finish() if ended else keeper.stop())
        keeper.start()
        code = child.wait()
    if 0 < code < 128:
        raise AitError(f"{order.cli} ended with exit code {code}.")
