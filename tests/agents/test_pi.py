"""pi: what its recordings do not show."""

import os

import pytest

from ait import models
from ait.capture.transcript.events import Aside, Compaction, Ending, Prompt, ToolCall, ToolResult, TurnEnd, Unreadable
from ait.config import Settings
from tests.capture.sessions.test_joining import ids, write
from tests.capture.transcript.support import of, read_records, texts

HEAD = {"type": "session", "version": 3, "id": "s", "cwd": "/shop"}


def message(role, content=None, **more):
    return {"type": "message", "message": {"role": role, "content": content, **more}}


def bash(command):
    return [{"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": command}}]


def test_what_was_done_on_a_branch_that_was_left_still_counts(tmp_path):
    events = read_records(
        tmp_path,
        HEAD,
        message("user", "one") | {"id": "a"},
        message("assistant", bash("rm x"), stopReason="toolUse") | {"id": "b", "parentId": "a"},
        message("toolResult", [], toolCallId="c", toolName="bash") | {"id": "c", "parentId": "b"},
        {"type": "branch_summary", "id": "d", "parentId": "a", "summary": "Tried rm."},
        message("user", "two") | {"id": "e", "parentId": "d"},
    )
    assert [call.target for call in of(ToolCall, events)] == ["rm x"]
    assert ["went back" in text for text in texts(Aside, events)] == [True]
    assert (of(Compaction, events)[0].summary, of(Prompt, events)[1].queued) == ("Tried rm.", False)


def test_neither_a_call_that_broke_off_nor_a_hidden_command_is_given(tmp_path):
    events = read_records(
        tmp_path,
        HEAD,
        message("assistant", bash("rm"), stopReason="aborted"),
        message("bashExecution", command="cat key", output="secret", excludeFromContext=True),
    )
    assert (of(ToolCall | Aside, events), of(TurnEnd, events)[0].ending) == ([], Ending.INTERRUPTED)


def test_a_scripts_calls(tmp_path):
    failed = {"id": "1", "name": "bash", "arguments": {"command": "pytest"}, "status": "error"}
    calls = [failed | {"error": "1 failed\n\nCommand exited with code 1"}, {"id": "2", "name": "write", "status": "ok"}]
    result = message("toolResult", [], toolCallId="c", nestedCalls={"calls": calls, "complete": False})
    events = read_records(tmp_path, HEAD, result)
    assert [(call.target, call.extra) for call in of(ToolCall, events)] == [("pytest", True)]
    assert (of(ToolResult, events)[0].exit_code, len(of(Unreadable, events))) == (1, 1)


def test_a_sub_agents_calls(tmp_path):
    steps = [message("assistant", bash("make")), message("toolResult", "no", toolCallId="c", isError=True)]
    details = {"results": [{"agent": "worker", "messages": [step["message"] for step in steps]}]}
    events = read_records(tmp_path, HEAD, message("toolResult", toolCallId="t", toolName="subagent", details=details))
    (call,), (inner, outer) = of(ToolCall, events), of(ToolResult, events)
    assert (call.actor, call.cwd, inner.call_id, inner.outcome) == ("worker", "/shop", call.id, "failed")
    assert outer.call_id == "t"


@pytest.mark.parametrize(
    "odd",
    [
        message("assistant", {"text": "Done."}),
        message("assistant", [{"type": "new", "text": "Done."}]),
        {"type": "message"},
    ],
)
def test_a_reply_of_another_shape_is_unread(tmp_path, odd):
    assert len(of(Unreadable, read_records(tmp_path, HEAD, odd))) == 1


def session(home, maker, made, written=None, folder=".pi/agent/sessions/--work-my shop--"):
    time = f"{int(made * 1000):012x}"
    id = f"{time[:8]}-{time[8:]}-7{maker * 3}-8{maker * 3}-{'0' * 12}"
    os.utime(write(home / folder / f"2027_{id}.jsonl", ""), (written or made,) * 2)
    return id


def test_each_process_has_the_sessions_that_it_made(run, home):
    early, late = run("pi", age=200), run("pi", age=100)
    first, other = session(home, "a", early.started + 1), session(home, "b", late.started + 1)
    assert ids(early, late) == [first, other]
    anew = session(home, "a", late.started + 2)
    assert ids(early, late) == [anew, other]
    session(home, "c", early.started - 500, written=late.started + 50)  # Either may have resumed it.
    assert ids(early, late) == [None, None]


def test_two_that_start_together_are_not_told_apart_by_time(run, home):
    one, two = run("pi", age=100), run("pi", age=100)
    session(home, "a", two.started + 1), session(home, "b", two.started + 2)
    assert ids(one, two) == [None, None]


def test_a_new_session_of_a_resumed_pi_is_not_given_to_one_that_is_still_unused(run, home):
    resumed, unused = run("pi", age=500), run("pi", age=100)
    session(home, "a", unused.started + 10)
    assert ids(resumed, unused) == [None, None]


def test_a_folder_of_sessions_in_the_settings(run, home):
    agent = run("pi", age=100)
    write(home / ".pi/agent/settings.json", '{"sessionDir": "~/chats"}')
    id = session(home, "a", agent.started + 1, folder="chats")
    assert ids(agent) == [id]


@pytest.mark.parametrize(
    ("file", "text"),
    [(".pi/extensions/proxy.ts", "pi.registerProvider('anthropic', {})"), (".pi/settings.json", '{"packages": ["x"]}')],
)
def test_a_project_that_may_reroute_it_gets_no_default_reviewer(machine, file, text):
    machine.write(f"shop/{file}", text)
    with pytest.raises(models.ModelError, match=file):
        models.resolve(Settings(), machine.start("pi"))
