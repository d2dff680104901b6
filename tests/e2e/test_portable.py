"""What macOS does differently, as far as it can be staged on Linux."""

import os
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest
import watchfiles

from ait.capture import processes
from ait.capture.agent import Agent, Session, Sighting
from ait.capture.panes.listing import Pane
from ait.capture.processes import portable
from ait.capture.sessions import environment, joining
from ait.capture.sessions.candidates import Candidates, SessionFinder
from ait.capture.tracking.tracker import Tracker
from ait.config import Settings
from ait.models import accounts
from ait.shadow.pane.waker import Waker
from ait.tmux import control
from ait.tmux.clients import clients
from tests.support.waiting import NEVER, wait_for


@pytest.fixture(autouse=True)
def by_psutil(monkeypatch):
    monkeypatch.setattr(processes, "_system", lambda: portable)


@pytest.fixture
def hidden_child(tmp_path):
    """Starts a stand-in for `launcher gemini`, whose child shows no environment. Returns the child."""
    started = []

    def start(launcher, script):
        (tmp_path / script).write_text("env -i cat; true")
        (tmp_path / "bin").mkdir()
        shutil.copy(shutil.which("true"), tmp_path / "bin/gemini")
        argv = [shutil.copy(shutil.which("sh"), tmp_path / launcher), tmp_path / script]
        env = {"PATH": f"{tmp_path}/bin:{os.defpath}", "ACCOUNT": "work"}
        started.append(subprocess.Popen(argv, stdin=subprocess.PIPE, env=env))

        def child():
            found = filter(None, map(processes.process, processes.children(started[0].pid)))
            return next((each for each in found if each.argv == ("cat",)), None)

        return wait_for(child)

    yield start
    for process in started:
        process.communicate()


def test_the_option_reaches_a_shadows_process(desk, tmux, pytestconfig):
    if not pytestconfig.getoption("portable"):
        pytest.skip("needs --portable")
    shadow = desk.shadow(desk.agent(), "--model", "none")
    tmux.wait_for_text(shadow, "no model")
    assert "psutil" in Path(f"/proc/{tmux.show(shadow, '#{pane_pid}')}/maps").read_text()


def test_a_tick_scans_the_processes_once(desk, tmux, monkeypatch):
    for _ in range(3):
        desk.agent(in_shell=True)
    scans, pids = [], psutil.pids
    monkeypatch.setattr(psutil, "pids", lambda: scans.append(1) or pids())
    tracker = Tracker(tmux, Settings())
    tracker.tick()
    assert (len(tracker.agents()), len(scans)) == (3, 1)


def test_a_jump_moves_a_control_mode_client_and_nothing_is_written_to_it(desk, tmux):
    here, there = tmux.start("cat"), tmux.start("cat")
    desk.terminal([*tmux.argv, "-CC", "attach", "-t", here])
    wait_for(lambda: clients(tmux, with_control=True))
    assert control.jump(tmux, there) is None
    assert tmux.run("list-clients", "-F", "#{pane_id}").split() == [there]
    assert clients(tmux) == []


@pytest.mark.parametrize("error", [SystemError, RuntimeError])
def test_a_fault_in_psutils_c_code_gives_nothing(monkeypatch, error):
    def refuse(_):
        raise error

    for name in ("cmdline", "environ"):
        monkeypatch.setattr(psutil._psplatform.Process, name, refuse)
    assert (processes.process(os.getpid()), processes.environ(os.getpid())) == (None, {})


@pytest.mark.parametrize(
    ("launcher", "script", "account"), [("node", "gemini", "work"), ("node", "dotenv", None), ("sh", "gemini", None)]
)
def test_only_the_clis_own_launcher_tells_a_hidden_account(hidden_child, tmp_path, launcher, script, account):
    found = accounts.followed(Agent("key", "gemini", str(tmp_path), process=hidden_child(launcher, script)))
    assert (found and found.env["ACCOUNT"]) == account


@pytest.mark.parametrize(("how", "joined"), [("start time", False), ("hook", True)])
def test_with_a_hidden_environment_no_join_rests_on_times(hidden_child, monkeypatch, how, joined):
    sighting = Sighting(Pane("%1", 1), "gemini", hidden_child("sh", "wrapper"), "/")
    session = Session("gemini", "one", "/chat", how)
    finder = SessionFinder(lambda _: {"%1": Candidates(session, (session,))})
    monkeypatch.setattr(joining, "_finder", lambda _: finder)
    assert environment.variable(sighting, "ACCOUNT") == "work"
    assert bool(joining.join([sighting])) is joined


def test_a_shadow_is_woken_by_a_write_that_the_system_does_not_report(tmp_path, monkeypatch):
    watch, silent, transcript = watchfiles.watch, tmp_path / "silent", tmp_path / "rollout.jsonl"
    silent.mkdir()
    monkeypatch.setattr(watchfiles, "watch", lambda *_, **options: watch(silent, **options))
    waker = Waker()
    with transcript.open("w", buffering=1) as held:
        waker.follow([transcript])
        held.write("{}\n")
        try:
            assert waker.wait(NEVER)
        finally:
            waker.stop()
