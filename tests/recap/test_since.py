from datetime import UTC, datetime

import pytest

from ait.errors import AitError
from ait.recap.since import parse_since

NOW = datetime(2026, 3, 10, 14, 30).timestamp()


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [("2h", 7200), ("30m", 1800), ("1D", 86400), ("1h30m", 5400), ("1.5 hours ago", 5400), (" 90 mins ", 5400)],
)
def test_a_span(typed, seconds):
    assert parse_since(typed, NOW) == NOW - seconds


@pytest.mark.parametrize(
    ("typed", "moment"),
    [
        ("09:00", datetime(2026, 3, 10, 9)),
        ("9am", datetime(2026, 3, 10, 9)),
        ("12:15 AM", datetime(2026, 3, 10, 0, 15)),
        ("17:45", datetime(2026, 3, 9, 17, 45)),
        ("yesterday", datetime(2026, 3, 9)),
        ("2026-03-01", datetime(2026, 3, 1)),
        ("2026-03-01 08:05", datetime(2026, 3, 1, 8, 5)),
        ("2026-03-01T08:05:00Z", datetime(2026, 3, 1, 8, 5, tzinfo=UTC)),
    ],
)
def test_a_moment(typed, moment):
    assert parse_since(typed, NOW) == moment.timestamp()


@pytest.mark.parametrize("typed", ["", "5", "5ms", "-2h", "25:00", "soon", "2026-13-01", "2031-01-01", "1h" * 999])
def test_anything_else_is_refused(typed):
    with pytest.raises(AitError, match="--since"):
        parse_since(typed, NOW)
