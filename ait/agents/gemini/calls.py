"""Gemini CLI's tool calls. Each holds its own result, and a command's exit code is only text."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from ait.agents.gemini import side_files
from ait.capture.transcript.decoding import LineFinder, seconds
from ait.capture.transcript.events import CallOutcome, ToolCall, ToolKind, ToolResult
from ait.capture.transcript.tools import ArgumentNames, argument, tool_call, tool_result

_READS = ("read_file", "read_many_files", "list_directory", "glob", "grep_search", "search_file_content")
_NAMES = ArgumentNames(
    path=("file_path", "absolute_path", "path", "dir_path"),
    task=("prompt", "objective", "request", "query", "description"),
    folder=("dir_path", "directory"),
    old=("old_string",),
    new=("new_string",),
    everywhere=("allow_multiple",),
)
_KINDS = {
    "run_shell_command": ToolKind.SHELL,
    **dict.fromkeys(_READS, ToolKind.READ),
    **dict.fromkeys(("replace", "write_file"), ToolKind.EDIT),
    **dict.fromkeys(("ask_user", "exit_plan_mode"), ToolKind.ASK),
    **dict.fromkeys(("invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist"), ToolKind.DELEGATE),
}
_OUTCOMES = {"success": CallOutcome.OK, "error": CallOutcome.FAILED, "cancelled": CallOutcome.REFUSED}
_FOOTER = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "Error: (none)", "Stderr: (empty)")


class _Response(Struct, gc=False):
    response: dict[str, Any] = {}


class _Result(Struct, gc=False, rename="camel"):
    function_response: _Response | None = None


class CallEntry(Struct):
    id: str = ""
    name: str = ""
    args: dict[str, Any] | None = None
    status: str = ""
    timestamp: str | None = None
    result: list[_Result | str] | _Result | str | None = None

    @property
    def finished(self) -> bool:
        return self.status in _OUTCOMES


def call_event(call: CallEntry, place: LineFinder, time: float | None) -> ToolCall:
    kind = _KINDS.get(call.name, ToolKind.OTHER)
    line = place.after("args", "command") if kind is ToolKind.SHELL else place.after("args")
    return tool_call(call.id, call.name, kind, call.args or {}, _NAMES, line, time)


def is_blank(call: CallEntry) -> bool:
    """Whether it is a command or an edit in which we find no command or path."""
    kind = _KINDS.get(call.name)
    return kind in (ToolKind.SHELL, ToolKind.EDIT) and not argument(call.args or {}, *_NAMES.target(kind))


def result_event(call: CallEntry, place: LineFinder, time: float | None, chat: Path) -> ToolResult:
    results = call.result if isinstance(call.result, list) else [call.result]
    responses = (item.function_response for item in results if isinstance(item, _Result))
    text = "\n".join(argument(item.response, "output", "error") for item in responses if item)
    outcome, exit_code = _OUTCOMES[call.status], None
    truncated = _unwrapped(text).startswith(("<tool_output_masked>", "Output too large", "Tool output was too large"))
    if truncated and _KINDS.get(call.name) is ToolKind.SHELL:
        text, truncated = side_files.output(chat, text) or (text, True)
    text = _unwrapped(text)
    if _KINDS.get(call.name) is ToolKind.SHELL and outcome is not CallOutcome.REFUSED:
        if text.startswith(("Command moved to background", "Command is running in background")):
            outcome = CallOutcome.RUNNING
        elif text.startswith(("Command was cancelled", "Command was automatically cancelled")):
            outcome = CallOutcome.FAILED
        elif text.startswith(("Tool execution denied", "Command rejected")):
            outcome = CallOutcome.REFUSED
        else:
            text, exit_code = _shell_output(text, outcome)
    line = place.after("result") if call.result else place.after()
    return tool_result(call.id, outcome, text, line, seconds(call.timestamp) or time, exit_code, truncated)


def _unwrapped(text: str) -> str:
    return text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")


def _shell_output(text: str, outcome: CallOutcome) -> tuple[str, int | None]:
    """The output without the lines that Gemini CLI puts around it. Newer versions omit an exit code of 0."""
    exit_code = 0 if outcome is CallOutcome.OK else None
    lines = text.rsplit("\n", len(_FOOTER))
    while lines and lines[-1].startswith(_FOOTER):
        name, _, value = lines.pop().partition(": ")
        if name == "Exit Code" and re.fullmatch(r"-?\d{1,10}", value):
            exit_code = int(value)
    text = "\n".join(lines)
    if text.startswith(("Command: ", "Output: ")) and (start := re.search(r"^(?:Output|Stdout): ", text, re.MULTILINE)):
        text = text[start.end() :]
    return "" if text == "(empty)" else text, exit_code
