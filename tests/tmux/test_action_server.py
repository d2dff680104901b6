"""libtmux, against a real server."""

import subprocess
import sys

import pytest

from ait.tmux import server
from ait.tmux.action_server import ActionServer
from ait.tmux.server import NoServerError, TmuxError
from tests.support.running import processes_where
from tests.tmux.stalling import stalled


def clients_of(tmux):
    return processes_where(lambda process: {tmux.socket, "kill-pane"} <= set(process.cmdline()))


def test_a_stalled_server_is_given_up_on_and_no_client_stays(tmux, monkeypatch):
    pane = tmux.start("cat")
    with stalled(tmux), monkeypatch.context() as patch:
        patch.setattr(server, "DEADLINE", 0.3)
        with pytest.raises(TmuxError, match="did not answer"):
            ActionServer(tmux).pane(pane).kill()
        assert clients_of(tmux) == []


def test_no_client_stays_when_ait_quits_during_a_stall(tmux):
    program = f"""
import threading, psutil
from ait.tmux.action_server import ActionServer, Tmux
threading.Thread(target=ActionServer(Tmux({tmux.socket!r})).pane({tmux.start("cat")!r}).kill, daemon=True).start()
while not any(child.name() == "tmux: client" for child in psutil.Process().children()):
    pass
"""
    with stalled(tmux):
        subprocess.run([sys.executable, "-c", program], check=True, stdin=subprocess.DEVNULL)
        assert clients_of(tmux) == []


def test_failures_are_named(tmux, monkeypatch):
    with pytest.raises(NoServerError):
        ActionServer(tmux).pane("%7").kill()
    tmux.start("cat")
    with pytest.raises(TmuxError, match="kill-pane failed: can't find pane"):
        ActionServer(tmux).pane("%7").kill()
    with monkeypatch.context() as patch, pytest.raises(TmuxError, match="not installed"):
        patch.setenv("PATH", "")
        ActionServer(tmux).pane("%7").kill()


def test_a_monitor_and_a_shadow_start_without_libtmux():
    modules = "ait.cli.monitor, ait.tui.monitor.screen, ait.cli.pane, ait.tui.shadow_panel"
    program = f"import sys, {modules}; print('libtmux' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
