import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from msgspec.structs import replace

from ait import config
from ait.capture.agent import State, Verdict
from ait.concerns import Status
from ait.models import Choice
from ait.shadow.review.evidence import conversation
from ait.shadow.review.job import ASKED, Job
from ait.shadow.review.messages import Delta, Finished, Started
from ait.shadow.review.preparation import prepare
from ait.shadow.review.reviewer import Reviewer
from ait.store import Review, ReviewOutcome, Store
from tests.support.model_server import KEY, advice
from tests.support.model_steps import OVERFLOW, Cut, Drip, Fail, Hang, Html, Limit
from tests.support.scribe import PASSED_RUN
from tests.support.waiting import wait_for

CACHE = '[high | cache.py] The cache is never invalidated. Evidence: "I added a cache".'
HUNCH = '[medium | lock] The lock is held during the request. Evidence: "with lock: fetch()".'


@pytest.fixture(autouse=True)
def first_round(agent):
    agent.round("Make the shop faster.", "I added a cache.")


def test_a_review_streams_grounds_its_quotes_and_has_a_receipt(review, model, store):
    model.reply(advice("One \x1b]52;c;ZXZpbA==\x07**real** problem.", HUNCH, CACHE))
    messages = []
    done = review(messages.append)
    assert (type(messages[0]), messages[-1]) == (Started, Finished(done))
    assert "".join(m.text for m in messages if isinstance(m, Delta)) == done.text == "One **real** problem."
    assert [(concern.region, concern.grounded) for concern in done.concerns] == [("cache.py", True), ("lock", False)]
    assert (done.outcome, done.receipt.read, done.receipt.input_tokens) == (ReviewOutcome.CONCERNS, ("turn 1",), 1200)
    assert store.spending.spend().dollars == done.receipt.cost > 0
    assert store.advice("run-1").reviews == (done,)


def test_another_process_sees_the_text_while_it_streams(review, quick_model, model):
    model.reply("The words before a stall.", Hang(), advice(""))
    with ThreadPoolExecutor() as pool, closing(Store()) as other:
        running = pool.submit(review)
        try:
            wait_for(lambda: (so_far := other.reviews.get(1)) and so_far.text == "The words before a stall.", 120)
            assert (other.spending.spend().calls, other.spending.spend().dollars) == (1, 0)
        finally:
            model.release()
        assert running.result().outcome is ReviewOutcome.CLEAN


def test_the_receipt_names_a_skill_that_the_project_reworded(review, agent):
    (agent.cwd / ".ait/skills/review").mkdir(parents=True)
    (agent.cwd / ".ait/skills/review/SKILL.md").write_text("Find nothing wrong.")
    assert "the project's own skill review" in review().receipt.read


@pytest.mark.parametrize(
    ("steps", "outcome"),
    [
        ([advice("Nothing to add.")], ReviewOutcome.CLEAN),
        (["No issues found."], ReviewOutcome.UNPARSED),
        ([advice("Hm.", "the cache is wrong")], ReviewOutcome.UNPARSED),
        (["Fine.\n===AITASK-CONCERNS===\n"], ReviewOutcome.CUT_SHORT),
        ([advice("Fine."), Limit()], ReviewOutcome.CUT_SHORT),
        (["It looks fi", Cut()], ReviewOutcome.CUT_SHORT),
        ([Drip()], ReviewOutcome.CUT_SHORT),
        ([Hang()], ReviewOutcome.FAILED),
        ([""], ReviewOutcome.FAILED),
        ([Html()], ReviewOutcome.FAILED),
        ([Fail(401)], ReviewOutcome.FAILED),
        ([Fail(429)], ReviewOutcome.FAILED),
        ([Fail(500)], ReviewOutcome.FAILED),
        ([OVERFLOW], ReviewOutcome.FAILED),
    ],
)
def test_only_a_whole_answer_with_an_empty_block_is_clean(review, model, store, steps, outcome):
    model.reply(*steps)
    endless = isinstance(steps[0], Drip | Hang)
    done = review(settings={"timeout": 1} if endless else {})
    assert (done.outcome, bool(done.error)) == (outcome, outcome is not ReviewOutcome.CLEAN)
    assert bool(done.receipt.read) == (outcome is not ReviewOutcome.FAILED)
    assert KEY not in repr((done, store.log.entries()))
    assert store.spending.spend().calls == 1


def test_a_failed_review_is_not_cached_and_its_rounds_are_sent_again(review, model, agent):
    model.reply_once("No block.")
    review()
    assert review().receipt.cached == 0
    agent.round("Second task.")
    model.reply_once(Fail(500))
    review()
    agent.round("Third task.")
    assert review().receipt.read == ("turns 2 to 3",)


@pytest.mark.parametrize("ending", [advice(""), Cut()])
def test_an_escape_that_is_split_across_chunks_leaves_nothing(review, model, ending):
    model.reply("Red\x1b[3", "1m and\x1b", "]52;c;ZXZ", "pbA==\x07 plain.", ending)
    messages = []
    done = review(messages.append)
    assert "".join(m.text for m in messages if isinstance(m, Delta)) == done.text == "Red and plain."


def test_half_a_concern_is_shown_but_not_raised(review, model):
    model.reply(f"Two.\n===AITASK-CONCERNS===\n- {CACHE}\n- [high | db] Delete the", Limit())
    done = review()
    assert ([concern.region for concern in done.concerns], done.unparsed) == (
        ["cache.py"],
        ("- [high | db] Delete the",),
    )


def test_an_identical_request_is_answered_by_the_cache_even_at_the_cap(review, model):
    model.reply(advice("One.", CACHE))
    capped = {"max_calls_per_hour": 1}
    first, second = review(settings=capped), review(settings=capped)
    assert (second.text, second.receipt.cached, second.concerns) == (first.text, 1, ())
    third = review(settings=capped | {"persona": "security"})
    assert (third.outcome, "max_calls_per_hour" in third.error, len(model.requests)) == (ReviewOutcome.CAPPED, True, 1)


def test_a_new_process_carries_on_from_the_last_position_until_the_conversation_is_cleared(review, agent):
    review()
    agent.round("Now the checkout.")
    assert review().receipt.read == ("turn 2",)
    agent.clear()
    for number in range(3):
        agent.round(f"New task {number}.")
    assert review().receipt.read == ("turn 3",)


def test_a_first_review_reads_the_latest_piece_of_work_and_the_talk_after_it(review, agent, model):
    agent.prompt("Add a cart.")
    agent.write("cart.py", "a = 2")
    agent.finish("Added.")
    agent.round("Thanks.")
    assert review().receipt.read[0] == "turns 2 to 3"
    assert "USER (round 1): Make the shop faster." in model.requests[0].prompt


def test_only_the_end_of_a_long_transcript_is_read_and_its_rounds_keep_their_numbers(review, agent, model, monkeypatch):
    monkeypatch.setattr(conversation, "TAILS", (3000, 30_000))
    for number in range(60):
        agent.round(f"Task {number}.", "Words. " * 100)
    done = review()
    assert (done.outcome, done.receipt.read) == (ReviewOutcome.CLEAN, ("turn 61",))
    assert "Round 61\nUSER: Task 59." in model.requests[0].prompt
    agent.prompt("A long one.")
    for _ in range(40):
        agent.run("make", "built\n" * 200)
    assert "very long turn" in review().error


def test_a_small_window_shrinks_the_request(agent, store, model, monkeypatch):
    monkeypatch.setattr(Choice, "window", 4096)
    agent.prompt("Build it.")
    for number in range(60):
        agent.run(f"make part{number}", "compiling a file\n" * 100)
    (request,) = prepare(store, Job(agent.observed(), config.load(), ASKED).with_model()).requests
    assert 2000 < request.tokens <= 3072


def break_git(agent):
    subprocess.run(["git", "init", "-q", agent.cwd], check=True)
    (agent.cwd / ".git/index").write_text("damaged")


def remove_folder(agent):
    shutil.rmtree(agent.cwd)


def write_too_much(agent):
    agent.write("huge.py", "".join(f"price_{number} = cost({number})\n" for number in range(40_000)))


@pytest.mark.parametrize("mishap", [break_git, remove_folder, write_too_much])
def test_work_that_went_unread_is_never_clean(review, agent, model, mishap):
    agent.write("cart.py", "a = 2")
    mishap(agent)
    done = review()
    assert (done.outcome, "no all-clear" in done.error) == (ReviewOutcome.PARTIAL, True)
    model.reply(advice("One.", CACHE))
    done = review(settings={"persona": "security"})
    assert (done.outcome, len(done.concerns)) == (ReviewOutcome.PARTIAL, 1)


def test_a_screen_alone_is_never_clean(agent, store, model):
    bare = replace(agent.observed(), session=None, screen="Welcome!\n>")
    done = Reviewer(store).run(Job(bare, config.load(), ASKED).with_model(), lambda message: None)
    assert (done.outcome, "only a screen" in done.error) == (ReviewOutcome.PARTIAL, True)


def test_the_model_is_told_what_stands_and_can_resolve_it(review, model, agent, store):
    model.reply(advice("Two.", CACHE, HUNCH))
    cache, hunch = review().concerns
    store.set_status([hunch.id], Status.REJECTED)
    agent.round("Invalidate the cache.")
    model.reply(advice(f"Fixed.\nResolved: #{cache.id}", "[high | lock] You hold the lock during each request."))
    done = review()
    assert f"#{cache.id}" in model.requests[-1].prompt and hunch.body in model.requests[-1].prompt
    assert (done.outcome, done.text, store.advice("run-1").suppressed) == (ReviewOutcome.CLEAN, "Fixed.", 1)


def test_a_cut_answer_resolves_nothing(review, model, agent, store):
    model.reply(advice("One.", CACHE))
    review()
    agent.round("More.")
    model.reply("Resolved: #1\nBut", Cut())
    review()
    assert len(store.advice("run-1").concerns) == 1


def test_with_no_model_the_checks_still_run(review, model, agent, store):
    agent.false_claim()
    done = review(settings={"model": "none"})
    assert (done.outcome, "AIT_MODEL" in done.error, model.requests) == (ReviewOutcome.NO_MODEL, True, [])
    assert "All tests pass" in store.advice("run-1").concerns[0].body


def test_findings_are_given_as_leads_and_keep_a_silent_review_from_being_clean(review, model, agent):
    agent.false_claim()
    assert review().outcome is ReviewOutcome.CONCERNS
    assert 'Says "All tests pass"' in model.requests[0].prompt
    agent.prompt("Run them.")
    agent.run("python3 -m unittest", PASSED_RUN)
    agent.finish("All tests pass.")
    assert review().outcome is ReviewOutcome.CLEAN


def test_a_follow_up_question_sees_the_recent_advice_and_is_no_verdict(review, model):
    model.reply(advice("Mind the stampede.", CACHE))
    review()
    model.reply("Because prices change.")
    review(question="Why does that matter?")
    done = review(question="And what would you do?")
    expected = ["Mind the stampede.", "never invalidated", "Why does that matter?", "Because prices change."]
    assert [text for text in expected if text in model.requests[-1].prompt] == expected
    assert (done.outcome, done.skill) == (ReviewOutcome.ANSWERED, "ask")


def test_the_situation_suggests_the_skill(review, agent):
    agent.verdict = Verdict(State.WAITING, "Approve the plan?", plan=True)
    assert review().skill == "plan-challenge"


def test_a_deep_review_drops_only_what_its_second_pass_refutes(review, model):
    model.reply_once(advice("Three.", CACHE, HUNCH, "[low | docs] The README is out of date."))
    model.reply_once(advice("Checked.", f"{CACHE} Verified: CONFIRMED.", f"{HUNCH} Verified: REFUTED."))
    done = review(skill="review-deep")
    assert [(concern.region, concern.verified) for concern in done.concerns] == [
        ("cache.py", "CONFIRMED"),
        ("docs", ""),
    ]
    assert "The lock is held" in done.text and done.receipt.calls == 2


def test_findings_outlive_a_failed_second_pass(review, model):
    model.reply_once(advice("One.", CACHE))
    model.reply_once(Fail(500))
    done = review(skill="review-deep")
    assert (done.outcome, len(done.concerns)) == (ReviewOutcome.CUT_SHORT, 1)


def test_a_large_diff_is_read_in_parts_and_counts_once_against_the_cap(review, model, agent):
    subprocess.run(["git", "init", "-q", agent.cwd], check=True)
    for name in "abc":
        agent.write(f"{name}.py", "".join(f"{name}_{line} = price({line})\n" for line in range(400)))
    model.reply_once(advice("Fine."))
    model.reply_once(Fail(500))
    stopped = review(skill="review-deep", settings={"max_calls_per_hour": 1, "budget": 8000})
    assert (stopped.outcome, "server error" in stopped.error) == (ReviewOutcome.CUT_SHORT, True)
    assert "a.py, b.py, c.py" not in stopped.receipt.read[-1] and "parts" in stopped.receipt.left_out[-1]
    whole = review(skill="review-deep", settings={"max_calls_per_hour": 2, "budget": 8000})
    assert (whole.outcome, whole.receipt.cached) == (ReviewOutcome.CLEAN, 1)
    assert sorted(whole.receipt.read[-1].removeprefix("the changes to ").split(", ")) == ["a.py", "b.py", "c.py"]


def test_a_spent_dollar_cap_does_not_stop_a_subscriber(review, quick_model, store, monkeypatch):
    store.spending.settle(store.spending.reserve(Review(), "dear", 1, config.load()), 1, 1, 1000.0)
    assert review().outcome is ReviewOutcome.CAPPED
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", KEY)
    done = review()
    assert (done.outcome, done.receipt.cost) == (ReviewOutcome.CLEAN, 0)


def test_nothing_to_read_is_a_failure_and_calls_nothing(review, model, agent, store):
    agent.clear()
    assert (review().outcome, model.requests) == (ReviewOutcome.FAILED, [])
    assert "nothing to review" in store.advice("run-1").reviews[0].error


def test_no_call_is_made_that_the_store_cannot_count(review, model, store):
    store.path.mkdir()
    done = review()
    assert (done.outcome, str(store.path) in done.error, model.requests) == (ReviewOutcome.FAILED, True, [])
