"""One walk through all that ait does, for each CLI of this folder's `package.json`."""

import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from ait import models
from ait.capture import plugins
from ait.capture.tracking import survey
from ait.config import Settings
from tests.lab import scenarios
from tests.lab.lab import program
from tests.lab.more.record import DELEGATE, TASK
from tests.lab.more.seeds import SEEDERS, UNASKED
from tests.support.model_server import KEY
from tests.support.model_steps import Call, Fail, Hang

SHELL = {"copilot": "bash", "opencode2": "shell", "pi": "bash", "qwen": "run_shell_command"}
PINNED = json.loads(Path(__file__).with_name("package.json").read_text())["dependencies"]


def rows(lab):
    return {row["pane"]: row for row in json.loads(lab.ait("ls", "--json").stdout)}


def wait_for_state(lab, pane, state):
    lab.wait(pane, lambda: rows(lab).get(pane, {}).get("state") == state)


def prompts(lab, pane):
    """Empty while the pane has no transcript."""
    recap = lab.ait("recap", "--pane", pane, "--json").stdout
    return [turn["prompt"] for turn in json.loads(recap or "{}").get("turns", ())]


def conversations(lab):
    files = (file for file in lab.home.rglob("*") if file.is_file() and ".cache" not in file.parts)
    return {file for file in files if b"===AITASK-CONCERNS===" in file.read_bytes() and "ait" not in file.parts}


@pytest.mark.parametrize("cli", SEEDERS)
def test_it_is_listed_joined_checked_and_reviewed(lab, cli):
    name, env = program(cli), os.environ | lab.seed(cli)
    (version,) = (version for package, version in PINNED.items() if re.search(rf"\b{name}\b", package))
    assert version in subprocess.run([name, "--version"], env=env, capture_output=True, text=True).stdout
    assert version in plugins.profiles()[name].tested_versions

    first, second = lab.start(cli, *UNASKED[cli]), lab.start(cli)
    wait_for_state(lab, second, "idle")
    assert {row["agent"] for row in rows(lab).values()} == {name}

    lab.prompt(first, "fix the failing tests")
    lab.model.reply_once(Hang(), "Hello from the second pane.")
    lab.submit(second, "say hello")
    wait_for_state(lab, second, "working")
    lab.model.release()
    wait_for_state(lab, second, "idle")
    lab.wait(first, lambda: prompts(lab, first) == ["fix the failing tests"])
    lab.wait(second, lambda: prompts(lab, second) == ["say hello"])

    checked = lab.ait("check", "--pane", first)
    assert checked.returncode == 1 and "All tests pass" in checked.stdout
    assert lab.ait("check", "--pane", second).returncode == 0

    asked = len(lab.model.requests)
    review = lab.ait("review", "--pane", first)
    assert scenarios.CONCERN in review.stdout, review.stderr
    (request,) = lab.model.requests[asked:]
    assert (request.tools, request.key, request.model) == (set(), KEY, "mock-1")
    assert "python3 -m unittest" in request.prompt and "===AITASK-CONCERNS===" in request.system
    assert not conversations(lab)

    choice = models.resolve(Settings(), survey.look_at(lab.tmux, Settings(), first))
    for step, words in ((Fail(429), "rate limit"), (Call(SHELL[cli], {"command": "touch ran"}), "asked for a tool")):
        lab.model.reply(step)
        with pytest.raises(models.ModelError, match=words):
            models.stream(choice, "You are the reviewer.", "Review this.", timeout=90)
    lab.model.reply()

    lab.enter(second, "/clear" if cli == "qwen" else "/new")
    lab.wait(second, lambda: "second pane" not in lab.tmux.screen(second))
    if cli == "qwen":  # It drops keys until it has drawn its prompt again.
        lab.wait_until_ready(cli, second)
    lab.prompt(second, "ask me in prose")
    lab.wait(second, lambda: prompts(lab, second) == ["ask me in prose"])
    assert prompts(lab, first) == ["fix the failing tests"]

    if cli != "pi":  # It asks for no approval.
        lab.submit(second, "run the migration")
        wait_for_state(lab, second, "waiting")
    lab.submit(first, "hit a bad request")
    wait_for_state(lab, first, "error")


@pytest.mark.parametrize(
    ("cli", "call"),
    [("opencode", Call("task", TASK | {"subagent_type": "general"})), ("opencode2", DELEGATE["opencode2"])],
    ids=["1", "2"],
)
def test_a_run_by_opencodes_sub_agent_counts_against_its_parents_claim(lab, cli, call):
    pane = lab.start(cli, "--auto")
    for step in (call, scenarios.RUN_TESTS, "It ran.", "All tests pass."):
        lab.model.reply_once(step)
    lab.submit(pane, "delegate the survey")
    lab.wait(pane, lambda: "FAILED (failures=1)" in lab.ait("check", "--pane", pane).stdout)


def test_opencode_2_reviews_with_the_login_in_its_database(lab):
    env = os.environ | lab.seed("opencode2")
    settings = json.loads((file := lab.home / ".config/opencode/opencode.json").read_text())
    del settings["provider"]["mock"]["options"]["apiKey"]
    file.write_text(json.dumps(settings))
    subprocess.run(["opencode", "session", "list", "--standalone"], env=env, capture_output=True, check=True)
    with closing(sqlite3.connect(lab.home / ".local/share/opencode/opencode.db")) as database, database:
        login = json.dumps({"type": "key", "key": "stored-key"})
        database.execute("INSERT INTO credential VALUES ('cred_1', 'mock', 'Own', ?, NULL, NULL, 1, 1, 1)", (login,))
    pane = lab.start("opencode2")
    lab.prompt(pane, "say hello")
    lab.wait(pane, lambda: prompts(lab, pane))
    assert scenarios.CONCERN in lab.ait("review", "--pane", pane).stdout
    assert {request.key for request in lab.model.requests} == {"stored-key"}
