"""What the messages of opencode 1 and 2 have in common."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, cast

import msgspec
from msgspec import Struct, field

from ait.bounded import digest, remember
from ait.capture.transcript.decoding import DECODE_ERRORS
from ait.capture.transcript.events import Event, Spent
from ait.capture.transcript.salvage import salvage

T = TypeVar("T")

_BOOKKEEPING = frozenset({"time", "tokens", "cost", "summary", "permission", "model", "modelID", "providerID"})

Given = dict[int, None]
"""Digests of what has been reported of one message, which grows in place."""


class MessageRow(Struct, frozen=True):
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


class MessageFacts(Struct):
    id: str = ""
    time: Times = field(default_factory=Times)
    tokens: Tokens | None = None
    cost: float | None = None

    def spent(self, line: int, time: float | None) -> Iterator[Spent]:
        if (used := self.tokens) and (used.sent or used.output):
            yield Spent(
                used.sent, used.output + used.reasoning, used.cache.read, self.cost or None, line=line, time=time
            )


class GrowingMessages(Struct, omit_defaults=True):
    """Reports each part once, however often a growing message is shown to it."""

    given: dict[str, Given] = {}
    """For each of the latest messages, digests of what has been reported of it."""
    cwd: str = ""

    def _given_of(self, message_id: str, kept: int) -> Given:
        given = self.given.get(message_id, {})
        remember(self.given, message_id, given, kept)
        return given

    def _news(
        self, row: MessageRow, events: Iterable[Event], unread: list[Event], whole: bool
    ) -> tuple[list[Event], bool]:
        """What is new in a message of the database, and whether it can no longer change."""
        news = list(events)
        if unread and first(self.given[row.id], "unread"):
            news += unread
        if whole:
            del self.given[row.id]
        return news, whole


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
