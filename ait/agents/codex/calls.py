"""Codex's tool calls. One call can hold several acts, and a command's result can come through a later call."""

import re
import shlex
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ait.agents.codex.entries import ENTRY, Payload, texts
from ait.agents.codex.outputs import ToolOutput, read_printed, read_result
from ait.bounded import remember
from ait.capture.transcript.decoding import decode
from ait.capture.transcript.events import CallOutcome, Edit, Event, ToolCall, ToolKind, Unreadable
from ait.capture.transcript.file_stream import Recall
from ait.capture.transcript.patch_format import hunk_edits
from ait.capture.transcript.tools import ArgumentNames, Arguments, argument, in_folder, tool_call, tool_result

_NAMES = ArgumentNames(
    path=("file_path", "path", "dir_path"),
    task=("message", "prompt"),
    patch=("patch", "input"),
)
_KINDS = {
    **dict.fromkeys(("shell", "shell_command", "exec_command", "container.exec", "local_shell_call"), ToolKind.SHELL),
    **dict.fromkeys(("read_file", "list_dir", "grep_files", "view_image"), ToolKind.READ),
    "apply_patch": ToolKind.EDIT,
    "request_user_input": ToolKind.ASK,
    "spawn_agent": ToolKind.DELEGATE,
}
_MAX_ACTS = 64
_MAX_UNFINISHED = 8 * _MAX_ACTS
_HANDLE = re.compile(r"\w{1,16}")
_ARGUMENTS = msgspec.json.Decoder(dict[str, Any])


class _Act(Struct, gc=False, omit_defaults=True):
    kind: ToolKind
    target_digest: int = 0
    """Enough to know the command again when an event reports on it."""
    polled_process_id: str = ""
    process_id: str = ""
    shown: int = 0
    """How many characters of its output have been given."""


class _OpenCall(Struct, omit_defaults=True):
    act_ids: list[str]
    script: bool = False
    blank: bool = False
    """We found no command in it. If it runs all the same, the fault is ours and not the model's."""
    awaited_cell_id: str = ""
    """The running script that this call waits for."""
    output_offsets: list[int] = []
    """The entries with what a running script has printed so far."""
    prints_process_id: bool = False


class CallsState(Struct, omit_defaults=True):
    cwd_offset: int | None = None
    """The latest entry that names the working folder."""
    unanswered: dict[str, _OpenCall] = {}
    cells: dict[str, _OpenCall] = {}
    """The scripts that are still running."""
    acts: dict[str, _Act] = {}
    """Those with no final result yet."""
    process_act_ids: dict[str, str] = {}
    """For each process that outlived its call, the act that started it. Empty once that has its result."""


class Calls:
    def __init__(self, state: CallsState, recall: Recall) -> None:
        self._state = state
        self._recall = recall
        self._cwd = "" if state.cwd_offset is None else self._payload_at(state.cwd_offset).cwd or ""

    def work_in(self, cwd: str, offset: int) -> None:
        self._cwd, self._state.cwd_offset = cwd, offset

    def _payload_at(self, offset: int) -> Payload:
        entry = decode(ENTRY, self._recall(offset))
        return entry.payload if entry and entry.payload else Payload()

    def call(self, item: Payload, line: int, time: float | None) -> Iterator[Event]:
        call_id, name = item.call_id or item.id or f"line-{line}", item.name or item.type
        given = decode(_ARGUMENTS, item.arguments) if isinstance(item.arguments, str) else item.action
        arguments: Arguments = given or {"input": item.input}
        script = name == "exec" and bool(item.input)
        acts: list[tuple[str, Arguments]] = _script_acts(item.input) if script else []
        call = _OpenCall([], script, awaited_cell_id=_handle(arguments.get("cell_id")))
        call.prints_process_id = script and ".session_id" in item.input
        remember(self._state.unanswered, call_id, call)
        for index, (tool, values) in enumerate(acts or [(name, arguments)]):
            event = self._event(f"{call_id}#{index}" if index else call_id, tool, values, line, time)
            call.blank = not (acts or event.target) and event.kind is ToolKind.SHELL
            polled = _handle(values.get("session_id")) if tool == "write_stdin" else ""
            call.act_ids.append(event.id)
            remember(self._state.acts, event.id, _Act(event.kind, _checksum(event.target), polled), _MAX_UNFINISHED)
            yield replace(event, extra=True) if index else event

    def output(self, item: Payload, line: int, offset: int, time: float | None) -> Iterator[Event]:
        if (call := self._state.unanswered.pop(item.call_id or "", None)) is None:
            return
        if awaited := self._state.cells.pop(call.awaited_cell_id, None):
            yield from self._settle(call.act_ids[0], ToolOutput(), line, time)
            call = awaited
        first, *rest = texts(item.output) or [""]
        result = read_result(first)
        if call.blank and result.exit_code is not None:
            yield Unreadable("a command with unknown arguments", line=line)
        if not call.script:
            result = replace(result, text="\n".join([result.text, *rest])) if rest else result
            yield from self._settle(call.act_ids[0], result, line, time)
        elif result.outcome is CallOutcome.RUNNING:
            if result.text or rest:
                call.output_offsets = [*call.output_offsets, offset][-_MAX_ACTS:]
            remember(self._state.cells, result.process, call)
        else:
            earlier = [text for at in call.output_offsets for text in _printed(self._payload_at(at))][-_MAX_ACTS:]
            outputs = _shared_out(result.outcome, earlier + _printed(item), len(call.act_ids))
            for act_id, output in zip(call.act_ids, outputs, strict=True):
                over = call.prints_process_id and len(outputs) == 1 and not output.process
                yield from self._settle(act_id, replace(output, by_script=True, over=over), line, time)

    def ended(self, item: Payload, line: int, time: float | None) -> Iterator[Event]:
        """Codex's own report of a command or a patch. It knows more than a script printed, and may come later."""
        state = self._state
        direct = state.unanswered.get(item.call_id or item.id or "")
        refused = item.status == "declined"
        if item.source == "user_shell" or (direct and not direct.script and not refused):
            return
        kind, command = ToolKind.SHELL if item.command else ToolKind.EDIT, _command(item.command)
        calls = [direct] if direct else [c for c in (*state.unanswered.values(), *state.cells.values()) if c.script]
        act_id = state.process_act_ids.get(str(item.process_id))
        if act_id is None:
            act_id = self._unfinished(calls, kind, command)
        if act_id is None and calls:
            # The script worked out its command or patch as it ran.
            act_id, edits = item.id or item.call_id or f"line-{line}", tuple(_edits(item))
            remember(state.acts, act_id, _Act(kind), _MAX_UNFINISHED)
            target = command or (edits[0].path if edits else "")
            yield ToolCall(act_id, kind, "exec", target, self._cwd, edits, extra=True, line=line, time=time)
        if act_id and (act := state.acts.get(act_id)):
            outcome = (
                CallOutcome.REFUSED if refused else CallOutcome.FAILED if item.status == "failed" else CallOutcome.OK
            )
            text = (item.aggregated_output or "")[act.shown :]
            yield from self._settle(act_id, ToolOutput(text, outcome, None if refused else item.exit_code), line, time)

    def _unfinished(self, calls: list[_OpenCall], kind: ToolKind, command: str) -> str | None:
        wanted = _checksum(command)
        for act_id in (act_id for call in calls for act_id in call.act_ids):
            act = self._state.acts.get(act_id)
            if act and act.kind is kind and (kind is ToolKind.EDIT or act.target_digest == wanted):
                return act_id
        return None

    def _event(self, id: str, tool: str, arguments: Arguments, line: int, time: float | None) -> ToolCall:
        kind = _KINDS.get(tool, ToolKind.OTHER)
        if kind is ToolKind.SHELL:
            command = _command(arguments.get("command") or arguments.get("cmd"))
            if command.startswith(("apply_patch", "applypatch")) and "*** Begin Patch" in command:
                kind, arguments = ToolKind.EDIT, {"input": command}
            else:
                folder = in_folder(self._cwd, argument(arguments, "workdir"))
                return ToolCall(id, kind, tool, command, folder, line=line, time=time)
        return tool_call(id, tool, kind, arguments, _NAMES, line, time, self._cwd)

    def _settle(self, act_id: str, output: ToolOutput, line: int, time: float | None) -> Iterator[Event]:
        """What a poll brings belongs to the act that started the process. If that is unknown, the poll stands in."""
        if (act := self._state.acts.get(act_id)) is None:
            return
        starter_id = self._state.process_act_ids.get(act.polled_process_id, act_id)
        if starter_id != act_id and output.outcome in (CallOutcome.OK, CallOutcome.RUNNING):
            news = (
                output if output.over or output.exit_code is not None else replace(output, outcome=CallOutcome.RUNNING)
            )
            yield from self._result(starter_id, news, line, time)
            output = ToolOutput()
        yield from self._result(act_id, output, line, time)

    def _result(self, act_id: str, output: ToolOutput, line: int, time: float | None) -> Iterator[Event]:
        if (act := self._state.acts.get(act_id)) is None:
            return
        act.shown += len(output.text)
        processes = self._state.process_act_ids
        if output.process:
            act.process_id = output.process
            remember(processes, output.process, act_id)
        if output.outcome is not CallOutcome.RUNNING:
            del self._state.acts[act_id]
            if processes.get(act.process_id) == act_id:
                processes[act.process_id] = ""
        result = tool_result(act_id, output.outcome, output.text, line, time, output.exit_code, output.truncated)
        hidden = output.by_script and act.kind is ToolKind.SHELL and output.exit_code is None
        yield replace(result, exit_hidden=True) if hidden else result


def _script_acts(script: str) -> list[tuple[str, Arguments]]:
    from ait.agents.codex.scripts import acts  # Only some models write scripts, and the grammar takes time to load.

    return list(islice(acts(script), _MAX_ACTS))


def _checksum(command: str) -> int:
    """Cheaper than `digest`, and it has only a script's few commands to tell apart."""
    return zlib.crc32(command.encode(errors="replace"))


def _handle(value: object) -> str:
    """A model names a process or a cell. Ids are stored unmasked, so anything longer than one is dropped."""
    return str(value) if isinstance(value, (str, int)) and _HANDLE.fullmatch(str(value)) else ""


def _printed(item: Payload) -> list[str]:
    first, *rest = texts(item.output) or [""]
    return [text, *rest] if (text := read_result(first).text) else rest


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


def _shared_out(outcome: CallOutcome, printed: list[str], acts: int) -> list[ToolOutput]:
    """Give each act of a script its part of what the script printed. If that is unclear, each gets all of it."""
    if outcome is not CallOutcome.OK:
        return [ToolOutput("\n".join(printed), outcome)] * acts
    outputs = read_printed(printed)
    reports = [output for output in outputs if output.process or output.exit_code is not None]
    for candidates in (outputs, reports):
        if len(candidates) == acts:
            return candidates
    codes = {output.exit_code for output in reports}
    joined = "\n".join(output.text for output in outputs)
    return [ToolOutput(joined, exit_code=codes.pop() if len(codes) == 1 else None)] * acts
