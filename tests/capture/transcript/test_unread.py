"""What could hide an act or a reply is counted, and bookkeeping is not."""

import json

import pytest

from ait.capture.transcript.events import Prompt, Reply, Start, ToolCall, Unreadable
from ait.capture.transcript.progress import Progress
from tests.capture.transcript.support import RECORDINGS, jsonl, of, read, read_records, texts

STARTS = {
    "claude": {"type": "user", "version": "9.1.0", "message": {"role": "user", "content": "go"}},
    "codex": {"type": "session_meta", "payload": {"id": "t", "cli_version": "9.1.0"}},
    "gemini": {"sessionId": "s", "projectHash": "h", "startTime": "2026-01-01T10:00:00Z"},
}
DONE = {"type": "text", "text": "Done."}
BASH = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "make"}}


def claude(*blocks, type="assistant", **fields):
    return {"type": type, "message": {"role": type, "content": list(blocks), **fields}}


def codex(kind, **payload):
    return {"type": kind, "payload": payload}


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_sound_transcript_has_nothing_unread(path):
    assert of(Unreadable, read(path)) == []


@pytest.mark.parametrize(
    ("agent", "records"),
    [
        ("claude", [claude({"type": "text", "text": {"value": "Done."}})]),
        ("claude", [claude({"type": "answer", "text": "Done."})]),
        ("claude", [{"type": "assistant", "message": "Done."}]),
        ("claude", [{"type": "assistant", "body": "Done."}]),
        ("claude", [{"type": "step", "blocks": [BASH]}]),
        ("claude", [[claude(DONE)]]),
        (
            "claude",
            [claude(BASH | {"input": "make"}), claude({"type": "tool_result", "tool_use_id": "t"}, type="user")],
        ),
        ("codex", [codex("event_msg", type="agent_message", message=["Done."])]),
        ("codex", [codex("response_item", type="terminal_call", call_id="c")]),
        ("codex", [codex("turn_item", type="function_call", name="shell")]),
        ("codex", [{"type": "response_item", "payload": "Done."}]),
        (
            "codex",
            [
                codex("response_item", type="function_call", name="shell", call_id="c", arguments='{"argv": ["make"]}'),
                codex("response_item", type="function_call_output", call_id="c", output="Exit code: 1\nOutput:\n"),
            ],
        ),
        ("gemini", [{"id": "m", "type": "gemini", "content": 7}]),
        ("gemini", [{"id": "m", "type": "model", "content": "Done."}]),
        ("gemini", [{"id": "m", "type": "gemini", "toolCalls": {"name": "replace"}}]),
        ("gemini", [{"id": "m", "type": "gemini", "toolCalls": [{"name": "replace", "status": "success"}]}]),
    ],
)
def test_what_could_hide_work_is_a_problem(tmp_path, agent, records):
    progress = Progress()
    progress.feed(read_records(tmp_path, STARTS[agent], *records))
    (problem,) = progress.problems
    assert problem.startswith("1 entry") and f"line {1 + len(records)}" in problem
    assert "9.1.0" in problem or agent == "gemini"


@pytest.mark.parametrize(
    ("agent", "record", "replies"),
    [
        ("claude", claude(DONE, usage="many", model=4) | {"cwd": None, "isMeta": {}}, ["Done."]),
        ("claude", claude(DONE, {"type": "redacted_thinking", "data": "x"}), ["Done."]),
        ("claude", {"type": "new-note", "message": "saved", "content": {}}, []),
        ("claude", {"type": "progress", "data": {"message": 3}}, []),
        ("claude", claude(BASH | {"input": {}}), []),
        ("codex", codex("event_msg", type="agent_message", message="Done.", model={}), ["Done."]),
        ("codex", codex("event_msg", type="token_count", info=[]), []),
        ("codex", codex("event_msg", type="new_notice", message={}), []),
        ("codex", codex("new_state", content=1, changes={"a": 1}), []),
        ("gemini", {"id": "m", "type": "gemini", "content": "Done.", "tokens": []}, ["Done."]),
    ],
)
def test_a_change_in_bookkeeping_loses_nothing(tmp_path, agent, record, replies):
    events = read_records(tmp_path, STARTS[agent], record)
    assert (texts(Reply, events), of(Unreadable, events)) == (replies, [])


def test_the_rest_of_an_entry_is_kept(tmp_path):
    events = read_records(tmp_path, STARTS["claude"], claude({"type": "text", "text": 1}, BASH, "odd", DONE))
    assert ([call.target for call in of(ToolCall, events)], texts(Reply, events)) == (["make"], ["Done."])
    assert len(of(Unreadable, events)) == 1


@pytest.mark.parametrize(("ending", "unread"), [("\n", 0), ("{dam\n", 1), ('\n{"type": "assi', 1), ("\n\0\0\0\n", 1)])
def test_two_entries_on_one_line_and_what_follows(tmp_path, ending, unread):
    (tmp_path / "t").write_text(jsonl(STARTS["claude"]).strip() + json.dumps(claude(DONE)) + ending)
    events = read(tmp_path / "t")
    assert (texts(Prompt | Reply, events), len(of(Unreadable, events))) == (["go", "Done."], unread)


@pytest.mark.parametrize(
    ("agent", "resumed"),
    [("claude", claude(DONE) | {"version": "9.2.0"}), ("codex", codex("session_meta", cli_version="9.2.0"))],
)
def test_the_version_named_is_the_one_that_wrote_the_entry(tmp_path, agent, resumed):
    progress = Progress()
    progress.feed(read_records(tmp_path, STARTS[agent], resumed, []))
    progress.take(Start(version="9.3.0"))
    assert "version 9.2.0" in progress.problems[0]


def test_bookkeeping_on_the_line_of_a_reply_is_not_taken_for_work(tmp_path):
    (path := tmp_path / "t.jsonl").write_text(json.dumps(claude(DONE)) + jsonl({"type": "summary", "summary": "Cart"}))
    events = read(path)
    assert (texts(Reply, events), of(Unreadable, events)) == (["Done."], [])
