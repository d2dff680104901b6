"""Gemini CLI's chat file: one JSON document in older versions, JSON Lines in newer ones.

In both, a message is written again whenever it grows, so each of its parts is reported only the first time.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec import Struct, field

from ait.agents.gemini import side_files
from ait.agents.gemini.calls import CallEntry, call_event, is_blank, result_event
from ait.agents.gemini.chats import project_hash
from ait.bounded import digest, remember
from ait.capture.agent import Session
from ait.capture.transcript.decoding import DECODE_ERRORS, LineFinder, decode, first_value, seconds
from ait.capture.transcript.events import (
    Aside,
    Compaction,
    Ending,
    Event,
    Plan,
    Prompt,
    Reply,
    Spent,
    Start,
    ToolKind,
    TurnEnd,
    Unreadable,
    Usage,
)
from ait.capture.transcript.file_stream import Entries, FileStream, Recall
from ait.capture.transcript.reading import Position, Stream, TranscriptFormat
from ait.capture.transcript.salvage import salvage
from ait.capture.transcript.sub_agent_files import SubAgentFiles
from ait.capture.transcript.tools import argument


class _TextPart(Struct, gc=False):
    text: str = ""
    thought: Any = None


class _Tokens(Struct, gc=False):
    input: int | None = None
    output: int | None = None
    thoughts: int | None = None
    cached: int | None = None


_Content = str | list[_TextPart | str] | _TextPart | None


class _Entry(Struct, rename="camel"):
    """A message, the head of the file, or a whole chat on one line."""

    id: str = ""
    type: str = ""
    timestamp: str | None = None
    content: _Content = None
    display_content: _Content = None
    tool_calls: list[CallEntry] | None = None
    tokens: _Tokens | None = None
    model: str | None = None
    session_id: str = ""
    project_hash: str = ""
    start_time: str | None = None
    messages: "list[_Entry]" = []
    update: "_Entry | None" = field(default=None, name="$set")


_ENTRY = msgspec.json.Decoder(_Entry, strict=False)
_UNTYPED = ("I ran the following shell command:", "System: ", "<hook_context>")


def _session_id(head: bytes) -> str | None:
    own = re.search(rb'"projectHash"\s*:|"type"\s*:\s*"gemini"', head)
    return (first_value(head, "sessionId") or "") if own else None


def _open_stream(session: Session, position: Position, tail_bytes: int | None) -> Stream:
    return _open_file(Path(session.path), position, tail_bytes)


def _open_file(path: Path, position: Position, tail_bytes: int | None = None) -> Entries:
    return FileStream(path, _State, partial(_Parser, path), position, tail_bytes)


def _matters(entry: _Entry, field: str) -> bool:
    """Whether this field could hold an act, a prompt or a reply. A checkpoint repeats what has been read."""
    return bool(re.match(r"(?:messages\.)?(?:type|content|toolCalls(?!\.timestamp))|messages$", field))


class _State(Struct, omit_defaults=True):
    given: dict[int, None] = {}
    """Digests of the parts that have been reported."""
    newest_id: str = ""
    started: bool = False
    start_time: float | None = None
    project_id: str = ""
    """The hash of the project's folder, until a path has matched it."""
    plan: tuple[int, int] | None = None
    """The offset of the entry that wrote the latest plan, and a digest of the plan."""
    reopened: bool = False
    held: tuple[int, int] | None = None
    """Just after the chat was reopened: the line and the offset of the first message, which is held back."""
    replaying: bool = False


class _Parser:
    def __init__(self, path: Path, state: _State, recall: Recall) -> None:
        self._path = path
        self._state = state
        self._recall = recall
        self._plan = ""

    def parse(self, data: bytes, line: int, offset: int) -> Iterable[Event]:
        try:
            return self._entry(_ENTRY.decode(data), data, line, offset)
        except DECODE_ERRORS:
            # A document's newest message is parsed again at each read, and must count once.
            events = salvage(data, _Entry, _matters, lambda entry, _: self._entry(entry, data, line, offset), line)
            return [event for event in events if not isinstance(event, Unreadable) or self._first(str(offset))]

    def _entry(self, entry: _Entry, data: bytes, line: int, offset: int) -> Iterator[Event]:
        state = self._state
        if entry.start_time and not state.started:
            state.started, state.start_time, state.project_id = True, seconds(entry.start_time), entry.project_hash
            yield Start(line=line, time=state.start_time)
        if entry.type and state.reopened:
            yield from self._after_reopening(line, offset)
            return
        yield from self._release()
        state.reopened, state.replaying = bool(entry.update and entry.update.session_id), False
        place = LineFinder(data, line)
        # A checkpoint repeats the whole history, which is longer than what we remember of it.
        history = _messages(entry)
        known = next((at for at, message in enumerate(history) if message.id == state.newest_id), None)
        if known is None and entry.update and state.newest_id:
            return
        for message in history[known or 0 :]:
            yield from self._message(message, place, line, offset)

    def _after_reopening(self, line: int, offset: int) -> Iterator[Event]:
        """Both a resume and a compression reopen the chat, and only the next entry but one tells which.

        A new message is followed by the time of the change. A summary, which poses as a prompt, is followed by copies
        of the latest messages under new ids.
        """
        if self._state.replaying:
            return
        if held := self._release():
            self._state.replaying = True
            yield from (Compaction(e.text, line=e.line, time=e.time) if isinstance(e, Prompt) else e for e in held)
        else:
            self._state.held = line, offset

    def _release(self) -> list[Event]:
        if self._state.held is None:
            return []
        (line, offset), self._state.held = self._state.held, None
        return list(self._message(self._entry_at(offset), LineFinder(b"", line), line, offset))

    def _entry_at(self, offset: int) -> _Entry:
        return decode(_ENTRY, self._recall(offset)) or _Entry()

    def _latest_plan(self) -> str:
        if self._state.plan and not self._plan:
            offset, wanted = self._state.plan
            calls = (call for message in _messages(self._entry_at(offset)) for call in message.tool_calls or ())
            written = (argument(call.args or {}, "content") for call in calls)
            self._plan = next((text for text in written if digest(text) == wanted), "")
        return self._plan

    def _locate(self, folders: Iterable[str], line: int) -> Iterator[Event]:
        """The head gives only a hash of the project's folder, so `Start` comes again once a path has matched it."""
        for folder in folders:
            if project_hash(folder) == self._state.project_id:
                self._state.project_id = ""
                yield Start(folder, line=line, time=self._state.start_time)

    def _first(self, *part: str) -> bool:
        key = digest(*part)
        new = key not in self._state.given
        remember(self._state.given, key, None)
        return new

    def _message(self, message: _Entry, place: LineFinder, line: int, offset: int) -> Iterator[Event]:
        name, time = message.id or f"line-{line}", seconds(message.timestamp)
        self._state.newest_id = message.id
        text = _text(message.display_content) or _text(message.content)
        if text.startswith("<session_context>"):
            yield from self._locate(re.findall(r"^(?:  - |I'm .{0,40}: )(/.*)", text, re.MULTILINE), line)
        elif text and self._first(name, "text"):
            yield from _said(message.type, text, place.after("content"), time)
        if (tokens := message.tokens) and self._first(name, "usage"):
            sent, written = tokens.input or 0, (tokens.output or 0) + (tokens.thoughts or 0)
            yield Spent(sent, written, tokens.cached or 0, line=place.after(), time=time)
            yield Usage(message.model or "", sent, line=place.after(), time=time)
        for call in message.tool_calls or ():
            if self._first(name, "call", call.id):
                event = call_event(call, place, time)
                if self._state.project_id and event.kind is not ToolKind.SHELL and event.target.startswith("/"):
                    yield from self._locate(map(str, PurePosixPath(event.target[:4096]).parents), event.line)
                if event.edits and "/plans/" in event.target and event.edits[0].whole:
                    self._plan = event.edits[0].new
                    self._state.plan = offset, digest(self._plan)
                elif call.name == "exit_plan_mode" and (plan := self._latest_plan()):
                    yield Plan(plan, line=event.line, time=time)
                yield event
            if call.finished and self._first(name, "result", call.id):
                yield result_event(call, place, time, self._path)
                if call.status == "success" and is_blank(call):
                    yield Unreadable("a command or an edit with unknown arguments", line=place.after())


def _messages(entry: _Entry) -> list[_Entry]:
    return [entry] if entry.type else (entry.update or entry).messages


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
    elif speaker not in ("user", "info", "warning"):
        yield Unreadable("an unknown kind of message", line=line)
    elif speaker != "user":
        if text.startswith(("Request cancelled", "User cancelled")):
            yield TurnEnd(Ending.INTERRUPTED, line=line, time=time)
    elif "<state_snapshot>" in text[:200]:
        yield Compaction(text, line=line, time=time)
    elif text.startswith(_UNTYPED) or re.match(r"/[\w:-]+(?:\s|$)", text):
        yield Aside(text, line=line, time=time)
    else:
        yield Prompt(text, line=line, time=time)


TRANSCRIPT = TranscriptFormat(
    _session_id, _open_stream, sub_agents=SubAgentFiles(side_files.sub_agents, _open_file, side_files.name)
)
