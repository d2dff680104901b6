"""Large outputs that a CLI saved to a file."""

import json
import os

import pytest

from ait.capture.transcript.events import ToolResult
from ait.capture.transcript.saved_output import KEPT
from tests.agents import test_copilot as copilot
from tests.agents import test_pi as pi
from tests.agents import test_qwen as qwen
from tests.agents.test_opencode import bash, info
from tests.agents.test_opencode_database import reply, tool
from tests.capture.transcript.support import jsonl, of, read


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "s/tool-results").mkdir(parents=True)
    return tmp_path / "s/tool-results/b1.txt"


def claudes_result(folder, named):
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "make"}}
    note = f"<persisted-output>\nOutput too large (1MB). Full output saved to: {named}\n\nPreview"
    result = {"type": "tool_result", "tool_use_id": "t", "content": note}
    entries = ({"type": role, "message": {"content": [b]}} for role, b in (("assistant", call), ("user", result)))
    (folder / "s.jsonl").write_text(jsonl(*entries))
    return of(ToolResult, read(folder / "s.jsonl"))[0]


@pytest.mark.parametrize("lines", [10, KEPT])
def test_both_ends_are_read_wherever_the_session_was_copied_to(tmp_path, saved, lines):
    saved.write_text("start\n" + "and on\n" * lines + "2 failed")
    result = claudes_result(tmp_path, "/elsewhere/old/tool-results/b1.txt")
    assert result.output.startswith("start") and result.output.endswith("2 failed")
    assert (result.truncated, len(result.output) < 2 * KEPT + 10) == (lines == KEPT, True)


@pytest.mark.parametrize("kind", ["missing", "link", "linked folder", "pipe", "outside"])
def test_nothing_else_is_read(tmp_path, tmp_path_factory, saved, kind):
    outside = tmp_path_factory.mktemp("outside") / "tool-results/b1.txt"
    outside.parent.mkdir()
    outside.write_text("private")
    if kind == "link":
        saved.symlink_to(outside)
    elif kind == "linked folder":
        saved.parent.rmdir()
        saved.parent.symlink_to(outside.parent)
    elif kind == "pipe":
        os.mkfifo(saved)
    result = claudes_result(tmp_path, outside if kind == "outside" else saved)
    assert result.truncated and result.output.endswith("Preview")


def test_geminis_output_keeps_its_exit_code(tmp_path):
    (saved := tmp_path / "tool-outputs/session-s/run_1.txt").parent.mkdir(parents=True)
    saved.write_text("<untrusted_context>\nOutput: all of it\nExit Code: 3\n</untrusted_context>")
    result = [{"functionResponse": {"response": {"output": f"Output too large. For full output see: {saved}\nall"}}}]
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "make"}, "status": "success", "result": result}
    (chat := tmp_path / "chats/session.jsonl").parent.mkdir()
    chat.write_text(jsonl({"id": "m", "type": "gemini", "toolCalls": [call]}))
    (found,) = of(ToolResult, read(chat))
    assert (found.output, found.exit_code, found.truncated) == ("all of it", 3, False)


def of_claudes_background_command(file):
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "make"}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "Command running in background with ID: b1"}
    notice = f"<task-id>b1</task-id><output-file>{file}</output-file><summary>(exit code 2)</summary>"
    contents = ("assistant", [call]), ("user", [result]), ("user", f"<task-notification>{notice}")
    return jsonl(*({"type": role, "message": {"content": content}} for role, content in contents))


def of_copilot(file):
    text = f"Output too large to read at once (1 MB). Saved to: {file}\nsome\n<shellId: 0 completed with exit code 2>"
    return jsonl(copilot.START, copilot.call("c", "bash", {"command": "make"}), copilot.result("c", text))


def of_pi(file):
    text = f"some\n\n[Showing lines 9-9 of 9. Full output: {file}]\n\nCommand exited with code 2"
    return jsonl(pi.HEAD, pi.message("toolResult", text, toolName="bash", isError=True))


def of_qwen(file):
    text = f"Tool output was too large.\nThe full output has been saved to: {file}\nsome{QWENS_END}"
    answer = {"id": "c", "name": "run_shell_command", "response": {"error": text}}
    return jsonl(qwen.START, qwen.entry("tool_result", {"functionResponse": answer}))


def of_qwens_background_command(file):
    started = {"id": "c", "response": {"output": "Background shell started.\nid: bg_1"}}
    notice = (
        "<task-notification><task-id>bg_1</task-id><kind>shell</kind><exit-code>2</exit-code>"
        f'<output-tail truncated="true">some</output-tail><output-file>{file}</output-file>'
    )
    ended = qwen.entry("user", {"text": notice}, subtype="notification")
    return jsonl(qwen.START, qwen.entry("tool_result", {"functionResponse": started}), ended)


def of_opencode(file):
    part = bash("completed", output=f"...output truncated...\n\nFull output saved to: {file}\n\nsome", metadata=CUT)
    return json.dumps({"info": {"id": "ses_1"}, "messages": [{"info": info(1, "assistant", 2), "parts": [part]}]})


def of_opencode_2(file):
    content = [{"text": f"some\n\n[showing lines 9-9 of 9; full output saved to {file}]"}]
    part = tool("shell", "completed", 1, 2, content=content, metadata=CUT)
    return json.dumps({"info": {"id": "ses_1"}, "messages": [reply(1, part, completed=2)]})


CUT = {"exit": 2, "truncated": True}
QWENS_END = "\nError: (none)\nExit Code: 2\nSignal: (none)"
PLACES = {
    of_claudes_background_command: "claude-1000/-shop/s/tasks/b1.output",
    of_copilot: "temp/1798911933564-copilot-tool-output-58-80378a47.txt",
    of_pi: "temp/pi-bash-56819e6521d8bd66.log",
    of_qwen: f"tmp/{'e' * 64}/run_shell_command_24f1235487b0.output",
    of_qwens_background_command: f"tmp/{'e' * 64}/background-shells/s/shell-bg_1.output",
    of_opencode: "data/opencode/tool-output/tool_2d781fb9",
    of_opencode_2: "data/opencode/shell/778e21f2/sh_2d7848d6.out",
}


def last_result(home, transcript, file):
    (path := home / "projects/-shop/chats/s.jsonl").parent.mkdir(parents=True)
    path.write_text(transcript(file))
    return of(ToolResult, read(path))[-1]


@pytest.mark.parametrize("transcript", PLACES)
def test_the_file_that_a_result_names_is_its_output(tmp_path, transcript):
    (file := tmp_path / PLACES[transcript]).parent.mkdir(parents=True)
    file.write_text(f"Command: make\nOutput: 2 failed{QWENS_END}" if transcript is of_qwen else "2 failed")
    result = last_result(tmp_path, transcript, file)
    assert (result.output.strip(), result.exit_code, result.truncated) == ("2 failed", 2, False)


@pytest.mark.parametrize("kind", ["missing", "link", "pipe", "another name"])
@pytest.mark.parametrize("transcript", PLACES)
def test_a_result_cannot_name_just_any_file(tmp_path, transcript, kind):
    (file := tmp_path / PLACES[transcript]).parent.mkdir(parents=True)
    (private := file.with_name("key.pem")).write_text("private")
    if kind == "link":
        file.symlink_to(private)
    elif kind == "pipe":
        os.mkfifo(file)
    result = last_result(tmp_path, transcript, private if kind == "another name" else file)
    assert (result.exit_code, result.truncated, "private" in result.output) == (2, True, False)


def test_another_users_file_in_the_temporary_folder_is_not_believed(tmp_path, monkeypatch):
    (file := tmp_path / PLACES[of_pi]).parent.mkdir()
    file.write_text("2 passed")
    monkeypatch.setattr(os, "getuid", lambda: file.stat().st_uid + 1)
    assert last_result(tmp_path, of_pi, file).output.startswith("some")
