"""Adding to and removing from a JSON file's text while every other byte, comments included, stays as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from ait.json_comments import without_comments

Route = Sequence[str | int]

_GAP = re.compile(r"[\s,:]*")


class _Member(Struct, frozen=True):
    key: str | int
    start: int
    value: int
    end: int


def parse(text: str) -> Any:
    """Raises `json.JSONDecodeError`."""
    return json.loads(without_comments(text))


def add(text: str, route: Route, value: object, key: str | None = None) -> str:
    """Put `value` last in the list at `route`, or under `key` in the object there, laid out like its neighbours."""
    bare = without_comments(text)
    opening, members, closing = _container(bare, route)
    unit = re.search(r"\n([ \t]+)\S", bare)
    compact = unit is None and "\n" not in bare.strip() and bool(json.loads(bare))
    step = unit[1] if unit else "  "
    newline = "" if compact else ("\r\n" if "\r\n" in text else "\n") + _indentation(bare, opening)
    inner = "" if compact else newline + step
    written = json.dumps(value, indent=None if compact else step, ensure_ascii=False).replace("\n", inner)
    addition = inner + (f"{json.dumps(key)}: " if key else "") + written
    # It goes after a comment on the last member, and the comma before that comment.
    last = members[-1].end if members else opening + 1
    comments = text[last:closing].rstrip()
    rest = text[last + len(comments) :]
    return (
        text[:last]
        + "," * bool(members)
        + comments
        + addition
        + (newline if last == closing and not members else "")
        + rest
    )


def remove(text: str, route: Route) -> str:
    """Take out the member at `route`, with its comma and the space before it."""
    bare = without_comments(text)
    opening, members, closing = _container(bare, route[:-1])
    member = [member for member in members if member.key == route[-1]][-1]
    start = len(text[: member.start].rstrip())
    after = text[member.end :]
    if member is not members[0]:
        comma = bare.rindex(",", 0, member.start)
        before = text[:comma] + text[comma + 1 : start]
    else:
        before = text[:start]
        if len(members) > 1:
            comma = bare.index(",", member.end)
            after = text[member.end : comma] + text[comma + 1 :]
        elif start == opening + 1 and not text[member.end : closing].strip():
            after = text[closing:]
    # What follows must not become part of a line comment.
    swallowed = bare[start - 1] != text[start - 1] and not after.startswith(("\n", "\r"))
    return before + (text[start : member.start] if swallowed else "") + after


def _indentation(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position + 1]
    return line[: len(line) - len(line.lstrip())] if "\n" in text[:position] else ""


def _container(bare: str, route: Route) -> tuple[int, list[_Member], int]:
    """The opening bracket, the members and the closing bracket of the object or list at `route`."""
    opening = len(bare) - len(bare.lstrip())
    for key in route:
        opening = [member.value for member in _members(bare, opening) if member.key == key][-1]
    members = _members(bare, opening)
    return opening, members, _past_gap(bare, members[-1].end if members else opening + 1)


def _members(bare: str, opening: int) -> list[_Member]:
    read = json.JSONDecoder().raw_decode
    members: list[_Member] = []
    end = opening + 1
    while bare[start := _past_gap(bare, end)] not in "]}":
        key, value = read(bare, start) if bare[opening] == "{" else (len(members), start)
        value = _past_gap(bare, value)
        end = read(bare, value)[1]
        members.append(_Member(key, start, value, end))
    return members


def _past_gap(bare: str, position: int) -> int:
    gap = _GAP.match(bare, position)
    return gap.end() if gap else position
