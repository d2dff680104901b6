"""Sets up the tour on a private tmux server, in a temporary home, and removes both afterwards."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
from libtmux import Server
from libtmux.exc import LibTmuxException, TmuxCommandNotFound

from ait.demo.actor import install
from ait.demo.reviewer import replayed_model
from ait.demo.scenes import SCENES, Scene, git
from ait.errors import AitError
from ait.tmux import control
from ait.tmux.server import Tmux, TmuxError, not_installed

_TMUX_CONF = """\
set -g default-terminal screen-256color
set -ga terminal-overrides ',*256col*:Tc'
set -g escape-time 10
set -g mouse on
set -g status-style 'bg=colour97,fg=colour231'
set -g status-format[0] ' #[bold]A replay.#[nobold] On the ✗ row, try r, d and c. Ctrl-b 0: back. q: end.'
"""
_KEPT = (
    "PATH",
    "PYTHONPATH",
    "TERM",
    "COLORTERM",
    "NO_COLOR",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TERMINFO",
    "TERMINFO_DIRS",
)


def tour() -> None:
    """Replaces this process's environment, so that nothing in the tour can reach the user's own settings or keys."""
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(1))
    # In /tmp, since the path of a socket is limited to about 100 bytes.
    temporary = tempfile.TemporaryDirectory(prefix="ait-demo-", dir="/tmp", ignore_cleanup_errors=True)
    with temporary as folder, replayed_model() as model:
        home = Path(folder).resolve()
        kept = {name: os.environ[name] for name in _KEPT if name in os.environ}
        os.environ.clear()
        os.environ.update(kept, HOME=str(home), SHELL="/bin/sh", AIT_AUTO_REVIEW="true", **model)
        (home / "tmux.conf").write_text(_TMUX_CONF, encoding="utf-8")
        tmux = Tmux(str(home / "tmux"))
        try:
            _cast(Server(socket_path=tmux.socket, config_file=str(home / "tmux.conf")), home)
            control.attach(tmux, "replay")
        except TmuxCommandNotFound as error:
            raise not_installed() from error
        except (LibTmuxException, OSError, subprocess.CalledProcessError) as error:
            raise AitError(f"Cannot set up the tour, which needs tmux and git: {error}") from error
        finally:
            with suppress(TmuxError):
                tmux.run("kill-server")
            _end_stragglers(home)


def _end_stragglers(home: Path) -> None:
    """A shadow's last act is to start its summary, which would make the home again after we had removed it."""
    for _ in range(5):
        everyone = psutil.process_iter(["environ"])
        ours = [p for p in everyone if (p.info["environ"] or {}).get("HOME") == str(home) and p.pid != os.getpid()]
        if not ours:
            return
        for process in ours:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(ours, timeout=1)


def _cast(server: Server, home: Path) -> None:
    columns, rows = os.get_terminal_size()
    monitor = shlex.join([sys.executable, "-P", "-m", "ait", "monitor"])
    session = server.new_session(
        "replay", window_name="monitor", window_command=f"{monitor}; tmux kill-server", x=columns, y=rows - 1
    )
    program = install(home, "ait.demo.scenes")
    for name, scene in SCENES.items():
        if not (folder := home / scene.project).exists():
            _make_project(folder, scene)
        command = shlex.join(["exec", sys.executable, str(program), name])
        session.new_window(name, start_directory=folder, window_shell=command, attach=False)


def _make_project(folder: Path, scene: Scene) -> None:
    folder.mkdir()
    for name, text in scene.files.items():
        (folder / name).write_text(text)
    git(folder, "init")
    git(folder, "checkout", "-b", "main")
    git(folder, "add", ".")
    # Made in the second that the agents start, it could pass for theirs.
    git(folder, "commit", "-m", "Start", GIT_COMMITTER_DATE="2020-01-01T00:00:00Z")
    git(folder, "checkout", "-B", scene.branch)
