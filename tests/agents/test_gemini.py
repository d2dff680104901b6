"""Gemini CLI's older format, one document that is written again at every change, and its later checkpoints."""

import hashlib
import json

import pytest

from ait.capture.transcript import reading
from ait.capture.transcript.events import CallOutcome, Prompt, Reply, Start, ToolCall, ToolResult
from tests.capture.transcript.support import drain, of, read, read_records, recording, texts

HEAD = {"sessionId": "s", "projectHash": "h", "startTime": "2026-01-01T00:00:00Z"}


def message(number, type, content, *calls):
    return {"id": f"{number:036}", "type": type, "content": content, **({"toolCalls": list(calls)} if calls else {})}


def shell(command, output=None):
    call = {"id": command, "name": "run_shell_command", "args": {"command": command}, "status": "executing"}
    result = [{"functionResponse": {"response": {"output": output}}}]
    return call if output is None else call | {"result": result, "status": "success"}


def save(path, *messages):
    path.write_text(json.dumps(HEAD | {"lastUpdated": str(len(messages)), "messages": messages}, indent=2))
    return path


def test_a_document_that_is_rewritten_gives_only_what_is_new(tmp_path):
    path, ask = tmp_path / "chat.json", message(1, "user", "test it")
    done = message(2, "gemini", "Testing.", shell("pytest", "Output: ok"))
    reader = reading.TranscriptReader(reading.open_file(save(path)))
    seen = drain(reader)
    for messages in (
        [ask],
        [ask, message(2, "gemini", "Testing.")],
        [ask, done],
        [ask, done, message(3, "gemini", "Fine.")],
    ):
        save(path, *messages)
        seen += drain(reader)
    assert (seen, reader.restarts) == (read(path), 0)
    assert texts(Reply, seen) == ["Testing.", "Fine."]


def test_each_event_of_a_document_has_the_line_of_its_own_words(tmp_path):
    calls = shell("make", "Output: built"), shell("pytest", "Output: ok")
    path = save(tmp_path / "chat.json", message(1, "user", "go"), message(2, "gemini", "Testing.", *calls))
    lines, events = path.read_text().split("\n"), read(path)
    assert [lines[event.line - 1].strip() for event in of(Reply | ToolCall, events)] == [
        '"content": "Testing.",',
        '"command": "make"',
        '"command": "pytest"',
    ]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Output: ok\nProcess Group PGID: 9", (CallOutcome.OK, 0, "ok")),
        ("Output: (empty)\nExit Code: 3\nProcess Group PGID: 9", (CallOutcome.FAILED, 3, "")),
        ("Output: Exit Code: 1\nis what it prints", (CallOutcome.OK, 0, "Exit Code: 1\nis what it prints")),
        (
            "Command: make\nDirectory: (root)\nOutput: boom\nError: (none)\nExit Code: 2\nSignal: (none)\n"
            "Background PIDs: (none)\nProcess Group PGID: 9",
            (CallOutcome.FAILED, 2, "boom"),
        ),
    ],
)
def test_the_exit_code_is_read_from_the_text(tmp_path, output, expected):
    (result,) = of(ToolResult, read_records(tmp_path, HEAD, message(1, "gemini", "", shell("make", output))))
    assert (result.outcome, result.exit_code, result.output) == expected


def test_a_prompt_leaves_out_the_files_that_it_names(tmp_path):
    parts = [{"text": "explain @cart.py"}, {"text": "\n--- Content from referenced files ---"}, {"text": "x = 1"}]
    events = read_records(tmp_path, HEAD, message(1, "user", parts), message(2, "user", "/help"))
    assert texts(Prompt, events) == ["explain @cart.py"]


def test_a_checkpoint_of_a_long_history_repeats_nothing(tmp_path):
    history = [message(number, "user", f"step {number}") for number in range(400)]
    events = read_records(tmp_path, HEAD, *history[:-1], {"$set": {"messages": history}})
    assert texts(Prompt, events) == [f"step {number}" for number in range(400)]


def test_the_folder_is_the_path_that_fits_the_projects_hash(tmp_path):
    assert of(Start, read(recording("gemini", "errors")))[-1].cwd == "/home/dev/shop"
    reads = [{"id": path, "name": "read_file", "args": {"file_path": path}} for path in ("/etc/hosts", "/a/b/c/d.py")]
    head = HEAD | {"projectHash": hashlib.sha256(b"/a/b").hexdigest()}
    events = read_records(tmp_path, head, message(1, "gemini", "", *reads))
    assert [start.cwd for start in of(Start, events)] == ["", "/a/b"]


def test_the_first_prompt_after_a_resume_is_no_summary(tmp_path):
    touched = {"$set": {"lastUpdated": "2026-01-01T00:00:01Z"}}
    events = read_records(tmp_path, HEAD, {"$set": {"sessionId": "s"}}, message(1, "user", "go on"), touched)
    assert texts(Prompt, events) == ["go on"]
