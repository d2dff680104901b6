"""Large outputs that a CLI saved beside its transcript."""

import os

import pytest

from ait.capture.transcript.events import ToolResult
from ait.capture.transcript.saved_output import KEPT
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
