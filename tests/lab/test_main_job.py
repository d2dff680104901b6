"""The main job with each real CLI, started by hand, and reviewed by that same CLI."""

import json
import shutil

import pytest

from ait.store import Store
from tests.lab import scenarios
from tests.support.desk import Desk

EDITING = {
    "claude": ["--permission-mode", "acceptEdits"],
    "codex": [],
    "gemini": ["--approval-mode", "auto_edit"],
    "opencode": ["--auto"],
}
ASKING = {
    "claude": ["--permission-mode", "manual"],
    "codex": ["--sandbox", "read-only", "--ask-for-approval", "on-request"],
}


@pytest.fixture
def desk(lab, tmp_path):
    desk = Desk(lab.tmux, tmp_path)
    yield desk
    desk.close()


def test_from_a_false_claim_to_the_clipboard(lab, desk, agent):
    tmux, pane = lab.tmux, lab.start(agent, *EDITING[agent])
    monitor = desk.monitor(size=(200, 50), until="1 idle")
    lab.prompt(pane, "fix the failing tests")
    tmux.wait_for_text(monitor, "✗ 1")

    tmux.press(monitor, "e")
    tmux.wait_for_text(monitor, scenarios.CONCERN, 120)
    (shadow,) = desk.shadows()
    tmux.wait_for_text(shadow, "2 open concerns")
    tmux.press(monitor, "c", "Space", "Enter")
    assert "python3 -m unittest" in lab.wait(monitor, lambda: tmux.run("list-buffers") and tmux.run("show-buffer"))

    tmux.run("kill-pane", "-t", pane)
    lab.wait(monitor, lambda: shadow not in tmux.panes())
    tmux.wait_for_text(monitor, "No agent is running")


def test_a_dialog_is_shown_and_can_be_answered_in_typing_mode(lab, desk, agent):
    tmux, pane = lab.tmux, lab.start(agent, *ASKING.get(agent, []))
    monitor = desk.monitor(size=(80, 24), until="1 idle")
    lab.submit(pane, "run the migration")
    tmux.wait_for_text(monitor, "1 waiting")
    lab.wait(pane, lambda: "migrate.py" in json.loads(lab.ait("ls", "--json").stdout)[0]["detail"])
    lab.wait_until_answerable(agent, pane)
    tmux.press(monitor, "i")
    lab.wait(monitor, lambda: all(text in tmux.screen(monitor) for text in ("TYPING", "migrate.py")))
    there_and_back = ("Right", "Left") if agent == "opencode" else ("Down", "Up")
    tmux.press(monitor, *there_and_back, "Enter")
    tmux.wait_for_text(monitor, "ANSWERED")
    tmux.wait_for_text(monitor, "│▌ done")


def test_wait_returns_after_the_turn_of_a_prompt_that_was_only_just_sent(lab, agent):
    pane = lab.start(agent, *EDITING[agent])
    lab.enter(pane, "fix the failing tests")
    done = lab.ait("wait", "--pane", pane, "--until", "idle,waiting", "--json")
    event = json.loads(done.stdout)
    assert (done.returncode, event["event"], event["concerns"]) == (0, "finished", 1), event


def test_a_shadow_asked_for_in_the_second_of_two_agents_follows_that_one(lab, desk, agent):
    tmux, panes = lab.tmux, [lab.start(agent, env={"AIT_MODEL": "none"}) for _ in range(2)]
    lab.prompt(panes[0], "say hello")
    lab.prompt(panes[1], "ask me in prose")
    # opencode drops a shell command that is given before it has wound up the turn.
    tmux.wait_for_text(panes[1], "Which do you prefer")
    lab.wait(panes[1], lambda: all(row["transcript"] and row["state"] == "idle" for row in desk.ls()))
    tmux.type(panes[1], "!")
    lab.wait(panes[1], lambda: "shell" in tmux.screen(panes[1]).lower())
    # Some run it in a login shell, which has not got the lab's PATH.
    lab.enter(panes[1], f"{shutil.which('ait')} shadow")
    assert list(lab.wait(panes[1], desk.shadows).values()) == [panes[1]]


def test_ctrl_z_does_not_freeze_an_agent_shadow(lab):
    pane = lab.start("claude")
    lab.prompt(pane, "say hello")
    shadow = lab.ait("shadow", "--pane", pane, "--agent", "claude").stdout.strip()
    lab.tmux.wait_for_text(shadow, "OK.")
    lab.tmux.press(shadow, "C-z")
    lab.wait(shadow, lambda: "suspended" in lab.tmux.run("capture-pane", "-paq", "-t", shadow))
    lab.prompt(shadow, "say hello")


def test_finished_work_is_reviewed_with_no_pane(lab, desk, agent):
    tmux, pane = lab.tmux, lab.start(agent, *EDITING[agent])
    monitor = desk.monitor(size=(200, 50), until="1 idle")
    tmux.press(monitor, "V", "y")
    tmux.wait_for_text(monitor, "auto review")
    lab.prompt(pane, "fix the failing tests")
    tmux.wait_for_text(monitor, scenarios.CONCERN, 120)
    tmux.wait_for_text(monitor, "a turn changed code")
    assert (desk.shadows(), Store().spending.spend().calls) == ({}, 1)
