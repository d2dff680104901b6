"""What travels between the two ends: one line of JSON for each message. Each end passes over what it does not know."""

import inspect
import json
import time
from collections.abc import Callable
from functools import cache
from typing import Any, Protocol, get_type_hints

import msgspec
from msgspec import Struct

from ait.monitor.one_look import Look
from ait.monitor.sources import Source
from ait.recap.values import Recap

PROTOCOL = 1
"""It rises only when the two ends can no longer understand each other. New fields, kinds and calls leave it alone."""
MARK = b"ait>"
"""It tells our lines from whatever a shell prints."""
MAX_BYTES = 16 << 20
"""Of one message, and of all that a host shows at one time."""
BEAT = 2.0
"""Each end says something at least this often."""
STALE_AFTER = 6.0


class Message(Struct, frozen=True, omit_defaults=True):
    kind: str
    """From the host `hello`, `changes`, `result` or `error`. To it `call` or `tell`. Either way `beat`."""
    name: str = ""
    body: Any = None
    id: int = 0
    """Joins a `result` or an `error` to its `call`."""
    clock: float = 0
    """The host's time of day."""
    stamp: float = 0
    """The host's monotonic time. In a call it is the latest that was heard, so the host can tell the call's age."""


class Reports(Protocol):
    """What a command that runs once asks of a host."""

    def look(self, with_overlaps: bool) -> Look: ...

    def gather(self, pane: str | None, since: float | None, read: bool) -> Recap:
        """With `read`, whatever it shows counts as read."""


@cache
def calls() -> dict[str, Callable[..., object]]:
    """All that a host can be asked to do."""
    members = [member for protocol in (Source, Reports) for member in inspect.getmembers(protocol, inspect.isfunction)]
    return {name: method for name, method in members if not name.startswith("_")}


@cache
def types_of(method: Callable[..., object]) -> dict[str, Any]:
    return get_type_hints(method)


def from_host(kind: str, body: object = None, id: int = 0) -> Message:
    return Message(kind, body=body, id=id, clock=round(time.time(), 2), stamp=round(time.monotonic(), 2))


def as_json(value: object) -> bytes:
    # Not msgspec's own JSON: it refuses the lone surrogates that stand for a path's bytes where it is not UTF-8.
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()


def encode(message: Message) -> bytes:
    return MARK + as_json(message) + b"\n"


class LineSplitter:
    def __init__(self) -> None:
        self.pending = bytearray()
        """The start of a line whose end has not come yet."""

    @property
    def overflows(self) -> bool:
        return len(self.pending) > MAX_BYTES

    def feed(self, chunk: bytes) -> list[Message]:
        """The messages that it completes."""
        *lines, rest = chunk.split(b"\n")
        if lines:
            lines[0], self.pending = bytes(self.pending + lines[0]), bytearray()
        self.pending += rest
        return list(filter(None, map(decode, lines)))


def decode(line: bytes) -> Message | None:
    """None for a line that is no message. A banner may have left its last line unfinished before the mark."""
    try:
        return msgspec.convert(json.loads(line.partition(MARK)[2]), Message)
    except (ValueError, RecursionError, msgspec.ValidationError):
        return None
