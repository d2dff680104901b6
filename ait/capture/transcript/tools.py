"""Tool calls in vendor-neutral terms."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from ait.capture.transcript.events import CallOutcome, Edit, ToolCall, ToolKind, ToolResult
from ait.capture.transcript.patch_format import patch_edits
from ait.text import plain

Arguments = Mapping[str, Any]

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")

# Any agent can be given any tool, so these are the names that tools commonly use for their subject.
_SUBJECTS = (
    "command",
    "url",
    "query",
    "skill",
    "name",
    "subject",
    "title",
    "description",
    "file_path",
    "filePath",
    "path",
)


class ArgumentNames(Struct, frozen=True, kw_only=True):
    """What one CLI's own tools call their arguments. Of several names, the first that is given counts."""

    path: tuple[str, ...]
    task: tuple[str, ...]
    """What a sub-agent is to do."""
    folder: tuple[str, ...] = ()
    """Where a command runs."""
    old: tuple[str, ...] = ()
    new: tuple[str, ...] = ()
    everywhere: tuple[str, ...] = ()
    """The switch that replaces every occurrence."""
    patch: tuple[str, ...] = ()

    def target(self, kind: ToolKind) -> tuple[str, ...]:
        match kind:
            case ToolKind.SHELL:
                return ("command",)
            case ToolKind.READ:
                return ("pattern", *self.path)
            case ToolKind.EDIT:
                return self.path
            case ToolKind.ASK:
                return ("question",)
            case ToolKind.DELEGATE:
                return self.task
            case ToolKind.OTHER:
                return (*_SUBJECTS, *self.path)


def argument(arguments: Arguments, *names: str) -> str:
    """The first of these arguments that holds text. A model can put anything in them."""
    for name in names:
        if isinstance(value := arguments.get(name), str) and value:
            return value
    return ""


def tool_call(
    id: str,
    name: str,
    kind: ToolKind,
    arguments: Arguments,
    names: ArgumentNames,
    line: int,
    time: float | None,
    cwd: str = "",
) -> ToolCall:
    target = argument(arguments, *names.target(kind))
    edits: tuple[Edit, ...] = ()
    if kind is ToolKind.EDIT:
        edits = _edits(target, arguments, names)
        target = target or (edits[0].path if edits else "")
    elif kind is ToolKind.ASK:
        target = "\n".join(argument(item, "question") for item in _tables(arguments, "questions")) or target
    elif kind is ToolKind.SHELL and names.folder:
        cwd = in_folder(cwd, argument(arguments, *names.folder))
    return ToolCall(id, kind, name, target, cwd, edits, line=line, time=time)


def in_folder(cwd: str, folder: str) -> str:
    """Where a command runs that names this folder, or none."""
    return f"{cwd}/{folder}" if cwd and folder and not folder.startswith("/") else folder or cwd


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
    # Colours are nearly always the only escapes, and `plain` takes several times as long.
    if "\x1b" in output and "\x1b" in (output := _COLOUR.sub("", output)):
        output = plain(output)
    return ToolResult(call_id, outcome, output, exit_code, truncated, line=line, time=time)


def _tables(arguments: Arguments, name: str) -> list[Arguments]:
    items = arguments.get(name)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _edits(path: str, arguments: Arguments, names: ArgumentNames) -> tuple[Edit, ...]:
    if patch := argument(arguments, *names.patch):
        return patch_edits(patch)
    if not path:
        return ()
    if "content" in arguments:
        return (Edit(path, new=argument(arguments, "content"), whole=True),)
    return tuple(
        Edit(
            path,
            argument(item, *names.old),
            argument(item, *names.new),
            everywhere=any(map(item.get, names.everywhere)),
        )
        for item in _tables(arguments, "edits") or [arguments]
    )
