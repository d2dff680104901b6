"""Copilot CLI's `events.jsonl`: one log for a session and its sub-agents. A fork starts with a copy of it."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec import Struct, field

from ait.agents.copilot.calls import Calls
from ait.agents.copilot.entries import Data, Entry, Kind, Notice, Result
from ait.bounded import remember
from ait.capture.agent import Session
from ait.capture.transcript.decoding import DECODE_ERRORS, decode, first_value, seconds
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Compaction,
    Ending,
    Event,
    Prompt,
    Reply,
    Spent,
    Start,
    TurnEnd,
    Unreadable,
    Usage,
)
from ait.capture.transcript.file_stream import FileStream, Recall
from ait.capture.transcript.reading import Position, Stream, TranscriptFormat
from ait.capture.transcript.salvage import salvage
from ait.capture.transcript.tools import argument
from ait.text import one_line

_ENTRY = msgspec.json.Decoder(Entry, strict=False)
_KIND = msgspec.json.Decoder(Kind)
_ACTS = ("user.message", "assistant.message", "tool.execution_start", "tool.execution_complete")
_CONTENT = re.compile(r"type|data(?:\.(?:content|tool(?:CallId|Name)|success|result(?:\.content)?|shellExecution.*))?")


def _session_id(head: bytes) -> str:
    return first_value(head, "sessionId") or ""


def _open_stream(session: Session, position: Position, tail_bytes: int | None) -> Stream:
    return FileStream(Path(session.path), _State, _Parser, position, tail_bytes)


class _State(Struct, omit_defaults=True):
    calls: Calls = field(default_factory=Calls)
    actors: dict[str, str] = {}
    """By the call that started each sub-agent, and by its own id."""
    folder_offset: int = 0
    """The entry that last named the folder."""
    typed_offset: int | None = None
    """The entry of the user's own `!` command, until its output comes."""
    answered: bool = False
    """The latest message asked for no tool. The CLI's own "turn" is only one call to the model."""


class _Parser:
    def __init__(self, state: _State, recall: Recall) -> None:
        self._state, self._calls, self._recall = state, state.calls, recall
        self._cwd: str | None = None

    def parse(self, data: bytes, line: int, offset: int) -> Iterable[Event]:
        try:
            return self._entry(_ENTRY.decode(data), line, offset)
        except DECODE_ERRORS:
            # Hooks' and models' own entries use the same names for other things.
            if (kind := decode(_KIND, data)) and kind.type.startswith(("hook.", "model.")):
                return ()
            return salvage(data, Entry, _matters, lambda entry, _: self._entry(entry, line, offset), line)

    def _entry(self, entry: Entry, line: int, offset: int) -> Iterator[Event]:
        data, time, calls = entry.data, seconds(entry.timestamp), self._calls
        owner = data.parent_tool_call_id or entry.agent_id
        match entry.type:
            case "tool.execution_start" | "tool.execution_complete" if not data.tool_call_id:
                yield Unreadable("a tool call has no id", line=line)
            case "tool.execution_start" if self._typed_id() != data.tool_call_id:
                actor = self._state.actors.get(owner, "sub-agent") if owner else ""
                yield from calls.call(data, self._folder(), actor, line, time)
            case "tool.execution_complete" if data.is_user_requested or self._typed_id() == data.tool_call_id:
                yield self._typed_command(data, line, time)
            case "tool.execution_complete":
                yield from calls.result(data, line, time)
            case "permission.completed" if isinstance(data.result, Result):
                if data.result.kind.startswith(("denied", "cancelled")):
                    yield from calls.refusal(data.tool_call_id or "", line, time)
            case "subagent.started":
                for id in filter(None, (data.tool_call_id, entry.agent_id)):
                    remember(self._state.actors, id, one_line(data.agent_name, 60) or "sub-agent", 64)
            case "subagent.completed" | "subagent.failed":
                outcome = CallOutcome.OK if entry.type.endswith("completed") else CallOutcome.FAILED
                yield from calls.sub_agent_ended(data.tool_call_id or "", outcome, line, time)
            case "system.notification" if isinstance(data.kind, Notice):
                calls.shell_ended(str(data.kind.shell_id), data.kind.exit_code)
            case "session.usage_record" if used := data.usage:
                sent, cached = used.input_tokens or 0, used.cache_read_tokens or 0
                yield Spent(sent, used.output_tokens or 0, cached, line=line, time=time)
                if not owner:
                    yield Usage("", sent, used.max_prompt_tokens or 0, line=line, time=time)
            case "":
                yield Unreadable("an entry of an unknown shape", line=line)
            case _ if not owner:
                yield from self._own(entry.type, data, line, offset, time)

    def _own(self, kind: str, data: Data, line: int, offset: int, time: float | None) -> Iterator[Event]:
        state, text = self._state, (data.content or "").strip()
        match kind:
            case "session.start" | "session.resume" | "session.context_changed":
                if cwd := _folder_in(data):
                    state.folder_offset, self._cwd = offset, cwd
                if kind == "session.start":
                    yield Start(cwd, data.copilot_version, line=line, time=time)
            case "user.message" | "assistant.message" if data.content is None and not data.tool_requests:
                yield Unreadable("a message has no content", line=line)
            case "user.message" if text:
                if data.is_autopilot_continuation or data.source not in (None, "user"):
                    yield Aside(text, (data.source or "").startswith(("command-", "schedule-")), line=line, time=time)
                else:
                    yield Prompt(text, data.delivery == "steering", line=line, time=time)
            case "assistant.message":
                state.answered = not data.tool_requests
                if data.model:
                    yield Usage(data.model, line=line, time=time)
                if text:
                    yield Reply(text, line=line, time=time)
            case "session.task_complete" if data.summary and data.success is not False:
                state.answered = True
                yield Reply(data.summary.strip(), line=line, time=time)
            case "tool.user_requested":
                state.typed_offset = offset
            case "session.compaction_complete" if data.success:
                yield Compaction(data.summary_content or "", line=line, time=time)
            case "assistant.turn_end" if state.answered:
                yield from self._end(Ending.DONE, "", line, time)
            case "abort":
                yield from self._end(Ending.INTERRUPTED, "", line, time)
            case "session.error":
                yield from self._end(Ending.ERROR, data.message or "", line, time)

    def _end(self, ending: Ending, detail: str, line: int, time: float | None) -> Iterator[Event]:
        self._state.answered = False
        yield from self._calls.unfetched(line, time)
        yield TurnEnd(ending, detail, line=line, time=time)

    def _typed_id(self) -> str | None:
        return None if self._state.typed_offset is None else self._data_at(self._state.typed_offset).tool_call_id

    def _typed_command(self, data: Data, line: int, time: float | None) -> Aside:
        offset, self._state.typed_offset = self._state.typed_offset, None
        arguments = None if offset is None else self._data_at(offset).arguments
        command = argument(arguments, "command") if isinstance(arguments, dict) else ""
        output = data.result.content if isinstance(data.result, Result) else data.result
        return Aside(f"!{command}\n{output or ''}".strip(), line=line, time=time)

    def _folder(self) -> str:
        if self._cwd is None:
            self._cwd = _folder_in(self._data_at(self._state.folder_offset))
        return self._cwd

    def _data_at(self, offset: int) -> Data:
        return (decode(_ENTRY, self._recall(offset)) or Entry()).data


def _folder_in(data: Data) -> str:
    return (data.context.cwd if data.context else data.cwd) or ""


def _matters(entry: Entry, lost: str) -> bool:
    return entry.type in ("", *_ACTS) and bool(_CONTENT.fullmatch(lost))


TRANSCRIPT = TranscriptFormat(_session_id, _open_stream)
