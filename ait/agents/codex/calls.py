"""Codex's tool calls. One call can hold several acts, and a command's result can come through a later call."""

import shlex
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ait.agents.codex import scripts
from ait.agents.codex.entries import Payload, texts
from ait.agents.codex.outputs import Output, read_output, read_result
from ait.capture.transcript.decoding import Recent, decode
from ait.capture.transcript.events import CallOutcome, Edit, Event, ToolCall, ToolKind
from ait.capture.transcript.tools import Arguments, hunk_edits, tool_call, tool_result

_KINDS = {
    **dict.fromkeys(("shell", "shell_command", "exec_command", "container.exec", "local_shell_call"), ToolKind.SHELL),
    **dict.fromkeys(("read_file", "list_dir", "grep_files", "view_image"), ToolKind.READ),
    "apply_patch": ToolKind.EDIT,
    "request_user_input": ToolKind.ASK,
    "spawn_agent": ToolKind.DELEGATE,
}
_MAX_ACTS = 64
_ARGUMENTS = msgspec.json.Decoder(dict[str, Any])


class _Act(Struct, gc=False):
    id: str
    kind: ToolKind
    target: int
    """A hash: enough to know the command again when an event reports on it."""
    polls: str = ""
    shown: int = 0
    done: bool = False


class _Call(Struct, gc=False):
    acts: list[_Act]
    script: bool = False
    awaits: str = ""
    """The script that this call waits for."""
    printed: list[str] = []


class Calls:
    def __init__(self) -> None:
        self.cwd = ""
        self._open: Recent[str, _Call] = Recent()
        self._cells: Recent[str, _Call] = Recent()
        self._processes: Recent[str, _Act] = Recent()

    def call(self, item: Payload, line: int, time: float | None) -> Iterator[Event]:
        call_id, name = item.call_id or item.id or f"line-{line}", item.name or item.type
        given = decode(_ARGUMENTS, item.arguments) if isinstance(item.arguments, str) else item.action
        arguments: Arguments = given or {"input": item.input}
        script = name == "exec" and bool(item.input)
        acts: list[tuple[str, Arguments]] = [*islice(scripts.acts(item.input), _MAX_ACTS)] if script else []
        call = self._open[call_id] = _Call([], script, str(arguments.get("cell_id", "")))
        for index, (tool, values) in enumerate(acts or [(name, arguments)]):
            event = self._event(f"{call_id}#{index}" if index else call_id, tool, values, line, time)
            polls = str(values.get("session_id", "")) if tool == "write_stdin" else ""
            call.acts.append(_Act(event.id, event.kind, hash(event.target), polls))
            yield replace(event, extra=True) if index else event

    def output(self, item: Payload, line: int, time: float | None) -> Iterator[Event]:
        if (call := self._open.pop(item.call_id or "", None)) is None:
            return
        parts = texts(item.output) or [""]
        if awaited := self._cells.pop(call.awaits, None):
            yield from self._settle(call.acts[0], Output(), line, time)
            call = awaited
        first = read_result(parts[0])
        if not call.script:
            yield from self._settle(call.acts[0], replace(first, text="\n".join([first.text, *parts[1:]])), line, time)
            return
        call.printed += [first.text, *parts[1:]] if first.text else parts[1:]
        if first.outcome is CallOutcome.RUNNING:
            self._cells[first.process] = call
            del call.printed[:-_MAX_ACTS]
            return
        for act, output in zip(call.acts, _shared_out(first.outcome, call.printed, len(call.acts)), strict=True):
            yield from self._settle(act, output, line, time)

    def ended(self, item: Payload, line: int, time: float | None) -> Iterator[Event]:
        """Codex's own report of a command or a patch. It knows more than a script printed, and may come later."""
        direct = self._open.get(item.call_id or item.id or "")
        refused = item.status == "declined"
        if item.source == "user_shell" or (direct and not direct.script and not refused):
            return
        kind, command = ToolKind.SHELL if item.command else ToolKind.EDIT, _command(item.command)
        calls = [direct] if direct else [c for c in (*self._open.values(), *self._cells.values()) if c.script]
        waiting = (act for call in calls for act in call.acts if act.kind is kind and not act.done)
        act = self._processes.get(str(item.process_id)) or next(
            (act for act in waiting if kind is ToolKind.EDIT or act.target == hash(command)), None
        )
        if act is None and calls:
            # The script worked out its command or patch as it ran.
            edits = tuple(_edits(item))
            act = _Act(item.id or item.call_id or f"line-{line}", kind, 0)
            target = command or (edits[0].path if edits else "")
            yield ToolCall(act.id, kind, "exec", target, self.cwd, edits, extra=True, line=line, time=time)
        if act:
            outcome = (
                CallOutcome.REFUSED if refused else CallOutcome.FAILED if item.status == "failed" else CallOutcome.OK
            )
            text = (item.aggregated_output or "")[act.shown :]
            yield from self._settle(act, Output(text, outcome, None if refused else item.exit_code), line, time)

    def _event(self, id: str, tool: str, arguments: Arguments, line: int, time: float | None) -> ToolCall:
        kind = _KINDS.get(tool, ToolKind.OTHER)
        if kind is ToolKind.SHELL:
            command = _command(arguments.get("command") or arguments.get("cmd"))
            arguments = {**arguments, "command": command}
            if command.startswith(("apply_patch", "applypatch")) and "*** Begin Patch" in command:
                kind, arguments = ToolKind.EDIT, {"input": command}
        return tool_call(id, tool, kind, arguments, line, time, self.cwd)

    def _settle(self, act: _Act, output: Output, line: int, time: float | None) -> Iterator[Event]:
        if act.done:
            return
        if (polled := self._processes.get(act.polls)) and output.outcome in (CallOutcome.OK, CallOutcome.RUNNING):
            # Only an exit code shows that the command is over.
            news = replace(output, outcome=CallOutcome.RUNNING) if output.exit_code is None else output
            yield from self._settle(polled, news, line, time)
            output = Output()
        act.shown += len(output.text)
        act.done = output.outcome is not CallOutcome.RUNNING
        if output.process:
            self._processes[output.process] = act
        yield tool_result(act.id, output.outcome, output.text, line, time, output.exit_code, output.truncated)


def _command(words: object) -> str:
    """The command as the model wrote it, without the shell that Codex put around it."""
    if not isinstance(words, list):
        return words if isinstance(words, str) else ""
    words = [str(word) for word in words]
    if len(words) == 3 and words[1] in ("-lc", "-c", "-Command"):
        return str(words[2])
    return "\n".join(words) if words[:1] == ["apply_patch"] else shlex.join(words)


def _edits(item: Payload) -> Iterator[Edit]:
    for path, change in (item.changes or {}).items():
        if change.type == "update":
            yield from hunk_edits(path, change.unified_diff)
        else:
            added = change.type == "add"
            yield Edit(path, new=change.content if added else "", whole=added, deleted=not added)


def _shared_out(outcome: CallOutcome, printed: list[str], acts: int) -> list[Output]:
    """Give each act of a script its part of what the script printed. If that is unclear, each gets all of it."""
    if outcome is not CallOutcome.OK:
        return [Output("\n".join(printed), outcome)] * acts
    outputs = [read_output(text) for text in printed]
    reports = [output for output in outputs if output.process or output.exit_code is not None]
    for candidates in (outputs, reports):
        if len(candidates) == acts:
            return candidates
    codes = {output.exit_code for output in reports}
    joined = "\n".join(output.text for output in outputs)
    return [Output(joined, exit_code=codes.pop() if len(codes) == 1 else None)] * acts
