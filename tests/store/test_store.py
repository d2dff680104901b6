import time

import pytest
from msgspec.structs import replace

from ait.capture.agent import Agent, Session, State, Verdict
from ait.capture.panes.listing import Pane
from ait.concerns import Concern, Priority, Status
from ait.config import Settings
from ait.store import CappedError, Mark, Review, ReviewOutcome, tables
from tests.support.findings import find

AGENT = Agent("run-1", "claude", "/shop", Session("claude", "session-1", "/t.jsonl"), Pane("%1", 0))
CLEARED = replace(AGENT, session=Session("claude", "session-2", "/u.jsonl"))
CLAIM = Concern(Priority.HIGH, "tests", "Says that tests pass.", check="claim", key="claim:7")
LEAK = Concern(Priority.MEDIUM, "db.py", "The connection in get_user is never closed.")


def record(store, *concerns, agent=AGENT, resolved=()):
    begun = store.reviews.begin(agent, Review(started=time.time()))
    return store.reviews.finish(agent, replace(begun, outcome=ReviewOutcome.CLEAN, concerns=concerns), resolved)


def bodies(concerns):
    return [concern.body for concern in concerns]


def shown(store, agent, *findings):
    find(store, agent, *findings)
    return bodies(store.advice(agent.key).concerns)


def test_findings_are_added_revised_and_withdrawn(store):
    find(store, AGENT, CLAIM)
    find(store, AGENT, replace(CLAIM, body="Still\nsays \x1b[31mso."))
    (stored,) = store.advice("run-1").concerns
    assert (stored.id, stored.body) == (1, "Still says so.")
    assert shown(store, AGENT) == []


@pytest.mark.parametrize("key", ["run-1", "resumed"])
def test_a_forwarded_finding_is_not_raised_again_while_it_stands(store, key):
    find(store, AGENT, CLAIM)
    store.set_status([1], Status.FORWARDED)
    assert shown(store, replace(AGENT, key=key), CLAIM) == []
    assert bodies(store.advice(key).handled) == [CLAIM.body]


def test_a_rejection_follows_a_resumed_conversation_and_no_other(store):
    find(store, AGENT, CLAIM)
    store.set_status([1], Status.REJECTED)
    assert shown(store, AGENT, CLAIM) == shown(store, replace(AGENT, key="resumed"), CLAIM) == []
    assert shown(store, replace(CLEARED, key="neighbour", session=Session("claude", "3", "/v.jsonl")), CLAIM)
    assert shown(store, CLEARED, CLAIM) == []
    assert shown(store, CLEARED, replace(CLAIM, body="Says that the build works."))


def test_a_models_concerns_follow_the_agent_through_clear_and_its_conversation_through_resume(store):
    record(store, LEAK)
    assert shown(store, replace(AGENT, key="resumed")) == shown(store, CLEARED) == [LEAK.body]


def test_a_rejected_concern_is_held_back_counted_and_can_be_restored(store):
    (raised,) = record(store, LEAK).concerns
    store.set_status([raised.id], Status.REJECTED)
    again = record(store, replace(LEAK, priority=Priority.HIGH, body="get_user() doesn't close its connection."))
    assert (again.concerns, store.advice("run-1").suppressed) == ((), 1)
    assert "doesn't close its connection" in next(e.detail for e in store.log.entries() if e.event == "suppressed")
    store.set_status([raised.id], Status.OPEN)
    assert (store.advice("run-1").concerns, store.advice("run-1").suppressed) == ((raised,), 0)


def test_an_open_concern_is_not_raised_twice_but_can_become_more_serious(store):
    record(store, LEAK, LEAK)
    record(store, replace(LEAK, priority=Priority.HIGH))
    assert [(c.id, c.priority) for c in store.advice("run-1").concerns] == [(1, Priority.HIGH)]


def test_silence_is_not_clean_while_a_serious_concern_stands(store):
    record(store, LEAK)
    assert record(store).outcome is ReviewOutcome.CONCERNS
    assert record(store, resolved=[1]).outcome is ReviewOutcome.CLEAN
    assert bodies(record(store, LEAK).concerns) == [LEAK.body]


def test_a_model_resolves_only_this_agents_own_model_concerns_that_it_does_not_repeat(store):
    find(store, AGENT, CLAIM)
    record(store, LEAK, agent=replace(CLEARED, key="other"))
    record(store, LEAK)
    record(store, LEAK, resolved=[1, 2, 3, 99])
    assert [[c.id for c in store.advice(key).concerns] for key in ("run-1", "other")] == [[1, 3], [2]]


def test_badges(store):
    find(store, AGENT, CLAIM)
    latest = record(store, LEAK, Concern(Priority.LOW, "docs", "A typo."))
    badge = store.badges(["run-1", "unknown"]).pop("run-1")
    assert (badge.high, badge.medium, badge.low, badge.newest) == (1, 1, 1, 2)
    assert (badge.review.id, badge.review.outcome) == (latest.id, ReviewOutcome.CONCERNS)
    assert store.badges(["unknown"]) == {}


@pytest.mark.parametrize(
    ("then", "finished_turns", "now", "stale"),
    [
        (Mark(finished_turns=2, state=State.IDLE), 2, Verdict(State.IDLE, since=200), False),
        (Mark(finished_turns=2, state=State.IDLE), 3, Verdict(State.IDLE), True),
        (Mark(finished_turns=2, state=State.IDLE), 2, Verdict(State.WORKING), True),
        (Mark(finished_turns=2, state=State.WORKING), 2, Verdict(State.WAITING), False),
        (Mark(finished_turns=2, state=State.WAITING, detail="Plan?"), 2, Verdict(State.WAITING, "Plan?"), False),
        (Mark(finished_turns=2, state=State.WAITING, detail="Plan?"), 2, Verdict(State.WAITING, "Run rm?"), True),
        (Mark(state=State.IDLE), None, Verdict(State.IDLE, since=50), False),
        (Mark(state=State.IDLE), None, Verdict(State.IDLE, since=200), True),
        (Mark(state=State.WORKING), None, Verdict(State.IDLE), True),
    ],
)
def test_staleness(then, finished_turns, now, stale):
    assert Review(mark=then, started=100).is_stale(finished_turns, now) is stale


def test_the_spend_cap_counts_the_likely_cost_of_the_next_call(store):
    settings = Settings(max_spend_per_day=1)
    for _ in range(2):
        store.spending.settle(store.spending.reserve(Review(), "dear", 100, settings), 100, 10, 0.4)
    with pytest.raises(CappedError, match=r"\$1 a day: \$0.80 .* max_spend_per_day"):
        store.spending.reserve(Review(), "dear", 100, settings)


def test_the_caps_free_up_with_time(store, monkeypatch):
    settings, now = Settings(max_calls_per_hour=1, max_spend_per_day=1), time.time()
    store.spending.settle(store.spending.reserve(Review(), "m", 1, settings), 1, 1, 1.0)
    for hours, cap in ((0.5, "1 review an hour"), (2, "a day")):
        monkeypatch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
        with pytest.raises(CappedError, match=cap):
            store.spending.reserve(Review(id=2), "m", 1, settings)
    monkeypatch.setattr(time, "time", lambda: now + 25 * 3600)
    assert store.spending.reserve(Review(), "m", 1, settings) == 2


def test_the_oldest_rows_make_room(store, monkeypatch):
    monkeypatch.setitem(tables.KEPT_ROWS, "reviews", 3)
    monkeypatch.setitem(tables.KEPT_ROWS, "log", 4)
    for _ in range(10):
        record(store)
    assert ([review.id for review in store.reviews.latest()], len(store.log.entries())) == ([8, 9, 10], 4)


def test_text_is_kept_plain_and_within_a_limit(store):
    begun = store.reviews.begin(AGENT, Review())
    kept = store.reviews.finish(
        AGENT, replace(begun, outcome=ReviewOutcome.ANSWERED, text="\x1b[2J" + "word " * 100_000)
    ).text
    assert kept.startswith("word") and kept.endswith("is not kept.)") and len(kept) < 50_100


def test_an_agent_is_forgotten_after_90_silent_days(store, monkeypatch):
    now = time.time()
    for key, days in (("old", 0), ("recent", 2), ("new", 91)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86400)
        record(store, LEAK, agent=replace(AGENT, key=key, session=None))
    assert [review.key for review in store.reviews.latest()] == ["recent", "new"]
    assert (store.advice("old").concerns, store.log.entries("old")) == ((), [])


def test_clearing_the_conversation_hides_its_findings_and_settles_none(store):
    find(store, AGENT, CLAIM)
    assert shown(store, CLEARED) == []
    record(store)  # A review of the old conversation that ends late.
    assert store.advice("run-1").concerns == ()
    store.records.open(AGENT)
    assert [(concern.id, concern.status) for concern in store.advice("run-1").concerns] == [(1, Status.OPEN)]


@pytest.mark.parametrize("outcome", [ReviewOutcome.ANSWERED, ReviewOutcome.CANCELLED])
def test_a_question_does_not_hide_a_failed_review(store, outcome):
    for question, ending in (("", ReviewOutcome.FAILED), ("Why?", outcome)):
        begun = store.reviews.begin(AGENT, Review(question=question, started=time.time()))
        store.reviews.finish(AGENT, replace(begun, outcome=ending))
    assert store.badges(["run-1"])["run-1"].review.outcome is ReviewOutcome.FAILED
