"""Making the most of an entry that does not decode, and owning up to what was lost."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from ait.capture.transcript.decoding import whole_characters
from ait.capture.transcript.events import Event, Unreadable

T = TypeVar("T")

_MAX_FIELDS = 32
_MAX_ENTRIES = 8


def salvage(
    data: bytes,
    kind: type[T],
    matters: Callable[[T, str], bool],
    parse: Callable[[T, bytes], Iterable[Event]],
    line: int,
) -> Iterator[Event]:
    """What `parse` makes of each entry in `data` and its own bytes, without its fields of the wrong type.

    `matters` gets the rest of an entry and a lost field, as `message.content.text`, and tells whether that could
    hide an act or a reply.
    """
    text = whole_characters(data).decode(errors="replace").strip("\ufeff \t\r\n")
    # Two programs that append to one file can leave their entries on one line.
    for _ in range(_MAX_ENTRIES):
        if not text:
            return
        try:
            value, end = json.JSONDecoder().raw_decode(text)
        except (ValueError, RecursionError):
            break
        own, text = text[:end].encode(), text[end:].lstrip()
        entry, lost = _fitted(value, kind)
        if entry is None:
            yield Unreadable("an entry of an unknown shape", line=line)
            continue
        events = list(parse(entry, own))
        if field := next((field for field in lost if matters(entry, field)), None):
            events = [event for event in events if not isinstance(event, Unreadable)]
            events.append(Unreadable(f"{field} has an unknown type", line=line))
        yield from events
    if text:
        yield Unreadable("damaged JSON", line=line)


def _fitted(value: Any, kind: type[T]) -> tuple[T | None, list[str]]:
    lost: list[str] = []
    for _ in range(_MAX_FIELDS):
        try:
            return msgspec.convert(value, kind, strict=False), lost
        except msgspec.ValidationError as error:
            # A mapping's key is not named in the error, so the whole mapping goes.
            place = str(error).rpartition(" - at `$")[2].partition("[...]")[0] if " - at `$" in str(error) else ""
        except (UnicodeError, RecursionError):
            break
        steps = [name or int(index) for name, index in re.findall(r"\.([\w$]+)|\[(\d+)\]", place)]
        if not steps:
            break
        holder = value
        for step in steps[:-1]:
            holder = holder[step]
        if holder.pop(steps[-1]) is not None:
            lost.append(".".join(step for step in steps if isinstance(step, str)))
    return None, lost
