import json
import os
import shutil
import signal
import subprocess

import pytest
from click.testing import CliRunner

from ait.cli.app import app
from ait.store import ReviewOutcome
from tests.support.model_server import advice
from tests.support.model_steps import Fail, Hang
from tests.support.terminal import AIT
from tests.support.waiting import wait_for

GUESS = '[medium | cart.py] Rounding is wrong. Evidence: "round(total)".'


@pytest.fixture
def ait(model, agent):
    agent.false_claim()
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    yield lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    for number, handler in handlers.items():
        signal.signal(number, handler)


def test_review_prints_advice_concerns_and_receipt(ait, agent, model):
    model.reply(advice("Do **not** merge.", GUESS))
    done = ait("review", "--transcript", agent.path)
    assert done.exit_code == 0
    assert done.stdout.startswith(f"Do **not** merge.\n\n## Concerns\n\n- {GUESS} *(unverified: the quote was not")
    assert all(text in done.stdout for text in ("## Fact checks", "Outcome: **concerns**", "1,200 tokens in"))


def test_a_review_that_did_not_see_all_the_work_exits_2(ait, agent):
    agent.write("cart.py", "total = 1")
    subprocess.run(["git", "init", "-q", agent.cwd], check=True)
    (agent.cwd / ".git/index").write_text("damaged")
    done = ait("review", "--transcript", agent.path)
    assert (done.exit_code, "Outcome: **partial**" in done.stdout, "no all-clear" in done.stderr) == (2, True, True)


@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_transcript_that_is_not_all_understood_is_never_clean(ait, agent, ending):
    with agent.path.open("a") as file:
        file.write('{"type": "assistant", "message": {"content": [{"type": "tool_use", "na' + ending)
    done = ait("review", "--transcript", agent.path)
    assert (done.exit_code, "Outcome: **partial**" in done.stdout) == (2, True)


def test_a_transcript_from_another_machine_shows_its_edits_but_is_never_clean(ait, agent, model):
    agent.write("cart.py", "total = 1")
    shutil.rmtree(agent.cwd)
    done = ait("review", "--transcript", agent.path)
    assert (done.exit_code, "is gone or on another machine" in " ".join(done.stderr.split())) == (2, True)
    assert "+total = 1" in model.requests[0].prompt


def test_a_folder_of_the_same_name_does_not_make_it_clean(ait, agent):
    agent.write("cart.py", "total = 1")
    (agent.cwd / "cart.py").unlink()
    done = ait("review", "--transcript", agent.path)
    assert (done.exit_code, "none of its changes" in " ".join(done.stderr.split())) == (2, True)


def test_turns_that_no_review_has_read_keep_the_next_from_being_clean(ait, agent):
    assert ait("review", "--transcript", agent.path).exit_code == 0
    for number in range(14):
        agent.round(f"Step {number}.")
    done = ait("review", "--transcript", agent.path)
    assert (done.exit_code, "2 turns since the last review" in " ".join(done.stderr.split())) == (2, True)


def test_what_a_second_pass_refuted_is_printed_too(ait, agent, model):
    model.reply_once(advice("One doubt.", GUESS))
    model.reply_once(advice("No.", f"{GUESS} Verified: REFUTED."))
    printed = ait("review", "--transcript", agent.path, "--skill", "review-deep").stdout
    assert (printed.count("One doubt."), "dropped:\n- Rounding is wrong." in printed) == (1, True)


def test_inside_a_shadow_it_needs_no_id(desk, model):
    followed, other = desk.agent(), desk.agent("blog")
    followed.claim_falsely()
    desk.tmux.wait_for_text(followed.pane, "All tests pass")
    shadow = desk.shadow(followed, "--model", "none")
    inside = {"TMUX_PANE": shadow, "TMUX": desk.tmux.show(shadow, "#{socket_path},#{pid},0")}
    assert "fix the failing tests" in desk.ait("review", "--dry-run", env=os.environ | inside).stdout
    wait_for(lambda: "no model" in desk.ait("history", "--pane", followed.pane).stdout)
    assert desk.ait("history", "--pane", other.pane).stdout == ""


def test_a_dry_run_prints_what_is_then_sent_and_calls_and_stores_nothing(ait, agent, model, store):
    model.reply(advice("One.", GUESS))
    for number in range(2):
        printed = ait("review", "--transcript", agent.path, "--persona", "Security", "--dry-run").stdout
        assert (len(model.requests), len(store.reviews.latest())) == (number, number)
        ait("review", "--transcript", agent.path, "--persona", "Security")
        assert printed == f"{model.requests[-1].system}\n\n{model.requests[-1].prompt}\n\n"
        agent.round("More.")


@pytest.mark.parametrize(("flags", "outcome"), [([], "failed"), (["--model", "none"], "no-model")])
def test_without_an_answer_the_exit_code_is_2_and_the_checks_still_show(ait, agent, model, flags, outcome):
    model.reply(Fail(500))
    done = ait("review", "--transcript", agent.path, "--json", *flags)
    printed = json.loads(done.stdout)
    assert (done.exit_code, printed["outcome"], done.stderr) == (2, outcome, f"ait: {printed['error']}\n")
    assert printed["concerns"][0]["check"]


def test_the_task_flag_brings_in_the_task(ait, agent):
    (agent.cwd / "aitasks").mkdir()
    (agent.cwd / "aitasks/t7_discount.md").write_text("# Discounts are percentages\n")
    assert "Discounts are percentages" in ait("review", "--transcript", agent.path, "--task", "7", "--dry-run").stdout


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--skill", "reveiw"], "Did you mean 'review'"),
        (["--persona", "nobody"], "no persona 'nobody'"),
        (["--ask", " "], "question is empty"),
        (["--pane", "%1"], "not both"),
    ],
)
def test_bad_flags_are_named_and_record_nothing(ait, agent, store, words, complaint):
    done = ait("review", "--transcript", agent.path, *words)
    assert (done.exit_code, complaint in done.stderr, store.reviews.latest()) == (2, True, ())


def test_outside_a_shadow_it_asks_what_to_review(ait):
    assert "--pane ID or --transcript FILE" in ait("review").stderr


def test_an_interrupted_review_keeps_its_text(agent, quick_model, store):
    agent.round("Go.")
    quick_model.reply("So far so good. ", Hang())
    with subprocess.Popen([*AIT, "review", "--transcript", agent.path], stdout=subprocess.PIPE) as process:
        assert process.stdout.read(14) == b"So far so good"
        process.terminate()
        process.communicate()
    (stored,) = store.reviews.latest()
    assert (process.returncode, stored.outcome, stored.text) == (2, ReviewOutcome.CANCELLED, "So far so good.")


def test_history_lists_shows_and_explains(ait, review, model, agent):
    assert "Nothing is recorded" in ait("history").stderr
    model.reply(advice("First thoughts.", GUESS))
    review()
    model.reply("Yes.")
    review(question="Is a | b safe?")
    rows = ait("history", "--pane", "1").stdout.splitlines()[2:]
    assert [[cell.strip() for cell in row.split(" | ")][2:5] for row in rows] == [
        ["claude %1 in shop", "review", "concerns"],
        ["claude %1 in shop", "Is a \\| b safe?", "answered"],
    ]
    assert "First thoughts.\n\n## Concerns" in ait("history", "1").stdout
    assert json.loads(ait("history", "last", "--json").stdout)["text"] == "Yes."
    assert "**started** Review 1 (review): you asked" in ait("history", "--log").stdout
    assert [ait("history", *words).exit_code for words in (["9"], ["x"], ["9" * 30], ["--pane", "%8"])] == [2] * 4


def test_history_follows(review, agent, model, tmp_path):
    agent.round("Go.")
    review()
    output = tmp_path / "advice.md"
    with output.open("w") as file, subprocess.Popen([*AIT, "history", "--follow"], stdout=file) as process:
        try:
            wait_for(lambda: "# 1. review" in output.read_text())
            model.reply("Later words.")
            review(question="Well?")
            wait_for(lambda: "Later words." in output.read_text())
        finally:
            process.terminate()
    assert output.read_text().count("# 1. review") == 1
