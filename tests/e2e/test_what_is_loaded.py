"""Most of a command's time goes on imports, so each loads only what it uses."""

import subprocess
import sys

import pytest

from tests.support.waiting import wait_for

SCREENS = {"textual", "rich", "asyncio"}
MODELS = {"litellm", "tiktoken", "ait.models", "ait.shadow.review"}
READING = {"ait.checks", "ait.facts.conversation", "ait.privacy.masking"}
WATCHING = {"watchfiles", "ait.monitor.board"}
ACTIONS = {"libtmux", "apprise", "ait.monitor.remote.link"}


def loaded(*words):
    done = subprocess.run([sys.executable, "-X", "importtime", *words], capture_output=True, text=True, check=True)
    return {line.split("|")[-1].strip() for line in done.stderr.split("\n")}


@pytest.mark.parametrize(
    ("command", "unused"),
    [
        ("--help", SCREENS | READING | {"msgspec", "sqlite3", "subprocess"}),
        ("ls", SCREENS | READING),
        ("status", SCREENS | READING),
        ("recap", {"textual", "asyncio", "ait.checks"}),
    ],
)
def test_a_command_on_current_records(desk, tmux, command, unused):
    agent = desk.agent()
    agent.cue("prompt", "Tidy up.")
    agent.cue("finish", "It is tidy.")
    tmux.wait_for_text(agent.pane, "It is tidy.")
    wait_for(lambda: desk.ls()[0]["state"] == "idle")
    modules = loaded("-m", "ait", "--socket", tmux.socket, command)
    assert "click" in modules
    assert not modules & (unused | MODELS | WATCHING | ACTIONS)


def test_the_monitor_before_its_first_paint():
    modules = loaded("-c", "import ait.cli.monitor, ait.monitor.board, ait.tui.app, ait.tui.monitor.screen")
    assert "textual" in modules
    assert not modules & (MODELS | READING | ACTIONS | {"watchfiles", "pygments", "markdown_it"})
