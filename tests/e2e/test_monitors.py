"""Both monitors in a real tmux, and tmux's own faults."""

import os
import re
import shutil
import signal
import sqlite3
import subprocess

import psutil
import pytest

from tests.capture.screen.recordings import recording
from tests.support.altered import altered_ait
from tests.support.running import processes_where
from tests.support.terminal import AIT
from tests.support.waiting import wait_for


def selected(tmux, monitor):
    return next((line for line in tmux.screen(monitor).splitlines() if line.startswith("│▌")), "")


@pytest.mark.parametrize("status_file", [True, False])
def test_states_follow_the_agent(desk, tmux, status_file):
    agent = desk.agent(status_file=status_file, in_shell=True)
    monitor = desk.monitor(until="1 idle")
    for cue, header in [
        (("prompt", "migrate"), "1 working"),
        (("ask", "python3 migrate.py"), "1 waiting"),
        (("resume",), "1 working"),
        (("finish", "Migrated."), "│▌ done"),
        (("exit",), "No agent is running"),
    ]:
        agent.cue(*cue)
        tmux.wait_for_text(monitor, header)


def test_enter_jumps_to_another_session(desk, tmux):
    agent = desk.agent()
    monitor = desk.monitor(until="1 idle")
    tmux.press(monitor, "Enter")
    wait_for(lambda: tmux.run("list-clients", "-F", "#{pane_id}").strip() == agent.pane)


def test_outside_tmux_enter_attaches_and_detaching_comes_back(desk, tmux):
    agent = desk.agent()
    terminal = desk.terminal([*AIT, "--socket", tmux.socket])
    wait_for(lambda: b"1 idle" in terminal.output)
    terminal.write("\r")
    client = wait_for(lambda: tmux.run("list-clients", "-F", "#{pane_id} #{client_tty}").split())
    assert client[0] == agent.pane
    terminal.output.clear()
    tmux.run("detach-client", "-t", client[1])
    wait_for(lambda: b"1 idle" in terminal.output)
    terminal.write("q")
    assert terminal.process.wait(20) == 0


def test_the_minimonitor_pins_and_selects_its_own_windows_agent(desk, tmux):
    desk.agent("urgent").cue("ask", "rm x")
    own = desk.agent("mine")
    mini = desk.monitor("minimonitor", beside=own.pane, until="1 waiting")
    wait_for(lambda: "◆ mine" in selected(tmux, mini))
    assert "◆ mine" in tmux.screen(mini).splitlines()[2]
    assert len(desk.ls()) == 2


def test_quitting_leaves_no_stamp_and_no_process(desk, tmux):
    desk.agent()
    options = tmux.run("show-options", "-g") + tmux.run("show-hooks", "-g")
    pane = tmux.start("sh", "-i")
    desk.attach(pane)
    tmux.type(pane, " ".join(AIT) + " monitor; echo code=$?\n")
    tmux.wait_for_text(pane, "1 idle")
    assert tmux.show(pane, "#{@aitask_monitor_kind}").startswith("monitor:")
    tmux.press(pane, "q")
    tmux.wait_for_text(pane, "code=0")
    assert tmux.show(pane, "#{@aitask_monitor_kind}") == ""
    assert psutil.Process(int(tmux.show(pane, "#{pane_pid}"))).children() == []
    assert tmux.run("show-options", "-g") + tmux.run("show-hooks", "-g") == options


def test_a_monitor_ends_with_its_pane(desk, tmux):
    desk.agent()
    monitor = desk.monitor(until="1 idle")
    process = psutil.Process(int(tmux.show(monitor, "#{pane_pid}")))
    tmux.run("kill-pane", "-t", monitor)
    wait_for(lambda: not process.is_running())


def test_typing_mode_passes_keys_only_until_it_is_left(desk, tmux):
    agent = desk.agent()
    monitor = desk.monitor(until="1 idle")
    tmux.press(monitor, "j", "i")
    tmux.wait_for_text(monitor, "TYPING")
    tmux.type(monitor, "q; -é#{x}")
    tmux.press(monitor, "M-Enter", "Enter", "C-c", "Up", "C-]", "j", "?")
    tmux.wait_for_text(monitor, "Keys")
    wait_for(lambda: agent.received == "q; -é#{x}\x1b\r\r\x03\x1b[A".encode(), explain=lambda: agent.received)


def test_typing_is_refused_where_panes_are_synchronized(desk, tmux):
    agent = desk.agent()
    tmux.run("set-option", "-w", "-t", agent.pane, "synchronize-panes", "on")
    monitor = desk.monitor(until="1 idle")
    tmux.press(monitor, "i", "y")
    tmux.wait_for_text(monitor, "synchronize-panes is on")
    assert agent.received == b""


def test_typing_does_not_pass_to_another_agent_when_its_own_ends(desk, tmux):
    first, second = desk.agent("first"), desk.agent("second")
    monitor = desk.monitor(until="2 idle")
    tmux.press(monitor, "i")
    tmux.wait_for_text(monitor, "TYPING")
    first.cue("exit")
    tmux.wait_for_text(monitor, "Typing mode ended")
    tmux.type(monitor, "xy and more")
    tmux.press(monitor, "Escape")
    wait_for(lambda: "Typing mode ended" not in tmux.screen(monitor))
    assert second.pane in tmux.panes()
    assert second.received == b""


def test_kill_asks_first(desk, tmux):
    spared, doomed = desk.agent("spared"), desk.agent("doomed")
    monitor = desk.monitor(until="2 idle")
    tmux.press(monitor, "x", "n", "j", "x", "y")
    wait_for(lambda: doomed.pane not in tmux.panes(), 15, lambda: tmux.screen(monitor))
    assert spared.pane in tmux.panes()


def test_the_diff_and_the_task_can_be_viewed(desk, tmux):
    project = desk.project()
    for name, text in {
        "aitasks/metadata/project_config.yaml": "",
        "aitasks/t7_discounts.md": "---\nstatus: Ready\n---\n# Fix discounts\n\nThey are *percentages*.\n",
        "aiplans/p7_discounts.md": "Multiply, then round.\n",
    }.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    desk.agent(name="agent-pick-7").claim_falsely()
    monitor = desk.monitor(until="t7 Fix discounts")
    tmux.press(monitor, "t")
    tmux.wait_for_text(monitor, "They are percentages.")
    assert "Multiply, then round." in tmux.screen(monitor)
    tmux.press(monitor, "q", "d")
    tmux.wait_for_text(monitor, "+    return subtotal - percent / 100")


def test_one_bell_rings_for_an_agent_out_of_sight_however_many_monitors_run(desk, tmux):
    watched, hidden = desk.agent("watched"), desk.agent("hidden")
    monitors = [desk.monitor("minimonitor", attach=False, until="2 idle") for _ in range(3)]
    terminal = desk.attach(watched.pane)

    def bells():
        return re.sub(rb"\x1b\][^\a\x1b]*\a", b"", bytes(terminal.output)).count(b"\a")

    for agent in (watched, hidden):
        agent.cue("prompt", "migrate")
        agent.cue("ask", "python3 migrate.py")
    wait_for(bells)
    for monitor in monitors:
        tmux.wait_for_text(monitor, "2 waiting")

    # The leader goes, and another takes over.
    tmux.run("kill-pane", "-t", monitors[0])
    hidden.cue("resume")
    tmux.wait_for_text(monitors[2], "1 working")
    assert bells() == 1
    hidden.cue("finish", "Done.")
    wait_for(lambda: bells() == 2)


# Its naps have no end, and it says when it has begun one.
DEEP_SLEEPER = """
from pathlib import Path
from ait.capture.tracking import watcher
watcher.FIRST_NAP = watcher.NAP = 1e6
serve = watcher.Watcher._serve
def announced(self, timeout):
    if timeout == watcher.NAP and self._following and self._requests.empty():
        (Path.home() / "asleep").touch()
    return serve(self, timeout)
watcher.Watcher._serve = announced
"""


def test_a_sleeping_monitor_wakes_when_it_is_seen(desk, tmux, home):
    agent = desk.agent()
    desk.monitor(until="1 idle")
    sleeper = tmux.start(*altered_ait(DEEP_SLEEPER), "monitor")
    wait_for((home / "asleep").exists)
    agent.cue("say", "Only the preview shows this.")
    tmux.run("switch-client", "-c", tmux.run("list-clients", "-F", "#{client_tty}").strip(), "-t", sleeper)
    tmux.wait_for_text(sleeper, "● Only the preview shows this.")


@pytest.fixture
def outer(tmux):
    """A second server, to hold a monitor while the first one fails."""
    server = type(tmux)(tmux.socket + "-outer")
    yield server
    server.run("kill-server")


def test_the_server_is_absent_starts_dies_and_reuses_pane_ids(desk, tmux, outer):
    monitor = outer.start(*AIT, "--socket", tmux.socket, "monitor")
    outer.wait_for_text(monitor, "No tmux server is running.")
    assert "ait demo" in outer.screen(monitor)
    first = desk.agent("before")
    first.claim_falsely()
    outer.wait_for_text(monitor, "✗ 1")
    tmux.run("kill-server")
    outer.wait_for_text(monitor, "No tmux server is running.")
    assert desk.agent("after").pane == first.pane
    outer.wait_for_text(monitor, "after")
    assert "✗" not in outer.screen(monitor)


def test_a_stalled_server_is_shown_as_such_while_the_keys_still_work(desk, tmux, outer):
    desk.agent("first"), desk.agent("second")
    monitor = outer.start(*AIT, "--socket", tmux.socket, "monitor")
    outer.wait_for_text(monitor, "2 idle")
    server = int(tmux.run("display-message", "-p", "#{pid}"))
    os.kill(server, signal.SIGSTOP)
    try:
        outer.press(monitor, "j")
        wait_for(lambda: "second" in selected(outer, monitor))
        outer.wait_for_text(monitor, "did not answer")
    finally:
        os.kill(server, signal.SIGCONT)
    outer.wait_for_text(monitor, "2 idle")


def test_odd_names_grouped_sessions_and_the_c_locale(desk, tmux):
    name = "日本 [bold]x #{pid};\ttab\nline"
    agent = desk.agent(name, name="[/x] \t\n;a")
    tmux.run("new-session", "-d", "-t", tmux.show(agent.pane, "#{session_id}"))
    plain = {"LANG": "C", "LC_ALL": "C"}
    listed = subprocess.check_output([*AIT, "--socket", tmux.socket, "ls"], env=os.environ | plain, text=True)
    assert listed.count("\n") == 1
    assert [row["cwd"] for row in desk.ls()] == [str(desk.project(name))]
    monitor = desk.monitor(env=plain, until="日本 [bold]x #{pid}; tab line")
    assert "[/x]" in tmux.screen(monitor)


def test_a_store_from_a_newer_release_is_reported_and_the_list_still_works(desk, tmux, home):
    (home / ".local/state/ait").mkdir(parents=True)
    with sqlite3.connect(home / ".local/state/ait/store.db") as store:
        store.execute("PRAGMA user_version = 999")
    desk.agent().claim_falsely()
    monitor = desk.monitor(until="1 idle")
    tmux.wait_for_text(monitor, "newer")
    assert "No fact check is open" not in tmux.screen(monitor)


def test_no_color(desk, tmux):
    desk.agent().cue("ask", "make")
    monitor = desk.monitor(env={"NO_COLOR": "1", "COLORTERM": "truecolor"}, until="Do you want")
    colours = re.findall(r"[34]8;2;(\d+);(\d+);(\d+)", tmux.run("capture-pane", "-pe", "-t", monitor))
    assert all(red == green == blue for red, green, blue in colours)
    assert "waiting" in selected(tmux, monitor), tmux.screen(monitor)


def test_the_demo_runs_the_real_checks_and_cleans_up(desk, tmux, home):
    pane = tmux.start("sh", "-c", " ".join(AIT) + " demo; cat", size=(140, 40))
    for text in ("A replay.", "1 waiting", "✓ 12 passed", "shares cart.py", "✗ 2"):
        tmux.wait_for_text(pane, text, 40)
    client = psutil.Process(int(tmux.show(pane, "#{pane_pid}"))).children(recursive=True)[-1]
    folder = client.environ()["HOME"]
    tmux.type(pane, "/failing\r")
    tmux.wait_for_text(pane, "gives 49.9, not 45")
    tmux.press(pane, "r")
    tmux.wait_for_text(pane, "Recap · shop")
    tmux.type(pane, "qc \r")
    tmux.wait_for_text(pane, "Sent 1 concern")
    tmux.press(pane, "e")
    tmux.wait_for_text(pane, "the shadow opened")
    tmux.press(pane, "q")
    tmux.wait_for_text(pane, "cleaned up")
    wait_for(lambda: not processes_where(lambda process: process.environ().get("HOME") == folder))
    assert not os.path.exists(folder)
    assert not list(home.iterdir())


def test_an_agent_behind_ssh_is_listed_by_its_screen_until_it_has_gone(desk, tmux, tmp_path):
    # `cat` under the name of ssh: the pane shows whatever is written to the pipe.
    ssh, remote = shutil.copy(shutil.which("cat"), tmp_path / "ssh"), tmp_path / "remote"
    os.mkfifo(remote)
    tmux.start(ssh, remote, size=(240, 70))
    monitor = desk.monitor(until="No agent is running")
    with open(remote, "w", buffering=1) as far_end:
        for screen, header in [
            (recording("claude/idle-fresh")["screen"], "1 idle"),
            (recording("claude/waiting-shell-approval")["screen"], "1 waiting"),
            ("dev@far:~$ ", "No agent is running"),
        ]:
            print(f"\x1b[0m\x1b[2J\x1b[H{screen}", file=far_end)
            tmux.wait_for_text(monitor, header)
            assert ("no transcript" in tmux.screen(monitor)) == header.startswith("1")
