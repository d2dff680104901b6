"""What the messages of opencode 1 and 2 have in common."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

import msgspec
from msgspec import Struct, field

from ait.bounded import digest
from ait.capture.transcript.decoding import DECODE_ERRORS
from ait.capture.transcript.events import Event, Spent, ToolKind, ToolResult
from ait.capture.transcript.salvage import salvage
from ait.capture.transcript.saved_output import named_output
from ait.capture.transcript.tools import ArgumentNames, tool_result

T = TypeVar("T")

NAMES = ArgumentNames(
    path=("filePath", "path"),
    task=("prompt", "description"),
    folder=("workdir",),
    old=("oldString",),
    new=("newString",),
    everywhere=("replaceAll",),
    patch=("patchText",),
)
KINDS = {
    **dict.fromkeys(("bash", "shell"), ToolKind.SHELL),
    **dict.fromkeys(("read", "grep", "glob", "list"), ToolKind.READ),
    **dict.fromkeys(("edit", "multiedit", "write", "patch", "apply_patch"), ToolKind.EDIT),
    **dict.fromkeys(("question", "plan_exit"), ToolKind.ASK),
    **dict.fromkeys(("task", "subagent"), ToolKind.DELEGATE),
}
_BOOKKEEPING = frozenset({"time", "tokens", "cost", "summary", "permission", "model", "modelID", "providerID"})
_SAVED_NAME = r"opencode/(?:tool-output/tool_\w+|shell/\w+/sh_\w+\.out)"
# Version 1 names the file before what it keeps of the output, and version 2 after it.
_SAVED = re.compile(r"^(?:.{0,200}Full output saved to: (.+)|\[.{0,200}full output saved to (.+)\])$", re.MULTILINE)
_NOTE_SIZE = 1000

Given = dict[int, None]
"""Digests of what has been reported of one message, which grows in place."""


class Row(Struct, frozen=True):
    """A message in the database."""

    place: int
    """With the id, its order in the session."""
    id: str
    created: int
    kind: str
    data: bytes
    parts: list[tuple[str, bytes]]
    overtaken: Callable[[], bool]
    """Whether a later reply shows that it will not grow. A crash leaves a message unfinished for good."""


class Times(Struct, gc=False):
    """Milliseconds since the epoch."""

    created: float | None = None
    streamed: float | None = None
    completed: float | None = None
    start: float | None = None
    end: float | None = None


class _Cache(Struct, gc=False):
    read: int = 0
    write: int = 0


class Tokens(Struct, gc=False):
    input: int = 0
    output: int = 0
    reasoning: int = 0
    cache: _Cache = field(default_factory=_Cache)

    @property
    def sent(self) -> int:
        return self.input + self.cache.read + self.cache.write

    def spent(self, cost: float | None, line: int, time: float | None) -> Iterator[Spent]:
        if self.sent or self.output:
            yield Spent(self.sent, self.output + self.reasoning, self.cache.read, cost or None, line=line, time=time)


class GrowingMessages(Struct, omit_defaults=True):
    """Reports each part once, however often a growing message is shown to it."""

    given: dict[str, Given] = {}
    """For each of the latest messages, digests of what has been reported of it."""
    cwd: str = ""

    def _news(self, row: Row, events: Iterable[Event], unread: list[Event], whole: bool) -> tuple[list[Event], bool]:
        """What is new in a message of the database, and whether it can no longer change."""
        news = list(events)
        if unread and first(self.given[row.id], "unread"):
            news += unread
        if whole:
            del self.given[row.id]
        return news, whole


def with_saved_output(result: ToolResult) -> ToolResult:
    """A command's result, with the whole output if opencode cut it and still has the file."""
    if not result.truncated:
        return result
    note = _SAVED.search(result.output[:_NOTE_SIZE]) or _SAVED.search(result.output[-_NOTE_SIZE:])
    if note is None or (saved := named_output(note[1] or note[2], _SAVED_NAME)) is None:
        return result
    return tool_result(result.call_id, result.outcome, saved[0], result.line, result.time, result.exit_code, saved[1])


def decoded(decoder: "msgspec.json.Decoder[T]", data: bytes, line: int, unread: list[Event]) -> T | None:
    """As much of `data` as is understood. What is lost goes to `unread`."""
    try:
        return decoder.decode(data)
    except DECODE_ERRORS:
        found: list[T] = []

    def keep(entry: T, _: bytes) -> tuple[()]:
        found.append(entry)
        return ()

    unread += salvage(data, cast(type[T], decoder.type), _matters, keep, line)
    return found[0] if found else None


def _matters(entry: Any, lost: str) -> bool:
    return _BOOKKEEPING.isdisjoint(lost.split("."))


def first(given: Given, *name: object) -> bool:
    key = digest(*name)
    new = key not in given
    given[key] = None
    return new


def seconds(milliseconds: float | None) -> float | None:
    return milliseconds / 1000 if milliseconds else None
