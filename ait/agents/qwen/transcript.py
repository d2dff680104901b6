"""Qwen Code's chat: JSON Lines, with a file for each sub-agent. A branch starts with a copy of the chat."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from ait.agents.qwen import side_files
from ait.agents.qwen.calls import Calls, FunctionCall, FunctionResponse, Report, Shown
from ait.capture.agent import Session
from ait.capture.transcript.decoding import DECODE_ERRORS, first_value, seconds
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
from ait.capture.transcript.file_stream import Entries, FileStream, Recall
from ait.capture.transcript.reading import Position, Stream, TranscriptFormat
from ait.capture.transcript.salvage import salvage
from ait.capture.transcript.sub_agent_files import SubAgentFiles


class _Part(Struct, rename="camel"):
    text: str = ""
    thought: Any = None
    function_call: FunctionCall | None = None
    function_response: FunctionResponse | None = None


class _Message(Struct):
    parts: list[_Part] | None = None


class _Tokens(Struct, rename="camel", gc=False):
    prompt_token_count: int = 0
    candidates_token_count: int = 0
    total_token_count: int = 0
    cached_content_token_count: int = 0


class _Payload(Struct, rename="camel"):
    display_text: str = ""
    phase: str = ""
    raw_command: str = ""
    ui_event: Report | None = None
    compressed_history: list[_Message] = []


class _Entry(Struct, rename="camel"):
    type: str = ""
    subtype: str = ""
    timestamp: str | None = None
    cwd: str = ""
    version: str = ""
    message: _Message | None = None
    model: str = ""
    usage_metadata: _Tokens | None = None
    context_window_size: int = 0
    tool_call_result: Shown | None = None
    system_payload: _Payload | None = None


_ENTRY = msgspec.json.Decoder(_Entry, strict=False)
_OWN_PROMPT = re.compile(r"[\w-]+#{8}\d+")
_WENT_BACK = "The user went back to an earlier point of the conversation."


def _session_id(head: bytes) -> str:
    return first_value(head, "sessionId") or ""


def _open_stream(session: Session, position: Position, tail_bytes: int | None) -> Stream:
    return _open_file(Path(session.path), position, tail_bytes)


def _open_file(path: Path, position: Position, tail_bytes: int | None = None) -> Entries:
    return FileStream(path, _State, partial(_Parser, path), position, tail_bytes)


class _State(Struct, omit_defaults=True):
    calls: Calls = field(default_factory=Calls)
    started: bool = False


class _Parser:
    def __init__(self, path: Path, state: _State, recall: Recall) -> None:
        self._state, self._calls = state, state.calls
        self._saved = partial(side_files.output, path)

    def parse(self, data: bytes, line: int, offset: int) -> Iterable[Event]:
        try:
            return self._entry(_ENTRY.decode(data), line)
        except DECODE_ERRORS:
            return salvage(data, _Entry, _matters, lambda entry, _: self._entry(entry, line), line)

    def _entry(self, entry: _Entry, line: int) -> Iterator[Event]:
        time, parts = seconds(entry.timestamp), entry.message.parts if entry.message else None
        if not self._state.started and entry.cwd:
            self._state.started = True
            yield Start(entry.cwd, entry.version, line=line, time=time)
        if entry.type == "system":
            payload = entry.system_payload or _Payload()
            if (report := payload.ui_event) and report.name == "qwen-code.tool_call":
                yield from self._calls.reported(report, entry.cwd, line, time, self._saved)
            else:
                yield from _system(entry.subtype, payload, line, time)
        elif entry.type == "assistant" and (parts is not None or entry.message is None):
            yield from _assistant(entry, parts or [], self._calls, line, time)
        elif entry.type == "user" and parts is not None:
            yield from self._user(entry, parts, line, time)
        elif entry.type == "tool_result" and parts is not None:
            for answer in filter(None, (part.function_response for part in parts)):
                yield from self._calls.unreported(answer.id, line)
                result = self._calls.result(answer, entry.tool_call_result or Shown(), line, time, self._saved)
                yield result
                if result.outcome is CallOutcome.REFUSED:
                    yield TurnEnd(Ending.INTERRUPTED, line=line, time=time)
        elif entry.message or entry.type in ("user", "tool_result", ""):
            yield Unreadable("an entry of an unknown shape", line=line)

    def _user(self, entry: _Entry, parts: list[_Part], line: int, time: float | None) -> Iterator[Event]:
        text = _text(parts)
        typed = (entry.system_payload.display_text if entry.system_payload else "") or text
        if entry.subtype in ("", "mid_turn_user_message"):
            if typed:
                yield Prompt(typed, bool(entry.subtype), line=line, time=time)
        elif ended := list(self._calls.notices(text, line, time, self._saved)):
            yield from ended
        elif text:
            yield Aside(text, entry.subtype == "cron", line=line, time=time)


def _assistant(entry: _Entry, parts: list[_Part], calls: Calls, line: int, time: float | None) -> Iterator[Event]:
    if tokens := entry.usage_metadata:
        sent = tokens.prompt_token_count
        yield Usage(entry.model, sent, entry.context_window_size, line=line, time=time)
        # Only some providers count reasoning among the reply's tokens.
        written = max(tokens.candidates_token_count, tokens.total_token_count - sent)
        yield Spent(sent, written, tokens.cached_content_token_count, line=line, time=time)
    if text := _text(parts):
        yield Reply(text, line=line, time=time)
    asked = [part.function_call for part in parts if part.function_call]
    for one in asked:
        yield from calls.call(one, entry.cwd, line, time)
    # A reply that the user cut short is saved like any other, but has no count of tokens.
    if text and tokens and not asked:
        yield TurnEnd(line=line, time=time)


def _system(subtype: str, payload: _Payload, line: int, time: float | None) -> Iterator[Event]:
    if (report := payload.ui_event) and report.name == "qwen-code.api_error":
        # Sub-agents and housekeeping report here too, under other ids.
        if _OWN_PROMPT.fullmatch(report.prompt_id):
            yield TurnEnd(Ending.ERROR, report.error_message, line=line, time=time)
    elif subtype == "chat_compression":
        summaries = (_text(message.parts or []) for message in payload.compressed_history)
        yield Compaction(next(summaries, ""), line=line, time=time)
    elif subtype == "slash_command" and payload.phase == "invocation":
        yield Aside(payload.raw_command, line=line, time=time)
    elif subtype == "rewind":
        yield Aside(_WENT_BACK, line=line, time=time)


def _text(parts: list[_Part]) -> str:
    return "\n".join(part.text for part in parts if part.text and not part.thought).strip()


def _matters(entry: _Entry, lost: str) -> bool:
    report = entry.system_payload.ui_event if entry.system_payload else None
    return lost.partition(".")[0] in ("type", "message") or bool(report and report.parent_call_id)


TRANSCRIPT = TranscriptFormat(
    _session_id, _open_stream, sub_agents=SubAgentFiles(side_files.sub_agents, _open_file, side_files.name)
)
