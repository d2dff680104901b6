"""When a monitor finds a review due, on real transcripts and a real store."""

import threading
import time

import pytest
from msgspec.structs import replace

from ait import config
from ait.capture.agent import State, Verdict
from ait.config import Settings
from ait.errors import AitError
from ait.monitor import review_switch
from ait.monitor.auto_reviews import AutoReviews
from ait.monitor.review_queue import ReviewQueue
from ait.monitor.rows import Recorded
from ait.record.advancing import advance
from ait.shadow.review.job import ASKED, Job
from ait.store import Review, ReviewClaim, ReviewOutcome
from tests.support.scribe import Scribe
from tests.support.waiting import wait_for


def due(reviews, store, agent, **facts):
    seen = replace(agent.observed(), **facts)
    return reviews.due([seen], {seen.key: Recorded(advance(store, seen).overview)}, Settings())


def change(agent, name="cart.py"):
    agent.prompt("Change it.")
    agent.write(name, f"total = {time.time()}\n")
    agent.finish("Changed.")


@pytest.fixture
def reviews(store, agent):
    change(agent)
    reviews = AutoReviews(store, time.time())
    assert due(reviews, store, agent) == []
    return reviews


def test_only_new_work_on_code_is_due_and_only_once(reviews, store, agent):
    change(agent, "README.md")
    assert due(reviews, store, agent) == []
    change(agent)
    (job,) = due(reviews, store, agent)
    assert job.trigger == "a turn changed code"
    reviews.record(job, Review(outcome=ReviewOutcome.CLEAN))
    assert due(reviews, store, agent) == []


def test_a_first_turn_that_ends_before_it_is_first_read_is_news(store, agent):
    reviews = AutoReviews(store, time.time() - 1)
    change(agent)
    assert len(due(reviews, store, agent)) == 1


def test_not_while_a_sub_agent_runs(reviews, store, agent):
    agent.prompt("Change it.")
    agent.write("cart.py", "total = 2\n")
    call = agent.call("Agent", description="Check it", prompt="Check it.")
    result = {"type": "tool_result", "tool_use_id": call, "content": "Async agent launched. agentId: a1"}
    agent._write("user", message={"role": "user", "content": [result]})
    agent.finish("A sub-agent checks it.")
    assert due(reviews, store, agent) == []


def test_work_that_a_queued_prompt_followed_is_due_at_the_next_pause(reviews, store, agent):
    change(agent)
    agent.prompt("And explain it.")
    assert due(reviews, store, agent) == []
    agent.finish("It adds up.")
    assert len(due(reviews, store, agent)) == 1


def test_a_failure_backs_off(reviews, store, agent):
    change(agent)
    reviews.record(due(reviews, store, agent)[0], Review(outcome=ReviewOutcome.FAILED))
    change(agent)
    assert due(reviews, store, agent) == []


@pytest.mark.parametrize(("outcome", "left"), [("clean", 0), ("failed", 0), ("cancelled", 1)])
def test_another_process_s_review_counts_unless_it_was_cancelled(reviews, store, agent, outcome, left):
    change(agent)
    (job,) = due(reviews, store, agent)
    review = store.reviews.begin(job.agent, job.review(time.time()))
    assert due(reviews, store, agent) == []
    store.reviews.finish(job.agent, replace(review, outcome=ReviewOutcome(outcome)))
    assert len(due(reviews, store, agent)) == left


def test_a_panel_shadow_decides_for_its_agent_and_an_agent_shadow_does_not(reviews, store, agent):
    store.claims.hold(ReviewClaim.SCHEDULE, [agent.key])
    change(agent)
    assert due(reviews, store, agent, shadow="%9") == []
    store.claims.hold(ReviewClaim.SCHEDULE, [])
    assert due(reviews, store, agent) == []
    change(agent)
    assert len(due(reviews, store, agent, shadow="%9")) == 1


def test_a_plan_is_due(reviews, store, agent):
    agent.prompt("Plan it.")
    agent.call("ExitPlanMode", plan="1. Rewrite everything.")
    agent.verdict = Verdict(State.WAITING, "Approve?", plan=True)
    assert [job.skill for job in due(reviews, store, agent)] == ["plan-challenge"]


def test_the_user_goes_first_and_then_each_agent_keeps_its_place(store, tmp_path):
    jobs = {key: Job(Scribe(tmp_path, key).observed(), Settings(), "due", automatic=True) for key in "abcd"}
    ended, crashes = [], []

    def look(agent):
        if not ended:
            queue.set_automatic([jobs["c"], jobs["a"], jobs["b"]])
            queue.ask(replace(jobs["d"], trigger=ASKED, automatic=False))
        raise AitError("That agent has ended.")

    queue = ReviewQueue(store, look, lambda job, _: ended.append(job.agent.key), lambda: None, crashes.append)
    queue.set_automatic([jobs["a"], jobs["b"]])
    wait_for(lambda: ended and not queue.due)
    queue.stop()
    assert (ended, crashes) == (["a", "d", "b", "c"], [])
    assert store.reviews.verdict("a").outcome is ReviewOutcome.FAILED


def test_the_switch_follows_the_key_over_a_variable_and_the_file_when_it_is_edited(monkeypatch):
    monkeypatch.setenv("AIT_AUTO_REVIEW", "true")
    switch = review_switch.ReviewSwitch(config.load())
    review_switch.turn(False)
    switch.refresh()
    assert not switch.on

    monkeypatch.delenv("AIT_AUTO_REVIEW")
    switch, states = review_switch.ReviewSwitch(config.load()), []
    for text in ("auto_review = true", "auto_review = False", "auto_review = true", ""):
        config.config_file().write_text(text)
        switch.refresh()
        states.append(switch.on)
    assert states == [True, False, True, False]


@pytest.mark.parametrize("on", [True, False])
def test_a_thread_that_was_already_looking_does_not_undo_the_key(monkeypatch, on):
    review_switch.turn(not on)
    switch = review_switch.ReviewSwitch(config.load())
    early, late = (threading.Thread(target=switch.refresh) for _ in range(2))
    stamp, overtaken = review_switch._stamp, []

    def let_the_key_overtake(file):
        if not overtaken:
            overtaken.append(True)
            review_switch.turn(on)
            late.start()
            late.join(0.2)  # It may rightly wait for this thread.
        return stamp(file)

    monkeypatch.setattr(review_switch, "_stamp", let_the_key_overtake)
    early.start()
    early.join()
    late.join()
    assert switch.on is on
