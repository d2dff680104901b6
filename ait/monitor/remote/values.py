"""Turns what a host sent into values that are safe to show here, and its times into ours."""

import math
import re
from typing import Any

import msgspec
from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.monitor.rows import Recorded, Row
from ait.text import one_line, plain

_TIMES = frozenset({"since", "started", "finished", "began", "ended", "left_at"})
"""The fields and parameters that hold a time of day."""
_LABELS = frozenset({"agent", "name", "project", "branch", "task", "state", "session", "window_name", "pane", "id"})
"""The fields that are drawn as they are, on one line."""
_LARGEST = 10**11
"""Beyond any count or date, and within what the calendar can show."""
_LONGEST_IN_A_ROW = 20_000
_COLOUR = re.compile(r"(\x1b\[[0-9;:]{0,64}m)")
_PANE = re.compile("%[0-9]{1,9}")


def received(raw: object, kind: Any, ahead: float, longest: int | None = None) -> Any:
    """`ahead` is by how much the host's clock is ahead of ours. Fields that `kind` lacks are dropped."""

    def clean(value: object, name: str) -> object:
        if isinstance(value, str):
            return one_line(value[:1000], 200) if name in _LABELS else plain(value[:longest])
        if isinstance(value, dict):
            return {plain(key): clean(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [clean(item, name) for item in value]
        if isinstance(value, bool) or not isinstance(value, int | float):
            return value
        if isinstance(value, float) and math.isnan(value):
            return 0
        return _shifted(max(-_LARGEST, min(_LARGEST, value)), name, -ahead)

    return msgspec.convert(clean(raw, ""), kind)


def to_send(value: object, ahead: float) -> object:
    def convert(value: object, name: str) -> object:
        if isinstance(value, dict):
            return {key: convert(item, key) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [convert(item, name) for item in value]
        return _shifted(value, name, ahead) if isinstance(value, int | float) else value

    return convert(msgspec.to_builtins(value), "")


def _shifted(number: float, name: str, by: float) -> float:
    # A small number under such a name is a count, or stands for "never".
    if name not in _TIMES or number < 1e6:
        return number
    return number + (round(by) if isinstance(number, int) else by)


def received_row(raw: object, host: str, ahead: float) -> Row | None:
    """None if not even its agent can be read."""
    try:
        row: Row = received(raw, Row, ahead, _LONGEST_IN_A_ROW)
    except msgspec.ValidationError:
        try:
            agent = received(raw.get("agent") if isinstance(raw, dict) else None, Agent, ahead, _LONGEST_IN_A_ROW)
        except msgspec.ValidationError:
            return None
        row = Row(agent, Recorded(problem=f"Its record comes from another version of ait on {host}."))
    return placed(row, host)


def placed(row: Row, host: str) -> Row | None:
    """A row is its host's, whatever it says of itself."""
    if not _PANE.fullmatch(row.agent.pane.id):
        return None
    return replace(row, agent=replace(row.agent, key=key_here(row.agent.key, host), source=host), host=host)


def received_preview(raw: object) -> tuple[str, str] | None:
    """Colours are all that is kept of a screen's escape sequences."""
    if (preview := msgspec.convert(raw, tuple[str, str] | None)) is None:
        return None
    parts = _COLOUR.split(preview[1][-(1 << 20) :])
    parts[::2] = map(plain, parts[::2])
    return one_line(preview[0], 20), "".join(parts)


def key_here(key: str, host: str) -> str:
    """Two machines can make the same key, and no host may pass its agent off as another's."""
    return f"{host} {key}"


def as_known_there(agent: Agent) -> Agent:
    return replace(agent, key=agent.key.removeprefix(key_here("", agent.source)), source="")
