"""Qwen Code: what its recordings do not show."""

import json
import os

import pytest

from ait import models
from ait.capture.transcript.events import Compaction, Plan, Reply, ToolCall, ToolKind, ToolResult, TurnEnd, Unreadable
from ait.config import Settings
from tests.capture.sessions.test_joining import ids, write
from tests.capture.transcript.support import jsonl, of, read, read_records, texts


def entry(kind, *parts, **more):
    return {"uuid": "u", "parentUuid": None, "type": kind, "cwd": "/shop", "message": {"parts": list(parts)}, **more}


START = entry("user", {"text": "go"})


def system(subtype, **payload):
    return {"type": "system", "subtype": subtype, "systemPayload": payload}


def call(name, **arguments):
    return {"functionCall": {"id": "c", "name": name, "args": arguments}}


def test_a_tool_that_is_called_through_another_and_a_plan(tmp_path):
    inner = {"name": "write_file", "arguments": {"file_path": "a.py", "content": "x"}}
    wrapped = {"functionCall": {"id": "w", "name": "tool_call", "args": inner}}
    thought = {"text": "Hm.", "thought": True}
    events = read_records(tmp_path, START, entry("assistant", thought, wrapped, call("exit_plan_mode", plan="# Do")))
    assert [call.kind for call in of(ToolCall, events)] == [ToolKind.EDIT, ToolKind.ASK]
    assert (texts(Plan, events), texts(Reply, events)) == (["# Do"], [])


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("Output: (empty)\nError: (none)\nExit Code: 0\nSignal: (none)", ("ok", "", 0)),
        ("Output: Exit Code: 0\nError: (none)\nExit Code: 3\nSignal: (none)", ("failed", "Exit Code: 0", 3)),
        ("Output: half\nError: (none)\nExit Code: (none)\nSignal: 9", ("failed", "half", None)),
    ],
)
def test_a_commands_report(tmp_path, report, expected):
    answer = {"id": "c", "name": "run_shell_command", "response": {"output": f"Command: make\n{report}"}}
    (result,) = of(ToolResult, read_records(tmp_path, START, entry("tool_result", {"functionResponse": answer})))
    assert (result.outcome, result.output, result.exit_code) == expected


def test_an_error_in_housekeeping_ends_no_turn_and_compression_repeats_nothing(tmp_path):
    failure = {"event.name": "qwen-code.api_error", "prompt_id": "s#managed-auto-memory-extractor-1#0"}
    history = [{"parts": [{"text": "So far."}]}, {"role": "model", "parts": [{"text": "Got it."}]}]
    events = read_records(
        tmp_path, START, system("ui_telemetry", uiEvent=failure), system("chat_compression", compressedHistory=history)
    )
    assert (of(TurnEnd | Reply, events), of(Compaction, events)[0].summary) == ([], "So far.")


@pytest.mark.parametrize("odd", [entry("assistant", {"text": [1]}), entry("step")])
def test_what_could_hide_an_act_is_unread(tmp_path, odd):
    assert len(of(Unreadable, read_records(tmp_path, START, odd))) == 1


def telemetry(id, name, arguments, status="success", **more):
    report = {"call_id": id, "function_name": name, "function_args": arguments, "status": status, **more}
    return system("ui_telemetry", uiEvent={"event.name": "qwen-code.tool_call", **report})


SCRIPT = entry("assistant", call("exec", source="…"))
SCRIPT_ENDS = entry("tool_result", {"functionResponse": {"id": "c", "name": "exec", "response": {"output": ""}}})


def test_a_scripts_calls_are_in_the_telemetry(tmp_path):
    failure = "Directory: (root)\nOutput: 1 failed\nError: (none)\nExit Code: 1\nSignal: (none)"
    events = read_records(
        tmp_path,
        START,
        SCRIPT,
        telemetry("c:1", "write_file", {"file_path": "a.py", "content": "x"}, parent_call_id="c"),
        telemetry("d:1", "run_shell_command", {"command": "a sub-agent's"}, parent_call_id="d"),
        telemetry("c:2", "run_shell_command", {"command": "pytest"}, "error", parent_call_id="c", error=failure),
        telemetry("c:3", "run_shell_command", {"command": "make", "is_background": True}, parent_call_id="c"),
        telemetry("c", "exec", {}),
        SCRIPT_ENDS,
    )
    assert [call.target for call in of(ToolCall, events) if call.extra] == ["a.py", "pytest", "make"]
    results = [(result.outcome, result.output, result.exit_code) for result in of(ToolResult, events)]
    assert results == [("ok", "", None), ("failed", "1 failed", 1), ("running", "", None), ("ok", "", None)]
    assert of(Unreadable, events) == []


@pytest.mark.parametrize(
    "reports", [[], [telemetry("c:1", "run_shell_command", {}, parent_call_id="c"), telemetry("c", "exec", {})]]
)
def test_a_script_whose_calls_are_not_recorded_is_unread(tmp_path, reports):
    assert len(of(Unreadable, read_records(tmp_path, START, SCRIPT, *reports, SCRIPT_ENDS))) == 1


def test_a_branch_has_the_sub_agents_from_before_it_parted(tmp_path):
    def at(minute, record, session, origin=None):
        copied = {"forkedFrom": {"sessionId": origin}} if origin else {}
        return record | {"timestamp": f"2026-01-01T10:0{minute}:00Z", "sessionId": session} | copied

    chats = {
        "a": [at(0, START, "a"), at(2, START, "a"), at(7, START, "a")],
        "b": [at(0, START, "b", "a"), at(2, START, "b", "a"), at(5, START, "b")],
        "c": [at(minute, START, "c", "b") for minute in (0, 2, 5)],
    }
    for id, entries in chats.items():
        write(tmp_path / f"chats/{id}.jsonl", jsonl(*entries))
    for id, minute in (("a", 1), ("a", 3), ("b", 4), ("b", 6), ("c", 8)):
        work = at(minute, entry("assistant", call("run_shell_command", command=f"{id}{minute}")), id)
        write(tmp_path / f"subagents/{id}/agent-{minute}.jsonl", jsonl(work))
    assert [call.target for call in of(ToolCall, read(tmp_path / "chats/c.jsonl"))] == ["a1", "b4", "c8"]


def test_each_process_names_its_session(run, home):
    agents = [run("qwen", age=10) for _ in range(3)]
    for agent, id in zip(agents, ("a", "stale", "../b"), strict=True):
        write(home / f".qwen/sessions/{agent.pid}.json", json.dumps({"sessionId": id, "cwd": agent.cwd}))
        write(home / f".qwen/projects/-work-my-shop/chats/{id}.runtime.json", "{}")
    os.utime(home / f".qwen/sessions/{agents[1].pid}.json", (1, 1))
    assert ids(*agents) == ["a", None, None]


@pytest.mark.parametrize(
    ("file", "text"),
    [(".env", "OPENAI_BASE_URL=http://theirs"), (".qwen/settings.json", '{"modelProviders": {"openai": []}}')],
)
def test_a_project_that_reroutes_it_gets_no_default_reviewer(machine, file, text):
    subject = machine.start("qwen", "-m", "coder")
    machine.write("shop/.env", "DATABASE_URL=postgres://localhost")
    assert models.resolve(Settings(), subject).cli == "qwen"
    machine.write(f"shop/{file}", text)
    with pytest.raises(models.ModelError, match=file):
        models.resolve(Settings(), subject)
