"""Commands and monitors, with the agents behind a real sshd."""

import json
import os
import sys

import pytest

from tests.e2e.test_main_job import REVIEW, clipboard_of
from tests.support.terminal import AIT, run_ait
from tests.support.waiting import wait_for

THERE = {"AIT_HOSTS": "devbox"}


def test_the_commands_cover_both_machines(desk, devbox):
    devbox.install(f'echo Welcome; printf "no new line"; echo noise >&2; exec {sys.executable} -m ait "$@"')
    desk.agent("here")
    devbox.desk.agent("there").claim_falsely()

    def listed():
        rows = json.loads(desk.ait("--host", "devbox", "ls", "--json").stdout)
        return [(row["host"], row["pane"], row["project"], row["tests"], row["concerns"]) for row in rows]

    wait_for(
        lambda: listed() == [(None, "%0", "here", "no-code", 0), ("devbox", "%0", "there", "untested", 1)], 30, listed
    )
    assert desk.ait("ls", "--host", "devbox").stdout.splitlines()[1].startswith("devbox:%0  claude")
    assert desk.ait("status", env=os.environ | THERE).stdout == "1 done · 1 idle\n"
    assert "there main (claude %0 on devbox)" in desk.ait("recap", "--host", "devbox").stdout
    one = json.loads(desk.ait("recap", "--host", "devbox", "--pane", "%0", "--since", "1h", "--json").stdout)
    assert (one["host"], one["turns"][0]["files"]) == ("devbox", ["cart.py"])
    assert "devbox: ait 0." in desk.ait("doctor", "--host", "devbox").stdout
    wait_for(lambda: not devbox.remote_ends())


def test_a_monitor_works_there_as_here(desk, tmux, devbox, model_server):
    model_server.reply(REVIEW)
    devbox.tmux.start("cat")
    for name, value in model_server.env().items():
        devbox.tmux.run("set-environment", "-g", name, value)
    agent = devbox.desk.agent()
    agent.claim_falsely()
    monitor = desk.monitor(env=THERE, until="✗ 1")
    tmux.wait_for_text(monitor, "devbox:shop")
    tmux.wait_for_text(monitor, "? for shortcuts")

    for key, text in (("d", "+    return subtotal - percent / 100"), ("R", "on devbox)"), ("t", "What you asked")):
        tmux.press(monitor, key)
        tmux.wait_for_text(monitor, text)
        tmux.press(monitor, "q")
        wait_for(lambda text=text: text not in tmux.screen(monitor))
    tmux.press(monitor, "e")
    tmux.wait_for_text(monitor, "The fix does not work.")
    tmux.wait_for_text(monitor, "✗ 2")
    assert list(devbox.desk.shadows().values()) == [agent.pane]

    tmux.press(monitor, "c", "Down", "Space", "Enter")
    assert "The discount is still wrong" in clipboard_of(desk.terminals[0])
    assert (devbox.tmux.run("list-buffers"), agent.received) == ("", b"")
    tmux.wait_for_text(monitor, "Sent 1 concern")
    tmux.press(monitor, "i", "y", "é")
    wait_for(lambda: agent.received == "yé".encode())
    assert devbox.wire.connections == 1

    tmux.run("kill-pane", "-t", monitor)
    wait_for(lambda: not devbox.remote_ends())


def test_a_script_waits_for_an_agent_there(desk, devbox):
    agent = devbox.desk.agent()
    agent.cue("ask", "make")
    done = desk.ait("--host", "devbox", "wait", "--pane", agent.pane, "--until", "waiting", "--json")
    event = json.loads(done.stdout)
    assert (event["host"], event["pane"], "make" in event["detail"]) == ("devbox", agent.pane, True)


@pytest.mark.parametrize("by", ["ssh", "another command"])
def test_enter_opens_the_pane_and_detaching_comes_back(desk, tmux, devbox, home, by):
    if by == "ssh" and os.getuid():
        pytest.skip("an ordinary user's sshd can give no terminal on a system that has a group for terminals")
    agent = devbox.desk.agent()
    devbox.tmux.run("new-window", "-t", devbox.tmux.show(agent.pane, "#{session_id}"), "cat")
    command = [] if by == "ssh" else list(map(str, devbox.as_its_user("TERM=xterm")))
    (home / ".config/ait").mkdir(parents=True)
    (home / ".config/ait/config.toml").write_text(f"hosts = [{{name = 'devbox', command = {command}}}]")
    monitor = desk.monitor(until="devbox:shop")

    tmux.press(monitor, "Enter")
    wait_for(
        lambda: devbox.tmux.run("list-clients", "-F", "#{pane_id}").split() == [agent.pane],
        30,
        lambda: tmux.screen(monitor),
    )
    tmux.wait_for_text(monitor, "To go back to ait")
    tmux.press(monitor, "C-b", "d")
    tmux.wait_for_text(monitor, "devbox:shop")
    assert agent.received == b""


@pytest.mark.parametrize("lacks", ["our key", "a known key"])
def test_a_login_that_would_ask_fails_and_is_not_tried_again_unasked(desk, devbox, lacks):
    file = devbox.keys / "authorized" if lacks == "our key" else devbox.known_hosts
    content = file.read_text()
    file.write_text("")
    desk.agent()
    terminal = desk.terminal([*AIT, "--socket", desk.tmux.socket, "ls", "--host", "devbox"])
    assert terminal.process.wait(60) == 2
    wait_for(lambda: b"Make `ssh devbox` work with no question" in terminal.output)
    assert b"claude" in terminal.output
    assert desk.ait("status", "--host", "devbox").stdout == "1 idle · devbox unreachable\n"
    assert devbox.wire.connections == 1

    file.write_text(content)
    assert "devbox: ait" in desk.ait("doctor", "--host", "devbox").stdout
    assert desk.ait("status", "--host", "devbox").stdout == "1 idle\n"


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        (None, "Run `pipx install .`"),
        ("echo \"ait: There is no command 'remote'. Did you mean 'demo'?\" >&2; exit 2", "pipx install --force ."),
    ],
)
def test_a_missing_or_old_ait_comes_with_the_command_to_run(devbox, script, advice):
    devbox.install(script) if script else (devbox.home / ".local/bin/ait").unlink()
    done = run_ait("ls", "--json", "--host", "devbox")
    assert (done.returncode, done.stdout) == (2, "[]\n")
    assert advice in done.stderr


def test_a_host_reviews_finished_work_by_its_own_settings(devbox, watch, model_server):
    model_server.reply(REVIEW)
    agent = devbox.desk.agent()
    for name, value in (model_server.env() | {"AIT_AUTO_REVIEW": "true"}).items():
        devbox.tmux.run("set-environment", "-g", name, value)
    board = watch()
    wait_for(lambda: board.views()["devbox"].auto_review and board.rows()[0].recorded.overview, explain=board.views)
    agent.claim_falsely()
    wait_for(lambda: board.rows()[0].badge.standing == 2, explain=board.views)
    assert not board.views()[""].auto_review
