"""pi's session: JSON Lines that form a tree. A fork or a clone starts with a copy of its branch.

Going back in the tree restores no file, so what was done on a branch that the user left still counts.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from ait.agents.pi import calls
from ait.agents.pi.entries import Block, Entry, Message, text_of
from ait.capture.agent import Session
from ait.capture.transcript.decoding import DECODE_ERRORS, decode, first_value, seconds
from ait.capture.transcript.events import (
    Aside,
    Compaction,
    Ending,
    Event,
    Prompt,
    Reply,
    Start,
    TurnEnd,
    Unreadable,
    Usage,
)
from ait.capture.transcript.file_stream import FileStream, Recall
from ait.capture.transcript.reading import Position, Stream, TranscriptFormat
from ait.capture.transcript.salvage import salvage

_ENTRY = msgspec.json.Decoder(Entry, strict=False)
_ENDINGS = {"stop": Ending.DONE, "length": Ending.DONE, "aborted": Ending.INTERRUPTED, "error": Ending.ERROR}
_CONTENT = re.compile(r"type|message(?:\.(?:role|content|toolCallId|toolName|isError|nestedCalls)\b.*)?")
_WENT_BACK = "The user went back to an earlier point of the conversation. The files stay as they are."


def _session_id(head: bytes) -> str:
    return first_value(head, "id") or ""


def _open_stream(session: Session, position: Position, tail_bytes: int | None) -> Stream:
    return FileStream(Path(session.path), _State, _Parser, position, tail_bytes)


class _State(Struct, omit_defaults=True):
    leaf_id: str = ""
    after_tool: bool = False
    """A prompt that follows a tool's result steers the turn."""


class _Parser:
    def __init__(self, state: _State, recall: Recall) -> None:
        self._state, self._recall = state, recall

    @cached_property
    def _cwd(self) -> str:
        return (decode(_ENTRY, self._recall(0)) or Entry()).cwd

    def parse(self, data: bytes, line: int, offset: int) -> Iterable[Event]:
        try:
            return self._entry(_ENTRY.decode(data), line)
        except DECODE_ERRORS:
            self._state.leaf_id = ""
            return salvage(data, Entry, _matters, lambda entry, _: self._entry(entry, line), line)

    def _entry(self, entry: Entry, line: int) -> Iterator[Event]:
        state, time = self._state, seconds(entry.timestamp)
        if entry.type == "session":
            yield Start(entry.cwd, line=line, time=time)
            return
        if state.leaf_id and entry.id and entry.parent_id != state.leaf_id:
            state.after_tool = False
            yield Aside(_WENT_BACK, line=line, time=time)
        state.leaf_id = entry.id
        if (tokens := entry.message.usage if entry.message else entry.usage) and (tokens.sent or tokens.output):
            yield calls.spent(tokens, line, time)
        if entry.message:
            yield from self._message(entry.message, line, time)
        elif entry.type in ("compaction", "branch_summary"):
            yield Compaction(entry.summary, line=line, time=time)
        elif entry.type == "custom_message" and (text := text_of(entry.content).strip()):
            yield Aside(text, line=line, time=time)
        elif entry.type in ("message", ""):
            yield Unreadable("an entry of an unknown shape", line=line)

    def _message(self, message: Message, line: int, time: float | None) -> Iterator[Event]:
        state = self._state
        match message.role:
            case "assistant" if message.content is not None:
                state.after_tool = False
                yield from self._assistant(message, line, time)
            case "toolResult":
                state.after_tool = True
                yield from calls.results(message, self._cwd, line, time)
            case "user" if text := text_of(message.content).strip():
                yield Prompt(text, state.after_tool, line=line, time=time)
            # With `!!` the user keeps a command from the model, and so from ours.
            case "bashExecution" if not message.exclude_from_context:
                yield Aside(f"!{message.command}\n{message.output}".strip(), line=line, time=time)
            case "custom" | "hookMessage" if text := text_of(message.content).strip():
                yield Aside(text, line=line, time=time)
            case "assistant" | "":
                yield Unreadable("a message of an unknown shape", line=line)

    def _assistant(self, message: Message, line: int, time: float | None) -> Iterator[Event]:
        sent = message.usage.sent if message.usage else 0
        yield Usage(f"{message.provider}/{message.model}".strip("/"), sent, line=line, time=time)
        ending = _ENDINGS.get(message.stop_reason)
        blocks = message.content if isinstance(message.content, list) else [Block("text", message.content or "")]
        for block in blocks:
            if block.type == "text" and (text := block.text.strip()):
                yield Reply(text, line=line, time=time)
            # The calls of a message that broke off are never run.
            elif block.type == "toolCall" and ending in (None, Ending.DONE):
                ending = None
                yield calls.call(block.id, block.name, block.arguments, self._cwd, line, time)
            elif block.type not in ("text", "toolCall", "thinking", "image") and (block.text or block.arguments):
                yield Unreadable("a part of a message has an unknown type", line=line)
        if ending:
            yield TurnEnd(ending, (message.error_message or "") if ending is Ending.ERROR else "", line=line, time=time)


def _matters(entry: Entry, lost: str) -> bool:
    return bool(_CONTENT.fullmatch(lost))


TRANSCRIPT = TranscriptFormat(_session_id, _open_stream)
