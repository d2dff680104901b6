"""Runs a full coding agent as a shadow, in this pane, and carries its concerns into the store."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from ait.capture.tracking.survey import Observer
from ait.errors import AitError
from ait.paths import state_dir
from ait.shadow import skills
from ait.shadow.pane import agent_shadow
from ait.shadow.pane.agent_advice import AdviceCollector
from ait.shadow.pane.handoff import Handoff
from ait.shadow.pane.supervisor import Supervisor
from ait.store import Store
from ait.tmux.server import Tmux


def host(tmux: Tmux, order: Handoff, supervisor: Supervisor) -> None:
    """Return when the user quits the agent."""
    assert order.cli
    settings = order.settings
    followed = Observer(tmux, settings, order.agent.pane.id)
    agent = followed.look()
    instructions = skills.agent_shadow_instructions(skills.load(Path(agent.cwd)), settings.persona)
    backend, _, model = (settings.model or "").partition(":")

    scratch = Path(tempfile.mkdtemp(dir=state_dir("scratch")))
    supervisor.on_close(lambda _: shutil.rmtree(scratch, ignore_errors=True))
    launch = agent_shadow.command(
        order.cli, model if backend == f"cli/{order.cli}" else None, agent, instructions, scratch
    )
    # Ctrl-C is for the agent. A handler, unlike SIG_IGN, is not inherited.
    signal.signal(signal.SIGINT, lambda *_: None)
    try:
        child = subprocess.Popen(launch.argv, env=launch.env, cwd=launch.cwd)
    except OSError as error:
        raise AitError(f"Cannot run {launch.argv[0]}: {error.strerror}.") from error
    supervisor.on_close(lambda _: _end(child))
    # There is no shell here to type `fg` in, so Ctrl-Z is undone at once.
    signal.signal(signal.SIGTSTP, lambda *_: os.killpg(0, signal.SIGCONT))

    collector = AdviceCollector(
        followed.look, Observer(tmux, settings, os.environ["TMUX_PANE"], shadow=True).look, settings, Store()
    )
    supervisor.on_close(lambda ended: collector.finish() if ended else collector.stop())
    collector.start()
    if (code := child.wait()) > 0 and code < 128:
        raise AitError(f"{order.cli} ended with exit code {code}.")


def _end(child: subprocess.Popen[bytes]) -> None:
    """Its own children are hung up on when the pane closes."""
    child.terminate()
    with suppress(subprocess.TimeoutExpired):
        child.wait(0.3)
    child.kill()
