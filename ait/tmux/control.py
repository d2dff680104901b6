"""What the user can do to an agent's pane from a monitor. `ait.shadow` may not import this."""

import os
import subprocess
from collections.abc import Callable, Sequence

from ait.errors import AitError
from ait.tmux.action_server import ActionServer
from ait.tmux.clients import clients
from ait.tmux.server import Tmux


def jump(tmux: Tmux, pane: str) -> str | None:
    """Bring the pane into the user's view. If no terminal is attached, return the session to attach to."""
    rows = tmux.run("list-panes", "-a", "-f", f"#{{==:#{{pane_id}},{pane}}}", "-F", "#{session_id} #{window_id}")
    places = dict(row.split() for row in rows.splitlines())
    if not places:
        raise AitError("That agent's pane has closed.")
    client = next(iter(clients(tmux, with_control=True)), None)
    # A window can belong to several sessions. Staying in the user's own leaves the others' terminals alone.
    session = client.session_id if client and client.session_id in places else next(iter(places))
    commands: list[Sequence[str]] = [
        ("select-window", "-t", f"{session}:{places[session]}"),
        ("select-pane", "-t", pane),
    ]
    if client:
        commands.append(("switch-client", "-c", client.tty, "-t", session))
    ActionServer(tmux).cmd_list(commands)
    return None if client else session


def attach(tmux: Tmux, session: str) -> None:
    """Hand this terminal to tmux until the user detaches."""
    environment = {name: value for name, value in os.environ.items() if name not in ("TMUX", "TMUX_PANE")}
    subprocess.run([*tmux.argv, "attach-session", "-t", session], env=environment, check=False)


def kill(tmux: Tmux, pane: str, pid: int) -> None:
    """Close the pane, provided that it still runs the process that the user was asked about."""
    _require(tmux, pane, pid)
    ActionServer(tmux).pane(pane).kill()


def type_keys(
    tmux: Tmux, pane: str, pid: int, keys: Sequence[tuple[str, bool]], may_send: Callable[[], bool] = lambda: True
) -> bool:
    """Pass on keys that the user typed in typing mode: text, or a tmux key name where the flag is set.

    This is the only code that sends anything to a pane. It does without libtmux, which would need a paste in a file.
    `may_send` is asked at the last moment, and its answer is returned.
    """
    if _require(tmux, pane, pid, "#{pane_synchronized}") == "1":
        raise AitError("synchronize-panes is on in that window, so other panes would get these keys too.")
    if not may_send():
        return False
    for key, named in keys:
        if named:
            tmux.run("send-keys", "-t", pane, key)
        elif len(key) == 1:
            tmux.run("send-keys", "-t", pane, "-l", "--", key)
        else:
            # A bracketed paste, so that a line break in it does not submit the prompt.
            buffer = f"ait-{os.getpid()}"
            tmux.run_all([("load-buffer", "-b", buffer, "-"), ("paste-buffer", "-dp", "-b", buffer, "-t", pane)], key)
    return True


def _require(tmux: Tmux, pane: str, pid: int, also: str = "") -> str:
    """Pane ids are reused when tmux restarts, and keep their value when a pane is respawned."""
    found, _, rest = tmux.run("display-message", "-p", "-t", pane, f"#{{pane_pid}} {also}").partition(" ")
    if found != str(pid):
        raise AitError("That agent's pane has closed.")
    return rest.strip()
