"""The commands that print and exit."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ait.capture.panes import listing
from ait.cli.app import COMMANDS
from tests.support.terminal import run_ait
from tests.support.waiting import wait_for


def test_ls_and_status(desk, tmux):
    waiting, working = desk.agent(), desk.agent("other")
    tmux.start("sh", "-c", "echo claude; cat")
    waiting.cue("ask", "make deploy")
    working.cue("prompt", "build it")
    wait_for(lambda: desk.ait("status").stdout == "1 waiting · 1 working\n")
    first, second = desk.ls()
    assert (first["pane"], first["agent"], first["state"], first["shadow"]) == (waiting.pane, "claude", "waiting", None)
    assert "make deploy" in first["detail"]
    assert second["cwd"] == str(desk.project("other"))
    assert "build it" in Path(second["transcript"]).read_text()


def test_with_no_server_there_are_no_agents(tmux):
    listed = run_ait("ls", "--json", "--socket", tmux.socket)
    assert (listed.returncode, json.loads(listed.stdout)) == (0, [])
    assert "No tmux server" in listed.stderr
    assert run_ait("--socket", tmux.socket, "status").stdout == "no agents\n"


@pytest.mark.parametrize(
    ("pane", "complaint"), [("%99", "does not exist"), ("", "does not exist"), ("%1", "holds no agent")]
)
def test_a_wrong_pane_is_one_clear_error(desk, tmux, pane, complaint):
    desk.agent()
    tmux.start("cat")
    done = desk.ait("shadow", "--pane", pane)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert complaint in done.stderr


def test_a_monitor_needs_a_terminal():
    done = run_ait(stdin=subprocess.DEVNULL)
    assert done.returncode == 2
    assert "needs a terminal" in done.stderr


def test_screens_are_read_past_a_pane_that_has_gone(tmux):
    ids = [tmux.start("sh", "-c", f"echo pane {number}; cat") for number in range(3)]
    for pane in ids:
        tmux.wait_for_text(pane, "pane")
    screens = listing.screens(tmux, [ids[0], *(f"%{gone}" for gone in range(90, 93)), *ids[1:] * 80])
    assert {pane: screen.strip() for pane, screen in screens.items()} == {p: f"pane {n}" for n, p in enumerate(ids)}


def test_doctor_names_the_join_the_destination_and_a_fault(desk, home, model_server):
    desk.agent()
    healthy = desk.ait("doctor", env=os.environ | model_server.env())
    assert healthy.returncode == 0
    assert "transcript joined by status file" in healthy.stdout
    assert model_server.url in healthy.stdout
    assert model_server.requests == []

    (home / ".config/ait").mkdir(parents=True)
    (home / ".config/ait/config.toml").write_text("modle = 'x'")
    broken = desk.ait("doctor")
    assert broken.returncode == 1
    assert "Did you mean 'model'?" in broken.stdout
    assert "claude in shop" in broken.stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    assert run_ait(name, "--help").stdout.startswith(f"Usage: ait {name}")


@pytest.mark.parametrize("words", [["--help"], ["ls"], ["status"], ["capture"]])
def test_quick_commands_load_nothing_heavy(desk, tmux, words):
    desk.agent()
    argv = [sys.executable, "-X", "importtime", "-m", "ait", "--socket", tmux.socket, *words]
    loaded = {
        line.split("|")[-1].strip() for line in subprocess.run(argv, capture_output=True, text=True).stderr.split("\n")
    }
    assert "click" in loaded
    assert not loaded & {"textual", "litellm", "tiktoken", "libtmux", "rich", "watchfiles"}


def test_shell_completion():
    env = os.environ | {"_AIT_COMPLETE": "bash_complete", "COMP_WORDS": "ait mi", "COMP_CWORD": "1"}
    assert run_ait(env=env).stdout == "plain,minimonitor\n"
