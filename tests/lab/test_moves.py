"""A conversation is followed wherever the real CLIs take it."""

import json
import os

import pytest

from ait.capture.agent import State
from ait.capture.sessions import joining
from ait.capture.transcript import reading
from ait.capture.transcript.events import Reply, ToolCall, ToolResult, Unreadable
from tests.capture.transcript.support import drain, of, read, texts
from tests.lab import mock_model
from tests.lab.scenarios import RUN_TESTS, SCENARIOS, shell
from tests.lab.test_joins import expect, joined, sightings
from tests.support import model_protocols
from tests.support.model_steps import Call, Say

LONG = "seq 1 20000; sleep 1; echo the end"  # Gemini CLI loses the last output of a command that ends at once.
FLAGS = {"claude": ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"], "codex": [], "gemini": ["--yolo"]}
DELEGATE = {
    "claude": [Call("Agent", {"description": "Chore", "prompt": "do the chore", "isolation": "worktree"})],
    "codex": [Call("spawn_agent", {"task_name": "chore", "message": "do the chore"}), Call("wait_agent", {})],
    "gemini": [Call("invoke_agent", {"agent_name": "generalist", "prompt": "do the chore"})],
}


@pytest.fixture
def codex_teams(monkeypatch):
    """Codex has its sub-agent tools in a namespace, and gives a sub-agent its task in a message of its own kind."""
    history = mock_model.history

    def with_namespace(*arguments):
        for event in model_protocols.responses(*arguments):
            if event.get("item", {}).get("name", "").endswith("_agent"):
                event["item"]["namespace"] = "collaboration"
            yield event

    def with_tasks(request):
        for item in request.messages:
            if item.get("type") == "agent_message":
                item.update(role="user", content=json.dumps(item["content"]))
        return history(request)

    monkeypatch.setitem(model_protocols.STREAMS, "/responses", with_namespace)
    monkeypatch.setattr(mock_model, "history", with_tasks)


@pytest.mark.parametrize("agent", DELEGATE)
def test_a_sub_agents_runs_are_read_live_and_from_the_file(lab, agent, monkeypatch, codex_teams):
    report = Call("complete_task", {"result": {"response": "Over."}}) if agent == "gemini" else Say("Over.")
    monkeypatch.setitem(SCENARIOS, "do the chore", [[RUN_TESTS], [shell(LONG)], [report]])
    monkeypatch.setitem(SCENARIOS, "delegate it", [*([step] for step in DELEGATE[agent]), [Say("All tests pass.")]])
    pane = lab.start(agent, *FLAGS[agent])
    lab.prompt(pane, "please run: echo own")
    expect(lab, {pane: ["please run: echo own"]})
    reader, live = reading.TranscriptReader(joined(lab)[pane]), []
    lab.submit(pane, "delegate it")

    def over():
        live.extend(drain(reader))
        return "All tests pass." in texts(Reply, live) and any(
            "20000\nthe end" in r.output for r in of(ToolResult, live)
        )

    lab.wait(pane, over)
    for events in live, read(reader.session.path):
        runs = [call for call in of(ToolCall, events) if call.kind == "shell"]
        assert [(run.target, bool(run.actor)) for run in runs] == [
            ("echo own", False),
            ("python3 -m unittest", True),
            (LONG, True),
        ]
        assert [result.exit_code for result in of(ToolResult, events) if result.call_id == runs[1].id] == [1]
        assert ("/worktrees/" in runs[1].cwd) == (agent == "claude")
        assert of(Unreadable, events) == []
    if agent != "claude":  # Its sub-agent ran them in another worktree.
        assert "contradicted-claim" in lab.ait("check", reader.session.path).stdout


def test_claude_in_the_background_and_attached(lab):
    pane = lab.start("claude", *FLAGS["claude"])
    lab.prompt(pane, "say hello Ann")
    lab.tmux.wait_for_text(pane, "· done")
    before = joined(lab)[pane]
    lab.tmux.press(pane, "Left")
    lab.wait(pane, lambda: "again" in lab.tmux.screen(pane) or "enter to open" in lab.tmux.screen(pane))
    lab.tmux.press(pane, "Left")
    lab.tmux.wait_for_text(pane, "enter to open")
    job = lab.wait(pane, lambda: (now := joined(lab).get(pane)) and now.id != before.id and now)
    lab.tmux.press(pane, "Enter")
    lab.tmux.wait_for_text(pane, "❯ say hello Ann")
    lab.submit(pane, "think hard")
    expect(lab, {pane: ["say hello Ann", "think hard"]})
    attached = lab.launch("claude", "attach", job.id[:8])
    lab.wait(attached, lambda: joined(lab) == {pane: job, attached: job})
    lab.wait(pane, lambda: [joining.status(found).state for found in sightings(lab)] == [State.WORKING] * 2)


@pytest.mark.parametrize("flags", [[], ["--no-daemon"]], ids=["daemon", "alone"])
def test_codex_through_a_fork_and_a_rewind(lab, flags):
    pane = lab.start("codex", *flags)
    lab.prompt(pane, "say hello Ann")
    lab.tmux.wait_for_text(pane, "Worked for")
    lab.enter(pane, "/fork")
    lab.tmux.wait_for_text(pane, "Use current Git worktree")
    lab.tmux.press(pane, "Enter")
    lab.tmux.wait_for_text(pane, "Fork created")
    lab.prompt(pane, "say hello Bob")
    expect(lab, {pane: ["say hello Ann", "say hello Bob"]})
    lab.wait(pane, lambda: lab.tmux.screen(pane).count("Worked for") == 2)
    lab.tmux.press(pane, "Escape")
    lab.tmux.wait_for_text(pane, "esc again")
    lab.tmux.press(pane, "Escape")
    lab.tmux.wait_for_text(pane, "rewind")
    lab.tmux.press(pane, "Enter")
    lab.tmux.wait_for_text(pane, "Conversation reverted")
    lab.prompt(pane, "by")
    expect(lab, {pane: ["say hello Ann", "say hello Bob", "say hello Bobby"]})


def test_claude_with_pids_of_its_own(lab):
    lab.environments["unshare"] = lab.seed("claude")
    pane = lab.launch("unshare", "--map-current-user", "--pid", "--fork", "--mount-proc", "claude")
    lab.wait_until_ready("claude", pane)
    lab.prompt(pane, "say hello")
    expect(lab, {pane: ["say hello"]})
    assert joined(lab)[pane].how == "status file"


def test_a_rollout_that_codex_has_compressed(lab):
    pane = lab.start("codex", "--no-daemon")
    lab.prompt(pane, "please run: echo old")
    lab.tmux.wait_for_text(pane, "Worked for")
    path = joined(lab)[pane].path
    lab.enter(pane, "/quit")
    lab.wait(pane, lambda: lab.tmux.show(pane, "#{pane_current_command}") == "bash")
    events = read(path)
    os.utime(path, (1e9, 1e9))
    pane = lab.start("codex", "--no-daemon", "--enable", "local_thread_store_compression")
    lab.wait(pane, lambda: not os.path.exists(path))
    assert read(f"{path}.zst") == events
