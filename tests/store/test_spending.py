import pytest

from ait.config import Settings
from ait.store import CappedError, Review


def test_a_review_counts_once_however_many_calls_it_makes(store):
    settings = Settings(max_calls_per_hour=2)
    for number in (1, 1, 1, 2, 2, 1):
        store.spending.settle(store.spending.reserve(Review(id=number), "m", 1, settings), 1, 1, 0)
    assert store.spending.spend().calls == 2
    with pytest.raises(CappedError, match="2 reviews an hour"):
        store.spending.reserve(Review(id=3), "m", 1, settings)


def test_the_dollar_cap_stops_a_subscription_only_once_it_is_billed(store):
    def call(cost, prepaid):
        number = store.spending.reserve(Review(), "cli/claude", 1, Settings(max_spend_per_day=1), prepaid)
        store.spending.settle(number, 1, 1, cost)

    for cost, prepaid in ((1.0, False), (0, True), (0, True), (0.1, True)):
        call(cost, prepaid)
    with pytest.raises(CappedError, match="a day"):
        call(0.1, True)


def test_a_cap_of_zero_allows_no_call_at_all(store):
    with pytest.raises(CappedError):
        store.spending.reserve(Review(), "cli/claude", 1, Settings(max_spend_per_day=0), prepaid=True)
