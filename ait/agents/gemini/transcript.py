"""Gemini CLI's chat file: one JSON document in older versions, JSON Lines in newer ones.

In both, a message is written again whenever it grows, so each of its parts is reported only the first time.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from ait.agents.gemini.calls import Call, call_event, result_event
from ait.agents.gemini.chats import project_hash
from ait.capture.agent import Session
from ait.capture.transcript.decoding import Place, Recent, decode, first_value, seconds
from ait.capture.transcript.events import (
    Aside,
    Compaction,
    Ending,
    Event,
    Plan,
    Prompt,
    Reply,
    Start,
    ToolKind,
    TurnEnd,
    Usage,
)
from ait.capture.transcript.file_stream import FileStream


class _Part(Struct, gc=False):
    text: str = ""
    thought: Any = None


class _Tokens(Struct, gc=False):
    input: int | None = None


_Content = str | list[_Part | str] | _Part | None


class _Entry(Struct, rename="camel"):
    """A message, the head of the file, or a whole chat on one line."""

    id: str = ""
    type: str = ""
    timestamp: str | None = None
    content: _Content = None
    display_content: _Content = None
    tool_calls: list[Call] | None = None
    tokens: _Tokens | None = None
    model: str | None = None
    session_id: str = ""
    project_hash: str = ""
    start_time: str | None = None
    messages: "list[_Entry]" = []
    update: "_Entry | None" = field(default=None, name="$set")


_RECORD = msgspec.json.Decoder(_Entry, strict=False)
_UNTYPED = ("I ran the following shell command:", "System: ", "<hook_context>")


def session_id(head: bytes) -> str | None:
    own = re.search(rb'"projectHash"\s*:|"type"\s*:\s*"gemini"', head)
    return (first_value(head, "sessionId") or "") if own else None


def source(session: Session, tail_bytes: int | None) -> FileStream:
    return FileStream(Path(session.path), _Parser, tail_bytes)


class _Parser:
    def __init__(self) -> None:
        self._given: Recent[int, None] = Recent()
        self._newest = ""
        self._start: Start | None = None
        self._project_hash = ""
        self._plan = ""
        self._reopened: list[Event] | None = None
        """Just after the chat was reopened: the events of the first message, held back."""
        self._replaying = False

    def parse(self, data: bytes, line: int) -> Iterator[Event]:
        if (record := decode(_RECORD, data)) is None:
            return
        if record.start_time and not self._start:
            self._start, self._project_hash = Start(line=line, time=seconds(record.start_time)), record.project_hash
            yield self._start
        if record.type and self._reopened is not None:
            yield from self._after_reopening(record, self._reopened, line)
            return
        yield from self._reopened or ()
        self._reopened = [] if record.update and record.update.session_id else None
        self._replaying = False
        place = Place(data, line)
        # A checkpoint repeats the whole history, which is longer than what we remember of it.
        history = record.update.messages if record.update else record.messages
        known = next((at for at, message in enumerate(history) if message.id == self._newest), None)
        if known is None and record.update and self._newest:
            history = []
        for message in (record,) if record.type else history[known or 0 :]:
            yield from self._message(message, place, line)

    def _after_reopening(self, message: _Entry, held: list[Event], line: int) -> Iterator[Event]:
        """Both a resume and a compression reopen the chat, and only the next record but one tells which.

        A new message is followed by the time of the change. A summary, which poses as a prompt, is followed by copies
        of the latest messages under new ids.
        """
        if self._replaying:
            return
        if not held:
            held += self._message(message, Place(b"", line), line)
            return
        self._replaying = True
        yield from (Compaction(e.text, line=e.line, time=e.time) if isinstance(e, Prompt) else e for e in held)
        held.clear()

    def _locate(self, folders: Iterable[str], line: int) -> Iterator[Event]:
        """The head gives only a hash of the project's folder, so `Start` comes again once a path has matched it."""
        for folder in folders:
            if self._start and project_hash(folder) == self._project_hash:
                self._project_hash = ""
                yield replace(self._start, cwd=folder, line=line)

    def _first(self, *key: str) -> bool:
        new = hash(key) not in self._given
        self._given[hash(key)] = None
        return new

    def _message(self, message: _Entry, place: Place, line: int) -> Iterator[Event]:
        name, time = message.id or f"line-{line}", seconds(message.timestamp)
        self._newest = message.id
        text = _text(message.display_content) or _text(message.content)
        if text.startswith("<session_context>"):
            yield from self._locate(re.findall(r"^(?:  - |I'm .{0,40}: )(/.*)", text, re.MULTILINE), line)
        elif text and self._first(name, "text"):
            yield from _said(message.type, text, place.after("content"), time)
        if message.tokens and self._first(name, "usage"):
            yield Usage(message.model or "", message.tokens.input or 0, line=place.after(), time=time)
        for call in message.tool_calls or ():
            if self._first(name, "call", call.id):
                event = call_event(call, place, time)
                if self._project_hash and event.kind is not ToolKind.SHELL and event.target.startswith("/"):
                    yield from self._locate(map(str, PurePosixPath(event.target[:4096]).parents), event.line)
                if event.edits and "/plans/" in event.target and event.edits[0].whole:
                    self._plan = event.edits[0].new
                elif call.name == "exit_plan_mode" and self._plan:
                    yield Plan(self._plan, line=event.line, time=time)
                yield event
            if call.finished and self._first(name, "result", call.id):
                yield result_event(call, place, time)


def _text(content: _Content) -> str:
    parts = content if isinstance(content, list) else [content or ""]
    text = "".join(part if isinstance(part, str) else "" if part.thought else part.text for part in parts)
    return text.partition("--- Content from referenced files ---")[0].strip()


def _said(speaker: str, text: str, line: int, time: float | None) -> Iterator[Event]:
    if speaker == "gemini":
        if not text.startswith("[The previous response was interrupted"):
            yield Reply(text, line=line, time=time)
    elif speaker == "error":
        if text.startswith("[API Error"):
            yield TurnEnd(Ending.ERROR, text, line=line, time=time)
    elif speaker != "user":
        if text.startswith(("Request cancelled", "User cancelled")):
            yield TurnEnd(Ending.INTERRUPTED, line=line, time=time)
    elif "<state_snapshot>" in text[:200]:
        yield Compaction(text, line=line, time=time)
    elif text.startswith(_UNTYPED) or re.match(r"/[\w:-]+(?:\s|$)", text):
        yield Aside(text, line=line, time=time)
    else:
        yield Prompt(text, line=line, time=time)
