"""opencode 1's messages and their parts, which are the same in its database and in an export."""

from collections.abc import Iterator
from typing import Any, TypedDict

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from ait.agents.opencode import calls
from ait.agents.opencode.parts import Given, GrowingMessages, MessageFacts, MessageRow, Times, decoded, first, seconds
from ait.capture.transcript.decoding import LineFinder
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Compaction,
    Ending,
    Event,
    Prompt,
    Reply,
    Start,
    ToolKind,
    TurnEnd,
    Unreadable,
    Usage,
)
from ait.capture.transcript.tools import argument

_REFUSALS = ("The user rejected", "The user dismissed", "The user has specified a rule", "Tool execution aborted")


class _Failure(Struct):
    name: str = ""
    data: dict[str, Any] = {}


class _Flag(Struct, gc=False):
    """Stands for an object whose content we skip."""


class PermissionRule(Struct, gc=False):
    permission: str = ""
    action: str = ""


class _Location(Struct, gc=False):
    directory: str = ""


class Info(MessageFacts):
    """Facts about a message, or about the session."""

    role: str = ""
    model_id: str = field(default="", name="modelID")
    provider_id: str = field(default="", name="providerID")
    finish: str | None = None
    error: _Failure | None = None
    summary: bool | _Flag | None = None
    directory: str = ""
    location: _Location | None = None
    """Where version 2 exports the folder."""
    version: str = ""
    permission: list[PermissionRule] | None = None


class _Metadata(TypedDict, total=False):
    """The rest is skipped, since it repeats the output."""

    exit: Any
    truncated: Any


class _ToolState(Struct):
    status: str = ""
    input: dict[str, Any] = {}
    output: str = ""
    error: str = ""
    metadata: _Metadata | None = None
    time: Times = field(default_factory=Times)


class MessagePart(Struct):
    id: str = ""
    type: str = ""
    text: str = ""
    synthetic: bool | None = None
    ignored: bool | None = None
    tool: str = ""
    call_id: str = field(default="", name="callID")
    state: _ToolState | None = None
    time: Times | None = None


_INFO = msgspec.json.Decoder(Info, strict=False)
_PART = msgspec.json.Decoder(MessagePart, strict=False)


class MessageParser(GrowingMessages, tag="1"):
    scripted: bool = False
    user_shell: bool = False

    def start(self, session: Info) -> Start:
        self.cwd = session.location.directory if session.location else session.directory
        # `opencode run` forbids questions, since nobody is there. Its prompt came from a script or a command line.
        self.scripted = PermissionRule("question", "deny") in (session.permission or ())
        return Start(self.cwd, session.version, line=1, time=seconds(session.time.created))

    def row(self, row: MessageRow, line: int) -> tuple[list[Event], bool]:
        unread: list[Event] = []
        if (info := decoded(_INFO, row.data, line, unread)) is None:
            return unread, True
        parts = [replace(part, id=id) for id, data in row.parts if (part := decoded(_PART, data, line, unread))]
        whole = bool(info.time.completed) or row.overtaken()
        events = self.message(replace(info, id=row.id), parts, LineFinder(b"", line), whole)
        return self._news(row, events, unread, whole)

    def message(self, info: Info, parts: list[MessagePart], place: LineFinder, whole: bool) -> Iterator[Event]:
        """`whole` says that the message will not grow, so that text with no end time is finished too."""
        given = self._given_of(info.id, kept=8) if info.id else {}
        if info.role == "user":
            if parts and first(given, "prompt"):
                yield from self._user(parts, place, seconds(info.time.created))
            return
        for index, part in enumerate(parts):
            if part.state:
                yield from self._tool(part, part.state, given, place)
            elif part.type == "tool" and first(given, part.id or str(index)):
                yield Unreadable("a tool call has no state", line=place.after())
            elif part.type in ("text", "reasoning"):
                line = place.after(part.type, "text")
                ended = part.time.end if part.time else None
                if (
                    part.type == "text"
                    and part.text.strip()
                    and (whole or ended)
                    and first(given, part.id or str(index))
                ):
                    said = Compaction if info.summary is True else Reply
                    yield said(part.text.strip(), line=line, time=seconds(ended))
        if (info.time.completed or info.error) and first(given, "end"):
            yield from self._end(info, parts, place.after())

    def _user(self, parts: list[MessagePart], place: LineFinder, time: float | None) -> Iterator[Event]:
        line = place.after("parts", "text", "text")
        typed = [part.text for part in parts if part.type == "text" and not (part.synthetic or part.ignored)]
        self.user_shell = parts[0].text.startswith("The following tool was executed by the user") and not typed
        if text := "\n".join(typed).strip():
            yield Aside(text, True, line=line, time=time) if self.scripted else Prompt(text, line=line, time=time)

    def _tool(self, part: MessagePart, state: _ToolState, given: Given, place: LineFinder) -> Iterator[Event]:
        kind, finished = calls.kind_of(part.tool), state.status in ("completed", "error")
        line = place.after("state", "input", *["command"] * (kind is ToolKind.SHELL and "command" in state.input))
        began, ended = seconds(state.time.start), seconds(state.time.end)
        name = part.id or part.call_id
        if self.user_shell:
            if finished and first(given, name):
                yield Aside(f"!{argument(state.input, 'command')}\n{state.output}".strip(), line=line, time=ended)
            return
        # A pending call's arguments are still arriving.
        if state.status != "pending" and first(given, name):
            yield calls.call(part.call_id, part.tool, state.input, self.cwd, line, began)
        if finished and first(given, f"{name} result"):
            outcome, facts = CallOutcome.OK, state.metadata or _Metadata()
            if state.status == "error":
                outcome = CallOutcome.REFUSED if state.error.startswith(_REFUSALS) else CallOutcome.FAILED
            elif kind is ToolKind.SHELL and facts.get("exit") is None and "_metadata>" in state.output[-500:]:
                outcome = CallOutcome.FAILED  # Stopped by the user, or at its time limit.
            line = place.after("error" if state.error else "output")
            yield calls.result(part.call_id, kind, outcome, state.output or state.error, facts, line, ended)

    def _end(self, info: Info, parts: list[MessagePart], line: int) -> Iterator[Event]:
        time = seconds(info.time.completed)
        yield from info.spent(line, time)
        if self.user_shell or (info.summary is True and not info.error):
            return
        if tokens := info.tokens:
            model = f"{info.provider_id}/{info.model_id}".strip("/")
            yield Usage(model, tokens.sent, line=line, time=time)
        states = [part.state for part in parts if part.state]
        if info.error and info.error.name != "MessageAbortedError":
            yield TurnEnd(Ending.ERROR, argument(info.error.data, "message") or info.error.name, line=line, time=time)
        elif info.error or any(state.error.endswith(("specific tool call.", "this question")) for state in states):
            yield TurnEnd(Ending.INTERRUPTED, line=line, time=time)
        elif info.finish not in (None, "tool-calls", "unknown") and not states:
            yield TurnEnd(line=line, time=time)
