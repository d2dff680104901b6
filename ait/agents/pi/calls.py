"""pi's tool calls, with those that a script or a sub-agent made inside one."""

import re
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from ait.agents.pi.entries import Message, ScriptedCalls, SubAgent, Tokens, text_of
from ait.capture.transcript.events import CallOutcome, Event, Spent, ToolCall, ToolKind, ToolResult, Unreadable
from ait.capture.transcript.saved_output import named_output
from ait.capture.transcript.tools import ArgumentNames, Arguments, tool_call, tool_result
from ait.text import one_line

_NAMES = ArgumentNames(path=("path", "file_path"), task=("task", "prompt"), old=("oldText",), new=("newText",))
_KINDS = {
    **dict.fromkeys(("bash", "powershell"), ToolKind.SHELL),
    **dict.fromkeys(("read", "grep", "find", "ls"), ToolKind.READ),
    **dict.fromkeys(("edit", "write"), ToolKind.EDIT),
    **dict.fromkeys(("question", "questionnaire"), ToolKind.ASK),
    "subagent": ToolKind.DELEGATE,
}
_EXIT = re.compile(r"Command exited with code (-?\d+)\Z")
_SAVED_NAME = r"pi-bash-[0-9a-f]{16}\.log"
_FOOTNOTE = re.compile(r"\n\[Showing [^\n]*? Full output: ([^\n]+)\](?=\n|\Z)")
_ACTING = (ToolKind.SHELL, ToolKind.EDIT, ToolKind.DELEGATE)


def call(id: str, name: str, arguments: Arguments, cwd: str, line: int, time: float | None) -> ToolCall:
    return tool_call(id, name, _KINDS.get(name, ToolKind.OTHER), arguments, _NAMES, line, time, cwd)


def results(message: Message, cwd: str, line: int, time: float | None) -> Iterator[Event]:
    if message.nested_calls:
        yield from _scripted(message.nested_calls, cwd, line, time)
    if _KINDS.get(message.tool_name) is ToolKind.DELEGATE:
        yield from _delegated(message, cwd, line, time)
    yield _result(message, message.tool_call_id, line, time)


def spent(tokens: Tokens, line: int, time: float | None) -> Spent:
    return Spent(tokens.sent, tokens.output, tokens.cache_read, tokens.cost.total or None, line=line, time=time)


def _result(message: Message, id: str, line: int, time: float | None) -> ToolResult:
    text, exit_code = text_of(message.content), None
    outcome = CallOutcome.FAILED if message.is_error else CallOutcome.OK
    truncated = isinstance(message.details, dict) and bool(message.details.get("truncation"))
    if _KINDS.get(message.tool_name) is ToolKind.SHELL:
        if not message.is_error:
            exit_code = 0
        elif found := _EXIT.search(text, max(0, len(text) - 50)):
            text, exit_code = text[: found.start()], int(found[1])
        if note := _FOOTNOTE.search(text, max(0, len(text) - 1000)):
            whole, truncated = named_output(note[1], _SAVED_NAME) or (text[: note.end()], True)
            text = whole + text[note.end() :]
    if message.is_error and text.startswith(("Tool execution was blocked", "Blocked by user", "Skipped due to")):
        outcome = CallOutcome.REFUSED
    return tool_result(id, outcome, text, line, time, exit_code, truncated)


def _scripted(script: ScriptedCalls, cwd: str, line: int, time: float | None) -> Iterator[Event]:
    for inner in script.calls:
        if inner.arguments is None and _KINDS.get(inner.name) in _ACTING:
            yield Unreadable("a script's call was too large for pi to record", line=line)
            continue
        yield replace(call(inner.id, inner.name, inner.arguments or {}, cwd, line, time), extra=True)
        result = Message(content=inner.error, tool_name=inner.name, is_error=inner.status != "ok")
        yield replace(_result(result, inner.id, line, time), truncated=True)
    if not script.complete and all(
        inner.arguments is not None and inner.status in ("ok", "error") for inner in script.calls
    ):
        yield Unreadable("a script made more calls than pi records", line=line)


def _delegated(message: Message, cwd: str, line: int, time: float | None) -> Iterator[Event]:
    try:
        sub_agents = msgspec.convert(message.details["results"], list[SubAgent], strict=False)
    except (msgspec.ValidationError, TypeError, KeyError):
        return  # Another extension of that name, which leaves only a report.
    for number, sub_agent in enumerate(sub_agents):
        prefix, actor = f"{message.tool_call_id}/{number}/", one_line(sub_agent.agent, 60) or "sub-agent"
        for step in sub_agent.messages:
            if step.usage and not message.usage:
                yield spent(step.usage, line, time)
            if step.role == "toolResult":
                yield _result(step, prefix + step.tool_call_id, line, time)
            for block in step.content if isinstance(step.content, list) else ():
                if block.type == "toolCall":
                    yield replace(call(prefix + block.id, block.name, block.arguments, cwd, line, time), actor=actor)
