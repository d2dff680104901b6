"""Tool calls in vendor-neutral terms. The vendors name their tools differently, but mostly agree on arguments."""

import re
from collections.abc import Mapping
from typing import Any

from ait.capture.transcript.events import CallOutcome, Edit, ToolCall, ToolKind, ToolResult
from ait.text import plain

Arguments = Mapping[str, Any]

_PATHS = ("file_path", "filePath", "absolute_path", "notebook_path", "path", "dir_path")
_FOLDERS = ("workdir", "dir_path", "directory")
_TARGETS = {
    ToolKind.SHELL: ("command", "cmd"),
    ToolKind.READ: ("pattern", *_PATHS),
    ToolKind.EDIT: _PATHS,
    ToolKind.ASK: ("question",),
    ToolKind.DELEGATE: ("prompt", "message", "objective", "request", "query", "description"),
    ToolKind.OTHER: ("command", "url", "query", "skill", "name", "subject", "title", "description", *_PATHS),
}


def argument(arguments: Arguments, *names: str) -> str:
    """The first of these arguments that holds text. A model can put anything in them."""
    for name in names:
        if isinstance(value := arguments.get(name), str) and value:
            return value
    return ""


def tool_call(
    id: str, name: str, kind: ToolKind, arguments: Arguments, line: int, time: float | None, cwd: str = ""
) -> ToolCall:
    target = argument(arguments, *_TARGETS[kind])
    edits: tuple[Edit, ...] = ()
    if kind is ToolKind.EDIT:
        edits = _edits(target, arguments)
        target = target or (edits[0].path if edits else "")
    elif kind is ToolKind.ASK:
        target = "\n".join(argument(item, "question") for item in _tables(arguments, "questions")) or target
    elif kind is ToolKind.SHELL and (folder := argument(arguments, *_FOLDERS)):
        cwd = folder if folder.startswith("/") or not cwd else f"{cwd}/{folder}"
    return ToolCall(id, kind, name, target, cwd, edits, line=line, time=time)


def tool_result(
    call_id: str,
    outcome: CallOutcome,
    output: str,
    line: int,
    time: float | None,
    exit_code: int | None = None,
    truncated: bool = False,
) -> ToolResult:
    """A result whose outcome agrees with its exit code, and whose output has no colour codes."""
    if exit_code and outcome is CallOutcome.OK:
        outcome = CallOutcome.FAILED
    if "\x1b" in output:
        output = plain(output)
    return ToolResult(call_id, outcome, output, exit_code, truncated, line=line, time=time)


def patch_edits(patch: str) -> tuple[Edit, ...]:
    """The edits in the `*** Begin Patch` format that OpenAI's models write: one for each hunk."""
    edits: list[Edit] = []
    pieces = re.split(r"\n\*\*\* (Add|Update|Delete) File: (.*)", "\n" + patch)
    for action, path, body in zip(pieces[1::3], map(str.strip, pieces[2::3]), pieces[3::3], strict=True):
        if action == "Delete":
            edits.append(Edit(path, deleted=True))
        elif action == "Add":
            edits.append(Edit(path, new=_side(body, "+"), whole=True))
        else:
            moved = re.match(r"\n\*\*\* Move to: (.*)", body)
            edits += hunk_edits(moved[1].strip() if moved else path, body)
    return tuple(edits)


def hunk_edits(path: str, diff: str) -> list[Edit]:
    """One edit for each `@@` hunk of a diff of one file."""
    sides = ((_side(hunk, "-"), _side(hunk, "+")) for hunk in re.split(r"\n@@.*", "\n" + diff))
    return [Edit(path, old, new) for old, new in sides if old != new] or [Edit(path)]


def _side(hunk: str, sign: str) -> str:
    lines = re.findall(f"\n[ {sign}](.*)", "\n" + hunk)
    return "\n".join([*lines, ""])


def _tables(arguments: Arguments, name: str) -> list[Arguments]:
    items = arguments.get(name)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _edits(path: str, arguments: Arguments) -> tuple[Edit, ...]:
    if patch := argument(arguments, "patchText", "patch", "input"):
        return patch_edits(patch)
    if not path:
        return ()
    if "content" in arguments:
        return (Edit(path, new=argument(arguments, "content"), whole=True),)
    return tuple(
        Edit(path, argument(item, "old_string", "oldString"), argument(item, "new_string", "newString", "new_source"))
        for item in _tables(arguments, "edits") or [arguments]
    )
