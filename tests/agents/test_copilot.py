"""Copilot CLI: what its recordings do not show."""

import pytest

from ait import models
from ait.capture.transcript.events import CallOutcome, Edit, Prompt, Reply, ToolCall, ToolResult, TurnEnd, Unreadable
from ait.config import Settings
from tests.capture.sessions.test_joining import ids, write
from tests.capture.transcript.support import of, read_records, texts


def entry(kind, /, **data):
    return {"type": kind, "data": data}


START = entry("session.start", sessionId="s", context={"cwd": "/shop"})


def call(id, name, arguments, **more):
    return entry("tool.execution_start", toolCallId=id, toolName=name, arguments=arguments, **more)


def result(id, text):
    return entry("tool.execution_complete", toolCallId=id, success=True, result={"content": text})


@pytest.mark.parametrize(
    ("name", "arguments", "edit"),
    [
        ("create", {"path": "a.py", "file_text": "x"}, Edit("a.py", new="x", whole=True)),
        ("str_replace_editor", {"command": "str_replace", "path": "a.py", "old_str": "x"}, Edit("a.py", "x")),
        ("apply_patch", "*** Begin Patch\n*** Delete File: a.py\n*** End Patch", Edit("a.py", deleted=True)),
    ],
)
def test_each_way_to_edit(tmp_path, name, arguments, edit):
    assert of(ToolCall, read_records(tmp_path, START, call("c", name, arguments)))[0].edits == (edit,)


@pytest.mark.parametrize("status", ["<exited with exit code 2>", "<command with id: 4 exited with exit code 2>"])
def test_an_exit_code_in_words(tmp_path, status):
    events = read_records(tmp_path, START, call("c", "bash", {"command": "make"}), result("c", f"no\n{status}"))
    assert [(r.outcome, r.output, r.exit_code) for r in of(ToolResult, events)] == [("failed", "no\n", 2)]


def test_a_slow_command_runs_on_until_its_end_is_known(tmp_path):
    slow = "<command with shellId: 7 is still running after 30 seconds.>"
    events = read_records(
        tmp_path,
        START,
        *(call("c", "bash", {"command": "make"}), result("c", f"one\n{slow}")),
        *(call("p", "read_bash", {"shellId": "7"}), result("p", f"two\n{slow}")),
        entry("system.notification", kind={"type": "shell_completed", "shellId": "7", "exitCode": 1}),
        entry("assistant.message", content="Done."),
        entry("assistant.turn_end"),
    )
    own = [(r.outcome, r.output) for r in of(ToolResult, events) if r.call_id == "c"]
    assert own == [("running", "one\n"), ("running", "two\n"), ("failed", "")]


def test_a_sub_agent_in_the_background_is_awaited_and_does_not_speak_for_the_agent(tmp_path):
    events = read_records(
        tmp_path,
        START,
        entry("session.context_changed", cwd="/other"),
        *(call("t", "task", {"prompt": "go", "mode": "background"}), result("t", "Started.")),
        entry("subagent.started", toolCallId="t", agentName="explore"),
        call("c", "bash", {"command": "ls"}, parentToolCallId="t"),
        entry("assistant.message", content="Found.", parentToolCallId="t"),
        entry("assistant.turn_end", parentToolCallId="t"),
        entry("subagent.completed", toolCallId="t"),
    )
    assert [(c.actor, c.cwd) for c in of(ToolCall, events)] == [("", "/other"), ("explore", "/other")]
    assert [r.outcome for r in of(ToolResult, events)] == [CallOutcome.RUNNING, CallOutcome.OK]
    assert not of(Reply | TurnEnd, events)


def test_autopilot_types_no_prompt_and_its_summary_is_a_reply(tmp_path):
    events = read_records(
        tmp_path,
        START,
        entry("user.message", content="Carry on.", isAutopilotContinuation=True),
        entry("user.message", content="# A skill", source="skill-pdf"),
        entry("session.task_complete", summary="All tests pass."),
    )
    assert (texts(Prompt, events), texts(Reply, events)) == ([], ["All tests pass."])


@pytest.mark.parametrize(
    ("odd", "unread"),
    [
        (entry("assistant.message", content=[{"text": "Done."}]), True),
        (entry("assistant.message", text="Done."), True),
        (entry("tool.execution_start", toolName="bash"), True),
        (entry("tool.execution_complete", toolCallId="c", result={"content": [1]}), True),
        (entry("assistant.message", content="Done.", model={}), False),
        (entry("model.message", message={"role": "assistant"}), False),
        (entry("session.novelty", content=[1]), False),
    ],
)
def test_only_what_could_hide_an_act_or_a_reply_counts_as_unread(tmp_path, odd, unread):
    assert bool(of(Unreadable, read_records(tmp_path, START, odd))) is unread


def test_the_session_in_front_is_joined(run, home):
    logged, quiet, fresh = (run("copilot", age=10) for _ in range(3))
    moves = [("Registering", "old"), ("Registering", "new"), ("Unregistering", "old")]
    lines = (f"2027-01-02T15:25:08.583Z [INFO] {step} foreground session: {id}\n" for step, id in moves)
    write(home / f".copilot/logs/process-1-{logged.pid}.log", "".join(lines))
    write(home / f".copilot/session-state/locked/inuse.{quiet.pid}.lock", "")
    assert ids(logged, quiet, fresh) == ["new", "locked", None]


def test_no_reviewer_is_guessed_among_several_providers(machine):
    subject = machine.start("copilot", COPILOT_PROVIDER_BASE_URL="http://theirs")
    assert "http://theirs" in models.destination(models.resolve(Settings(), subject))
    machine.write(".copilot/providers.json", '{"providers": [{"name": "local"}]}')
    with pytest.raises(models.ModelError, match="adds providers"):
        models.resolve(Settings(), subject)
