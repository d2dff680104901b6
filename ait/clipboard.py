"""Puts text in a tmux buffer and on the system clipboard."""

import base64
import os
import shutil
import subprocess
from contextlib import suppress

from ait.errors import AitError
from ait.text import plain
from ait.tmux.clients import clients, write_to
from ait.tmux.server import Tmux, TmuxError

# Each tool, after the variable that shows it has a desktop to reach.
_TOOLS = (
    ("WAYLAND_DISPLAY", ("wl-copy",)),
    ("DISPLAY", ("xclip", "-selection", "clipboard")),
    ("DISPLAY", ("xsel", "--clipboard", "--input")),
    ("HOME", ("pbcopy",)),
)


def send(tmux: Tmux, text: str, *, system: bool = True) -> list[str]:
    """Send `text` by every route there is, and name those routes. No terminal confirms that it arrived."""
    from ait.tmux.action_server import ActionServer

    text = plain(text)
    routes = []
    with suppress(TmuxError):
        ActionServer(tmux).fill_buffer(text)
        routes.append("tmux buffer")
    if system and (tool := native_tool()) and _pipe(tool, text):
        routes.append(tool[0])
    # Not `load-buffer -w`: that crashes some builds of tmux 3.2 and 3.3, and sends nothing on 3.4.
    if system and (tty := terminal()) and write_to(tty, f"\x1b]52;c;{base64.b64encode(text.encode()).decode()}\a"):
        routes.append("terminal clipboard (OSC 52)")
    if not routes:
        raise AitError("Nothing was copied: neither tmux nor a clipboard could be reached. Run `ait doctor`.")
    return routes


def native_tool() -> tuple[str, ...] | None:
    return next((argv for needs, argv in _TOOLS if os.environ.get(needs) and shutil.which(argv[0])), None)


def terminal() -> str | None:
    """The user's real terminal, unless they have told tmux to keep programs away from its clipboard."""
    if not os.environ.get("TMUX"):
        return "/dev/tty"
    around_us = Tmux()
    with suppress(TmuxError):
        if around_us.run("show-options", "-sv", "set-clipboard").strip() != "off":
            return next((client.tty for client in clients(around_us)), None)
    return None


def _pipe(argv: tuple[str, ...], text: str) -> bool:
    # These tools stay behind to own the selection, so their output must not be a pipe that we wait on.
    quiet = subprocess.DEVNULL
    try:
        return subprocess.run(argv, input=text.encode(), stdout=quiet, stderr=quiet, timeout=2).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
