"""opencode 2's messages, which are the same in its database and in an export."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from ait.agents.opencode import calls
from ait.agents.opencode.parts import Given, GrowingMessages, MessageFacts, MessageRow, Times, decoded, first, seconds
from ait.bounded import remember
from ait.capture.transcript.decoding import LineFinder
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Compaction,
    Ending,
    Event,
    Prompt,
    Reply,
    ToolKind,
    TurnEnd,
    Unreadable,
    Usage,
)
from ait.capture.transcript.tools import argument

_ENDINGS = {"succeeded": Ending.DONE, "interrupted": Ending.INTERRUPTED, "failed": Ending.ERROR}


class _Failure(Struct, gc=False):
    type: str = ""
    message: str = ""


class _Text(Struct, gc=False):
    text: str = ""


class _ToolState(Struct):
    status: str = ""
    input: dict[str, Any] | str = {}
    content: list[_Text] = []
    error: _Failure | None = None
    metadata: dict[str, Any] = {}


class _Part(Struct):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    state: _ToolState | None = None
    time: Times = field(default_factory=Times)


class _Model(Struct, gc=False):
    id: str = ""
    provider_id: str = field(default="", name="providerID")


class _Output(Struct, gc=False):
    output: str = ""


class Message(MessageFacts):
    type: str = ""
    text: str = ""
    content: list[_Part] = field(default_factory=list)
    model: _Model | None = None
    finish: str = ""
    error: _Failure | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    status: str = ""
    outcome: str = ""
    summary: str = ""
    command: str = ""
    output: _Output | None = None


_MESSAGE = msgspec.json.Decoder(Message, strict=False)
_PART = msgspec.json.Decoder(_Part, strict=False)


class MessageParserV2(GrowingMessages, tag="2"):
    turn_open: bool = False
    after_tool: bool = False
    """A prompt that follows a tool's result steers the turn."""
    call_ids: dict[str, str] = field(default_factory=dict)
    """By the shell or the child session that goes on in the background."""

    def row(self, row: MessageRow, line: int) -> tuple[list[Event], bool]:
        unread: list[Event] = []
        if (message := decoded(_MESSAGE, row.data, line, unread)) is None:
            return unread, True
        parts = [part for _, data in row.parts if (part := decoded(_PART, data, line, unread))]
        message = replace(message, id=row.id, type=row.kind, content=parts or message.content)
        growing = message.status == "running" or (message.type == "assistant" and not message.time.completed)
        whole = not growing or row.overtaken()
        return self._news(row, self.message(message, LineFinder(b"", line), whole), unread, whole)

    def message(self, message: Message, place: LineFinder, whole: bool) -> Iterator[Event]:
        given = self._given_of(message.id, kept=2)
        if message.type == "assistant":
            yield from self._assistant(message, given, place, whole)
        elif whole and first(given, "all"):
            yield from self._other(message, place.after("text"), seconds(message.time.created))

    def _other(self, message: Message, line: int, time: float | None) -> Iterator[Event]:
        match message.type:
            case "user":
                if text := message.text.strip():
                    yield Prompt(text, self.turn_open and self.after_tool, line=line, time=time)
                self.turn_open = True
            case "shell":
                output = message.output.output if message.output else ""
                yield Aside(f"!{message.command}\n{output}".strip(), line=line, time=time)
            case "synthetic" if id := self.call_ids.pop(argument(message.metadata, "shellID", "childID"), ""):
                # The first and last lines are tags around the output.
                output = message.text.partition(">\n")[2].rpartition("\n</")[0]
                outcome = CallOutcome.OK if message.metadata.get("state") == "completed" else CallOutcome.FAILED
                kind = ToolKind.SHELL if "shellID" in message.metadata else ToolKind.DELEGATE
                yield calls.result(id, kind, outcome, output, message.metadata, line, time)
            case "synthetic" if not message.text.startswith("The following shell command was executed by the user"):
                yield Aside(message.text.strip(), line=line, time=time)
            case "compaction":
                yield from message.spent(line, time)
                if message.status == "completed":
                    yield Compaction(message.summary, line=line, time=time)
            case "idle" if self.turn_open:
                yield self._end(_ENDINGS.get(message.outcome, Ending.DONE), message.error, line, time)
            case _ if message.content or not message.type:
                yield Unreadable("a message of an unknown type", line=line)

    def _assistant(self, message: Message, given: Given, place: LineFinder, whole: bool) -> Iterator[Event]:
        self.turn_open = True
        for index, part in enumerate(message.content):
            if part.state:
                yield from self._tool(part, part.state, given, place)
            elif part.type == "text":
                line, text = place.after("text", "text"), part.text.strip()
                ended = whole or message.time.streamed or index < len(message.content) - 1
                if text and ended and first(given, index, text):
                    yield Reply(text, line=line, time=seconds(message.time.created))
            elif part.type != "reasoning" and first(given, index):
                yield Unreadable("a part of a message has an unknown type", line=place.after())
        if not (message.time.completed and first(given, "end")):
            return
        line, time = place.after(), seconds(message.time.completed)
        model = f"{message.model.provider_id}/{message.model.id}" if message.model else ""
        yield Usage(model, message.tokens.sent if message.tokens else 0, line=line, time=time)
        yield from message.spent(line, time)
        self.after_tool = any(part.state for part in message.content)
        if error := message.error:
            yield self._end(Ending.INTERRUPTED if error.type == "aborted" else Ending.ERROR, error, line, time)
        elif message.finish == "stop" and not self.after_tool:
            yield self._end(Ending.DONE, None, line, time)

    def _tool(self, part: _Part, state: _ToolState, given: Given, place: LineFinder) -> Iterator[Event]:
        if isinstance(state.input, str):
            return  # Its arguments are still arriving.
        kind = calls.kind_of(part.name)
        line = place.after("state", "input", *["command"] * (kind is ToolKind.SHELL))
        if first(given, part.id):
            yield calls.call(part.id, part.name, state.input, self.cwd, line, seconds(part.time.created))
        if state.status not in ("completed", "error") or not first(given, part.id, "result"):
            return
        line, facts, outcome = place.after("error" if state.error else "content"), state.metadata, CallOutcome.OK
        text = "\n".join(piece.text for piece in state.content)
        if error := state.error:
            declined = error.message.startswith(("The user declined", "The user dismissed"))
            outcome = CallOutcome.REFUSED if declined or error.type == "permission.rejected" else CallOutcome.FAILED
            text = text or error.message
        elif facts.get("status") == "running" and (job := argument(facts, "shellID", "sessionID")):
            remember(self.call_ids, job, part.id)
            outcome, text = CallOutcome.RUNNING, ""
        elif kind is ToolKind.SHELL and facts.get("timeout") is True:
            outcome = CallOutcome.FAILED
        yield calls.result(part.id, kind, outcome, text, facts, line, seconds(part.time.completed))

    def _end(self, ending: Ending, error: _Failure | None, line: int, time: float | None) -> TurnEnd:
        self.turn_open = self.after_tool = False
        return TurnEnd(ending, error.message if error and ending is Ending.ERROR else "", line=line, time=time)
