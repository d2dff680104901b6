"""The start of a recap's period, as people type it."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from ait.errors import AitError
from ait.text import one_line

_UNITS = {
    "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600,
    "d": 86400, "day": 86400, "w": 604800, "week": 604800,
}  # fmt: skip
_AMOUNT = rf"(\d{{1,9}}(?:\.\d{{1,9}})?) ?({'|'.join(sorted(_UNITS, key=len, reverse=True))})(?:(?<=[a-z]{{2}})s)? ?"
_CLOCK = r"(\d{1,2})(?::(\d\d)(?::(\d\d))?)? ?([ap]m)?"


def parse_since(typed: str, now: float) -> float:
    """A time without a zone is local, and a time of day is the last one that has passed."""
    text, moment = " ".join(typed.lower().split()), None
    with suppress(ValueError, OverflowError, OSError):
        moment = _moment(text, now) if len(text) <= 64 else None
    if moment is None:
        raise AitError(f"--since {one_line(typed, 40)!r} is no time. Give one like 2h, 30m, 1d, 09:00 or 2026-03-01.")
    if moment > now:
        raise AitError(f"--since {one_line(typed, 40)!r} is in the future.")
    return max(0.0, moment)


def _moment(text: str, now: float) -> float:
    if re.fullmatch(rf"(?:{_AMOUNT})+(?:ago)?", text):
        return now - sum(float(amount) * _UNITS[unit] for amount, unit in re.findall(_AMOUNT, text))
    today = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0)
    if text in ("today", "yesterday"):
        return (today - timedelta(days=text == "yesterday")).timestamp()
    if (clock := re.fullmatch(_CLOCK, text)) and (clock[2] or clock[4]):
        hour = int(clock[1])
        if clock[4] and hour <= 12:
            hour = hour % 12 + 12 * (clock[4] == "pm")
        then = today.replace(hour=hour, minute=int(clock[2] or 0), second=int(clock[3] or 0))
        return (then - timedelta(days=then.timestamp() > now)).timestamp()
    return datetime.fromisoformat(text.upper()).timestamp()
