"""The tool calls of opencode 1 and 2, and their results."""

import re

import msgspec

from ait.capture.transcript.events import CallOutcome, ToolCall, ToolKind, ToolResult
from ait.capture.transcript.saved_output import Saved, named_output
from ait.capture.transcript.tools import ArgumentNames, Arguments, tool_call, tool_result

_NAMES = ArgumentNames(
    path=("filePath", "path"),
    task=("prompt", "description"),
    folder=("workdir",),
    old=("oldString",),
    new=("newString",),
    everywhere=("replaceAll",),
    patch=("patchText",),
)
_KINDS = {
    **dict.fromkeys(("bash", "shell"), ToolKind.SHELL),
    **dict.fromkeys(("read", "grep", "glob", "list"), ToolKind.READ),
    **dict.fromkeys(("edit", "multiedit", "write", "patch", "apply_patch"), ToolKind.EDIT),
    **dict.fromkeys(("question", "plan_exit"), ToolKind.ASK),
    **dict.fromkeys(("task", "subagent"), ToolKind.DELEGATE),
}
_EXIT_LINE = re.compile(r"\s*Exited with code -?\d+\s*\Z")
_SAVED_NAME = r"opencode/(?:tool-output/tool_\w+|shell/\w+/sh_\w+\.out)"
# Version 1 names the file before what it keeps of the output, and version 2 after it.
_SAVED = re.compile(r"^(?:.{0,200}Full output saved to: (.+)|\[.{0,200}full output saved to (.+)\])$", re.MULTILINE)
_NOTE_SIZE = 1000


def kind_of(tool: str) -> ToolKind:
    return _KINDS.get(tool, ToolKind.OTHER)


def call(id: str, tool: str, arguments: Arguments, cwd: str, line: int, time: float | None) -> ToolCall:
    return tool_call(id, tool, kind_of(tool), arguments, _NAMES, line, time, cwd)


def result(
    id: str, kind: ToolKind, outcome: CallOutcome, text: str, facts: Arguments, line: int, time: float | None
) -> ToolResult:
    """`facts` is the tool's metadata, in which a plug-in can put anything."""
    try:
        exit_code = msgspec.convert(facts.get("exit"), int | None, strict=False)
    except msgspec.ValidationError:
        exit_code = None
    if exit_code and (found := _EXIT_LINE.search(text, max(0, len(text) - 50))):
        text = text[: found.start()]
    truncated = bool(facts.get("truncated"))
    if truncated and kind is ToolKind.SHELL:
        text, truncated = _saved(text) or (text, True)
    return tool_result(id, outcome, text, line, time, exit_code, truncated)


def _saved(kept: str) -> Saved:
    note = _SAVED.search(kept[:_NOTE_SIZE]) or _SAVED.search(kept[-_NOTE_SIZE:])
    return named_output(note[1] or note[2], _SAVED_NAME) if note else None
