"""Ctrl-Z, another agent in the same pane, and `fg`."""

import os
import shlex
import shutil
import signal
import sys

import pytest

from ait.capture.tracking.survey import Observer
from ait.capture.tracking.tracker import Tracker
from ait.config import Settings
from ait.errors import AitError
from ait.monitor.rows import Row
from ait.monitor.sources import Keystroke, LocalSource
from tests.capture.screen.recordings import recording
from tests.e2e.test_lifecycle import as_if_in, found, no_model  # noqa: F401
from tests.support.standin import StandIn
from tests.support.terminal import run_ait
from tests.support.waiting import wait_for


def suspend(tmux, agent):
    seen = found(tmux, agent)
    os.killpg(seen.process.pid, signal.SIGTSTP)
    wait_for(lambda: tmux.show(agent.pane, "#{pane_current_command}") == "sh")
    return seen


def successor(desk, first):
    second = StandIn(desk.folder / "successor")
    second.pane = first.pane
    desk.tmux.press(first.pane, shlex.join([sys.executable, str(desk.program), str(second.folder)]), "C-j")
    second.cue("prompt", "the second task")
    desk.tmux.wait_for_text(first.pane, "the second task")
    return second


def test_each_agent_of_a_pane_keeps_its_own_row_and_shadow(desk, tmux):
    first = desk.agent(in_shell=True, size=(300, 40))
    first.cue("prompt", "the first task")
    tmux.wait_for_text(first.pane, "the first task")
    shadow = desk.shadow(first)
    (before,) = desk.ls()
    suspend(tmux, first)
    second = successor(desk, first)

    front, behind = desk.ls()
    assert (front["state"], front["shadow"]) == ("working", None)
    assert (behind["state"], behind["shadow"], behind["transcript"]) == ("unknown", shadow, before["transcript"])
    assert behind["detail"].startswith("Suspended")
    other = desk.shadow(second)
    for pane, own, foreign in ((shadow, "first", "second"), (other, "second", "first")):
        shown = run_ait("capture", env=as_if_in(tmux, pane)).stdout
        assert f"the {own} task" in shown
        assert f"the {foreign} task" not in shown
    assert "the second task" not in run_ait("context", env=as_if_in(tmux, shadow)).stdout

    second.cue("exit")
    wait_for(lambda: other not in tmux.panes())
    tmux.press(first.pane, "fg", "C-j")
    wait_for(lambda: [(row["state"], row["shadow"]) for row in desk.ls()] == [("working", shadow)])


def test_a_running_watch_sees_a_swap_that_leaves_the_panes_command_as_it_was(desk, tmux, monkeypatch):
    monkeypatch.setattr("ait.capture.panes.finder.STARTING_SECONDS", 0)
    first, tracker = desk.agent(in_shell=True), Tracker(tmux, Settings())

    def rows():
        tracker.hurry()
        tracker.tick()
        return {agent.key: Row(agent).word for agent in tracker.agents()}

    (key,) = rows()
    seen = suspend(tmux, first)
    successor(desk, first)
    assert (rows()[key], sorted(rows().values())) == ("suspended", ["suspended", "working"])
    os.kill(seen.process.pid, signal.SIGKILL)
    wait_for(lambda: list(rows().values()) == ["working"])


def test_no_key_or_kill_meant_for_a_suspended_agent_reaches_its_pane(desk, tmux, store):
    seen = suspend(tmux, desk.agent(in_shell=True))
    source = LocalSource(tmux, Settings(), store)
    for act in (lambda: source.type_keys(seen, [Keystroke("y", False)]), lambda: source.kill(seen)):
        with pytest.raises(AitError, match="suspended"):
            act()


@pytest.mark.parametrize(("next_agent", "reconnects"), [("codex", False), ("claude", True)])
def test_behind_ssh_another_cli_or_another_connection_is_another_agent(tmux, tmp_path, next_agent, reconnects):
    ssh = shutil.copy(shutil.which("cat"), tmp_path / "ssh")
    os.mkfifo(tmp_path / "remote")
    pane = tmux.start("sh", "-i", cwd=tmp_path, size=(200, 60))
    anyone = Observer(tmux, Settings(), pane)

    def connect():
        tmux.press(pane, f"{ssh} remote", "Enter")
        return open(tmp_path / "remote", "w", buffering=1)

    def draw(remote, agent):
        remote.write("\x1b[2J\x1b[H" + recording(f"{agent}/idle-finished-turn")["screen"].rstrip() + "\n")

        def seen():
            try:
                return (found := anyone.look()).name == agent and found
            except AitError:
                return None

        return wait_for(seen, explain=lambda: tmux.screen(pane))

    remote = connect()
    follower = Observer(tmux, Settings(), pane, draw(remote, "claude").key)
    assert follower.look().name == "claude"
    if reconnects:
        remote.close()
        wait_for(lambda: tmux.show(pane, "#{pane_current_command}") == "sh")
        remote = connect()
    with remote:
        draw(remote, next_agent)
        with pytest.raises(AitError, match="no longer shows"):
            follower.look()
