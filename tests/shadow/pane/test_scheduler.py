import pickle
import subprocess
import sys

import psutil
import pytest
from msgspec.structs import replace

from ait import config
from ait.capture import processes
from ait.capture.agent import State, Verdict
from ait.concerns import Status
from ait.shadow.pane import scheduler, triggers
from ait.shadow.pane.final_summary import FinalSummary
from ait.shadow.review.messages import Changed, Delta, Finished, Notice, Started
from ait.store import Mark, Review, ReviewKind, ReviewOutcome
from ait.tmux.server import TmuxError
from tests.support.model_server import advice
from tests.support.model_steps import Fail, Hang
from tests.support.waiting import wait_for

PATIENCE = 60

pytestmark = pytest.mark.usefixtures("quick_model")


class Shadow(scheduler.Scheduler):
    def __init__(self, observe, store, **settings):
        self.messages = []
        super().__init__(observe, config.load(**settings), store, self.messages.append)

    def heard(self, kind):
        return [message for message in self.messages if isinstance(message, kind)]

    def ended(self, number):
        """The review that ended in this place, counting from 1."""
        return wait_for(lambda: self.heard(Finished)[number - 1 :], PATIENCE, lambda: self.messages)[0].review


@pytest.fixture
def open_shadow(agent, store, model):
    shadows = []

    def start(observe=agent.observed, **settings):
        shadows.append(shadow := Shadow(observe, store, **settings))
        shadow.start()
        return shadow

    agent.round("Start.")
    yield start
    for shadow in shadows:
        shadow.stop()
    wait_for(lambda: not workers(), PATIENCE)


def workers(parent=None):
    found = []
    for child in psutil.Process(parent).children():
        if (process := processes.process(child.pid)) and "ait.shadow.review.worker" in process.argv:
            found.append(child)
    return found


def held(store, reason):
    return wait_for(
        lambda: [entry for entry in store.log.entries() if entry.event == "held" and reason in entry.detail]
    )


def test_it_reviews_at_the_right_moments_and_only_then(open_shadow, agent, model, store, monkeypatch):
    monkeypatch.setattr(triggers, "FIRST_BACK_OFF", 3)
    shadow = open_shadow(review_every=2, long_turn_calls=3)
    assert (shadow.ended(1).trigger, shadow.ended(1).outcome) == ("the shadow opened", ReviewOutcome.CLEAN)

    agent.round("Second.")
    wait_for(lambda: shadow.finished_turns == 2)
    assert shadow.ended(1).is_stale(shadow.finished_turns, shadow.agent.verdict)
    agent.round("Third.")
    assert (shadow.ended(2).trigger, shadow.ended(2).receipt.read) == ("2 turns ended", ("turns 2 to 3",))

    agent.prompt("Plan the checkout.")
    agent.call("ExitPlanMode", plan="1. Rewrite everything.")
    agent.verdict = Verdict(State.WAITING, "Approve?", plan=True)
    assert (shadow.ended(3).skill, "Rewrite everything" in model.requests[-1].prompt) == ("plan-challenge", True)

    shadow.paused, agent.verdict = True, Verdict(State.WORKING)
    for number in range(4):
        agent.run(f"ls {number}")
    held(store, "paused")
    model.reply_once(Fail(429))
    shadow.paused = False
    assert (shadow.ended(4).outcome, "tool calls in one turn" in shadow.ended(4).trigger) == (
        ReviewOutcome.FAILED,
        True,
    )

    for number in range(3):
        agent.run(f"cat {number}")
    held(store, "backing off")
    assert shadow.ended(5).started - shadow.ended(4).finished >= 3
    assert (len(model.requests), len(workers()), shadow.heard(Notice)) == (5, 1, [])


def test_findings_come_first_questions_wait_their_turn_and_a_review_can_be_cancelled(open_shadow, agent, model, store):
    agent.false_claim()
    model.reply_once("Let me see. ", Hang())
    shadow = open_shadow()
    wait_for(lambda: shadow.heard(Delta), PATIENCE)
    assert isinstance(shadow.messages[0], Changed) and store.advice("run-1").concerns[0].check
    shadow.review(question="Dropped?")
    shadow.cancel()
    assert shadow.ended(1).outcome is store.reviews.get(1).outcome is ReviewOutcome.CANCELLED
    wait_for(lambda: not model.requests[0].open)

    for question in ("First?", "Second?", "Second?"):
        shadow.review(question=question)
    assert [shadow.ended(number).question for number in (2, 3)] == ["First?", "Second?"]
    order = [type(message) for message in shadow.messages if isinstance(message, Started | Finished)]
    assert order == [Started, Finished] * 3

    model.reply("Thinking. ", Hang())
    shadow.review(question="Third?")
    wait_for(lambda: len(model.requests) == 4, PATIENCE)
    workers()[0].kill()
    assert shadow.ended(4).outcome is store.reviews.get(4).outcome is ReviewOutcome.FAILED


def test_with_no_model_it_says_so_once_and_keeps_checking(open_shadow, agent, store):
    shadow = open_shadow(model="none", review_every=1)
    assert (shadow.ended(1).outcome, "AIT_MODEL" in shadow.ended(1).error) == (ReviewOutcome.NO_MODEL, True)
    wait_for(lambda: not workers())
    agent.false_claim()
    held(store, "no model")
    (finding,) = store.advice("run-1").concerns
    wait_for(lambda: shadow._advice.concerns)
    shadow.messages.clear()
    store.set_status([finding.id], Status.REJECTED)
    wait_for(lambda: shadow.heard(Changed))

    store.set_status([finding.id], Status.OPEN)
    shadow.finish()
    summary = wait_for(lambda: [r for r in store.reviews.latest() if r.kind is ReviewKind.SUMMARY and r.finished])[0]
    assert (summary.outcome, finding.body in summary.text) == (ReviewOutcome.NO_MODEL, True)


def test_a_bad_skill_ends_its_review_and_an_unused_worker_exits(open_shadow, monkeypatch):
    monkeypatch.setattr(scheduler, "WARM", 0)
    shadow = open_shadow(persona="nobody")
    assert (shadow.ended(1).outcome, "no persona 'nobody'" in shadow.ended(1).error) == (ReviewOutcome.FAILED, True)
    wait_for(lambda: not workers())


def test_the_summary_is_of_the_last_conversation_that_had_work_in_it(open_shadow, agent, model, store):
    shadow = open_shadow()
    shadow.ended(1)
    agent.clear()
    wait_for(lambda: shadow.agent.session.id == agent.id)
    shadow.finish()
    wait_for(lambda: len(model.requests) == 2, PATIENCE)
    assert "Start." in model.requests[1].prompt


@pytest.mark.parametrize("paused", [True, False])
def test_no_summary_when_paused_or_for_an_agent_that_did_nothing(open_shadow, agent, model, store, paused):
    if not paused:
        agent.clear()
        agent.screen = "Welcome!"
    shadow = open_shadow()
    shadow.ended(1)
    shadow.paused = paused
    shadow.finish()
    held(store, "No summary")
    assert len(model.requests) == 1


@pytest.mark.parametrize(("outcome", "first"), [("clean", "you asked"), ("cancelled", "the shadow opened")])
def test_the_opening_review_gives_way_to_one_that_runs_elsewhere(open_shadow, agent, store, outcome, first):
    other = store.reviews.begin(agent.observed(), Review())
    shadow = open_shadow()
    wait_for(lambda: shadow._awaited)
    shadow.review(question="Why?")
    store.reviews.finish(agent.observed(), replace(other, outcome=ReviewOutcome(outcome)))
    assert shadow.ended(1).trigger == first


def test_the_opening_review_waits_for_a_stalled_tmux(open_shadow, agent):
    faults = [TmuxError("The tmux server did not answer.")]

    def observe():
        if faults:
            raise faults.pop()
        return agent.observed()

    shadow = open_shadow(observe)
    assert (shadow.ended(1).outcome, len(shadow.heard(Notice))) == (ReviewOutcome.CLEAN, 1)


SHADOW = """
import pickle, sys, threading
from ait import config
from ait.shadow.pane.scheduler import Scheduler
from ait.store import Store
subject = pickle.loads(bytes.fromhex(sys.argv[1]))
scheduler = Scheduler(lambda: subject, config.load(), Store(), lambda message: None)
scheduler.start()
sys.stdin.read()
assert not {"litellm", "tiktoken"} & set(sys.modules)
scheduler.finish()
"""


def shadow_process(agent):
    agent.round("Use Redis.", "I chose Redis.")
    argv = [sys.executable, "-c", SHADOW, pickle.dumps(agent.observed()).hex()]
    return subprocess.Popen(argv, stdin=subprocess.PIPE)


def test_a_killed_shadow_leaves_no_worker_and_no_open_request(agent, model, store):
    model.reply(Hang())
    with shadow_process(agent) as shadow:
        wait_for(lambda: model.requests, PATIENCE)
        child = processes.process(workers(shadow.pid)[0].pid)
        shadow.kill()
    wait_for(lambda: not processes.alive(child) and not model.requests[0].open)
    assert store.reviews.get(1).outcome is ReviewOutcome.CANCELLED


def test_the_summary_outlives_the_shadow_and_counts_against_the_caps(agent, model, store):
    model.reply_once(advice("Fine."))
    model.reply(Hang(), "## Decisions\n\nRedis.")
    with shadow_process(agent) as shadow:
        wait_for(lambda: [review for review in store.reviews.latest() if review.finished], PATIENCE)
    assert shadow.returncode == 0
    model.release()
    summary = wait_for(lambda: (review := store.reviews.get(2)) and review.finished and review, PATIENCE)
    assert (summary.kind, summary.outcome, summary.text) == (
        ReviewKind.SUMMARY,
        ReviewOutcome.ANSWERED,
        "## Decisions\n\nRedis.",
    )
    assert store.spending.spend().calls == 2


@pytest.mark.parametrize(
    ("settings", "outcome"), [({"timeout": 1}, ReviewOutcome.FAILED), ({"max_calls_per_hour": 0}, ReviewOutcome.CAPPED)]
)
def test_a_summary_keeps_to_its_deadline_and_the_caps(agent, model, store, settings, outcome):
    model.reply(Hang())
    agent.round("Use Redis.")
    summary = FinalSummary(config.load(**settings), store)
    summary.note(agent.observed(), Mark(ended=1))
    summary.write()
    wait_for(lambda: (summary := store.reviews.get(1)) and summary.finished and not workers(), PATIENCE)
    assert store.reviews.get(1).outcome is outcome
