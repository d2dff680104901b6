"""Opens a shadow's pane and binds it to its agent."""

import fcntl
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from ait.capture.agent import Agent
from ait.capture.panes import listing
from ait.config import Settings
from ait.errors import AitError
from ait.shadow.pane import handoff
from ait.text import one_line
from ait.tmux.action_server import ActionServer
from ait.tmux.server import Tmux, TmuxError, literal

AGENT_COLUMNS = 80
LEAST_AGENT_COLUMNS = 60
LEAST_SHADOW_COLUMNS = 40
START_DEADLINE = 15.0


class Opened(Struct, frozen=True):
    pane: str
    message: str


def open_shadow(
    tmux: Tmux, settings: Settings, agent: Agent, *, cli: str | None = None, task: str | None = None, eager: bool = True
) -> Opened:
    """Give the agent a shadow, unless it has one. The focus stays where it is."""
    with _one_launcher_at_a_time(tmux):
        listed = listing.list_panes(tmux)
        if not any((pane.id, pane.pid, pane.dead) == (agent.pane.id, agent.pane.pid, False) for pane in listed):
            raise AitError("That agent's pane has closed.")
        shadows = listing.shadows(listed)
        if existing := shadows.get(agent.key) or shadows.get(agent.pane.id):
            return Opened(existing, f"This agent already has a shadow, in pane {existing}. Close it to open another.")
        file = handoff.write(handoff.Handoff(agent, settings, cli, task, eager))
        try:
            pane, where = _new_pane(tmux, settings, agent, file)
        except BaseException:
            file.unlink(missing_ok=True)
            raise
        with _killed_on_failure(tmux, pane, file):
            ActionServer(tmux).cmd_list([
                # With synchronize-panes on, what the user types to the shadow would reach the agent.
                ("set-option", "-p", "-t", pane, "synchronize-panes", "off"),
                ("set-option", "-pF", "-t", pane, listing.SHADOW_SELF, listing.OWN_IDENTITY),
                ("set-option", "-p", "-t", pane, listing.SHADOW_KEY, agent.key),
                # Until the shadow takes over, its pane outlives it, so that we can read why it failed.
                ("set-option", "-p", "-t", pane, "remain-on-exit", "on"),
                ("set-option", "-p", "-t", pane, listing.SHADOW_TARGET, agent.pane.id),
            ])  # fmt: skip
    with _killed_on_failure(tmux, pane, file):
        _await_start(tmux, pane, file)
    return Opened(pane, f"Opened a shadow {where}.")


def close_shadow(tmux: Tmux, agent: Agent) -> None:
    if pane := agent.shadow:
        # Checked inside tmux, in one step with the kill, since by now the pane may hold something else.
        still_bound = f"#{{==:#{{{listing.SHADOW_TARGET}}},{agent.pane.id}}}"
        ActionServer(tmux).pane(pane).cmd("if-shell", "-F", still_bound, f"kill-pane -t {pane}")


def shadow_columns(settings: Settings, columns: int) -> int | None:
    """How much of the agent's width the shadow takes, or None if it gets a window of its own."""
    if settings.shadow_placement == "window":
        return None
    spare = columns - 1  # The border takes a column.
    width = min(settings.shadow_width, max(LEAST_SHADOW_COLUMNS, spare - AGENT_COLUMNS))
    if spare - width >= LEAST_AGENT_COLUMNS:
        return width
    return min(width, spare // 2) if settings.shadow_placement == "split" else None


@contextmanager
def _one_launcher_at_a_time(tmux: Tmux) -> Iterator[None]:
    """The lock is on the socket's folder: every launcher for this server can find it, and it leaves no file."""
    folder = os.open(Path(tmux.run("display-message", "-p", "#{socket_path}").rstrip("\n")).parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


@contextmanager
def _killed_on_failure(tmux: Tmux, pane: str, file: Path) -> Iterator[None]:
    try:
        yield
    except BaseException:
        file.unlink(missing_ok=True)
        with suppress(TmuxError):
            ActionServer(tmux).pane(pane).kill()
        raise


def _new_pane(tmux: Tmux, settings: Settings, agent: Agent, file: Path) -> tuple[str, str]:
    target = agent.pane.id
    facts = tmux.run("display-message", "-p", "-t", target, "#{session_id} #{window_zoomed_flag} #{window_layout}")
    if len(facts.split()) != 3:
        raise TmuxError("That agent's pane has closed.")
    session, zoomed, layout = facts.split()
    # A zoomed pane reports the window's width. The layout has the one that it will go back to.
    cell = re.search(rf"(\d+)x\d+,\d+,\d+,{target[1:]}(?![\dx])", layout)
    width = shadow_columns(settings, int(cell[1]) if cell else agent.pane.width)
    words = ["-d", "-P", "-F", "#{pane_id}", "-c", literal(agent.cwd or "/")]
    if path := os.environ.get("PYTHONPATH"):
        words += ["-e", "PYTHONPATH=" + os.pathsep.join(map(os.path.abspath, path.split(os.pathsep)))]
    # -P, or a folder named `ait` in the agent's repository would be run in place of ours.
    words += [sys.executable, "-P", "-m", "ait.cli.pane", str(file)]
    # Not libtmux's `split` and `new_window`: they hand the command to a shell, and then list the panes again.
    server = ActionServer(tmux)
    if width:
        keep_zoom = ["-Z"] if zoomed == "1" else []
        return server.pane(target).cmd("split-window", "-h", "-l", width, *keep_zoom, *words).stdout[0], "beside it"
    name = one_line(f"shadow-{agent.project or agent.name}", 30)
    return server.cmd("new-window", "-n", literal(name), *words, target=f"{session}:").stdout[0], f"in window {name}"


def _await_start(tmux: Tmux, pane: str, file: Path) -> None:
    started = time.monotonic()
    while file.exists():
        waited = time.monotonic() - started
        # Asking tmux takes CPU from the shadow, so it is done only once the start is overdue.
        if waited > 0.5 and tmux.run("display-message", "-p", "-t", pane, "#{pane_dead}").strip() != "0":
            output = tmux.run_all([("capture-pane", "-pJ", "-S", "-50", "-t", pane)], partial=True)
            lines = [line for line in output.splitlines() if line.strip() and not line.startswith("Pane is dead")]
            raise AitError(f"The shadow did not start: {one_line(lines[-1], 300) if lines else 'it ended at once'}")
        if waited > START_DEADLINE:
            raise AitError(f"The shadow did not start within {START_DEADLINE:.0f} s.")
        time.sleep(0.02)
