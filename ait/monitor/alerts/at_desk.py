"""The alerts for somebody who is near: the terminals' bell, or the desktop's notifications."""

import os
import shutil
import subprocess
from contextlib import suppress

from ait.monitor.alerts.events import Event
from ait.tmux.clients import clients, write_to
from ait.tmux.server import Tmux, TmuxError

_APPLESCRIPT = "on run {title, body}\ndisplay notification body with title title\nend run"


def ring(tmux: Tmux) -> None:
    # The leader may be hidden in a session that nobody is attached to, so its own terminal is the last resort.
    terminals = []
    with suppress(TmuxError):
        terminals = [client.tty for client in clients(tmux)]
    if not any([write_to(tty, "\a") for tty in terminals]):  # noqa: C419 - every terminal must ring
        write_to("/dev/tty", "\a")


def show_on_desktop(event: Event) -> bool:
    if shutil.which("notify-send"):
        # Its body is markup, after C-style escapes have been undone.
        import html

        argv = ["notify-send", "--app-name=ait", "--", event.title, html.escape(event.body).replace("\\", "\\\\")]
    else:
        argv = ["osascript", "-e", _APPLESCRIPT, "--", event.title, event.body]
    try:
        with open(os.devnull, "r+b") as nothing:
            return subprocess.run(argv, stdin=nothing, stdout=nothing, stderr=nothing, timeout=3).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
