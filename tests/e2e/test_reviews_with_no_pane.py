"""Reviews and questions that a monitor runs itself, on a real tmux with a model on loopback."""

import shlex
from pathlib import Path

import pytest

from ait import config
from ait.paths import state_dir
from ait.shadow.advice.forward import ANSWER_PREAMBLE, PREAMBLE
from ait.store import ReviewClaim, ReviewOutcome
from tests.shadow.pane.test_scheduler import workers
from tests.support.model_server import advice
from tests.support.model_steps import Drip, Hang
from tests.support.running import has_ended
from tests.support.terminal import AIT
from tests.support.waiting import wait_for

PATIENCE = 40

pytestmark = pytest.mark.usefixtures("model")


def change(agent, old, new):
    agent.cue("prompt", f"Use {new}.")
    agent.cue("edit", "cart.py", old, new)
    agent.cue("finish", "Changed.")


def workers_of(tmux, *panes):
    return [worker for pane in panes for worker in workers(int(tmux.show(pane, "#{pane_pid}")))]


def focus(tmux):
    return tmux.run("list-clients", "-F", "#{pane_id}").strip()


def test_one_key_reviews_every_agent_once_and_another_monitor_turns_it_off(desk, tmux, model, store):
    model.reply(advice("Fine."))
    agents = [desk.agent(name) for name in ("shop", "till")]
    change(agents[0], "percent=0", "percent=1")
    first, second = (desk.monitor(until="+1") for _ in range(2))
    tmux.press(first, "V")
    tmux.wait_for_text(first, "30 an hour")
    tmux.press(first, "y")
    for monitor in (first, second):
        tmux.wait_for_text(monitor, "auto review")
    assert config.load().auto_review

    model.reply_once("So far so good. ", Hang(), advice("Fine."))
    change(agents[1], "percent=0", "percent=2")
    tmux.type(second, "/till\r")
    tmux.wait_for_text(second, "So far so good.", PATIENCE)
    tmux.wait_for_text(first, "○ reviewing")
    change(agents[0], "percent=1", "percent=3")
    wait_for(lambda: tmux.screen(first).count("○ reviewing") == 2)
    model.release()
    wait_for(lambda: tmux.screen(first).count("○ clean") == 2, PATIENCE, lambda: tmux.screen(first))
    assert (len(model.requests), len(workers_of(tmux, first, second)), desk.shadows()) == (2, 1, {})

    model.reply(Drip())
    change(agents[1], "percent=2", "percent=4")
    wait_for(lambda: len(model.requests) == 3, PATIENCE)
    tmux.press(second, "V")
    tmux.wait_for_text(first, "○ cancelled")
    wait_for(lambda: not workers_of(tmux, first, second) and "auto review" not in tmux.screen(first))
    assert not config.load().auto_review


def test_quitting_cancels_the_review_and_the_next_monitor_takes_it_up(desk, tmux, model, store, monkeypatch):
    monkeypatch.setenv("AIT_AUTO_REVIEW", "true")
    model.reply_once(Hang())
    model.reply(advice("Fine."))
    agent = desk.agent()
    monitors = [desk.monitor(until="1 idle") for _ in range(2)]
    change(agent, "percent=0", "percent=1")
    wait_for(lambda: model.requests, PATIENCE)
    holder, other = sorted(monitors, key=lambda monitor: not workers_of(tmux, monitor))
    (worker,) = workers_of(tmux, holder)
    tmux.press(holder, "q")
    wait_for(lambda: has_ended(worker))
    tmux.wait_for_text(other, "○ clean", PATIENCE)
    assert [review.outcome for review in store.reviews.latest()] == [ReviewOutcome.CANCELLED, ReviewOutcome.CLEAN]


def test_watch_reviews_too_and_its_finished_event_carries_the_verdict(desk, tmux, model, monkeypatch):
    monkeypatch.setenv("AIT_AUTO_REVIEW", "true")
    model.reply(advice("Fine."))
    agent = desk.agent()
    watch = tmux.start(*AIT, "watch", "--json", size=(900, 20))
    wait_for(lambda: list(state_dir("run").glob("reviewer-*")), PATIENCE)
    agent.cue("prompt", "Think.")
    agent.cue("ask", "make")
    tmux.wait_for_text(watch, "waiting")
    agent.cue("resume")
    agent.cue("edit", "cart.py", "percent=0", "percent=1")
    agent.cue("finish", "Changed.")
    tmux.wait_for_text(watch, '"clean"', PATIENCE)
    assert len(model.requests) == 1


def test_a_shadow_makes_the_one_call_and_its_pause_holds(desk, tmux, model, store, monkeypatch):
    monkeypatch.setenv("AIT_AUTO_REVIEW", "true")
    model.reply(advice("Fine."))
    agent = desk.agent()
    agent.cue("prompt", "Hello.")
    agent.cue("finish", "Hello.")
    monitor = desk.monitor(until="Hello.")
    tmux.press(monitor, "e")
    tmux.wait_for_text(monitor, "◐ clean", PATIENCE)
    change(agent, "percent=0", "percent=1")
    assert wait_for(lambda: (r := store.reviews.get(2)) and r.finished and r, PATIENCE).trigger == "a turn changed code"

    (shadow,) = desk.shadows()
    tmux.press(monitor, "e")
    wait_for(lambda: focus(tmux) == shadow)
    tmux.press(shadow, "p", "g")
    wait_for(lambda: focus(tmux) == agent.pane)
    change(agent, "percent=1", "percent=2")
    wait_for(lambda: any("paused" in entry.detail for entry in store.log.entries()))
    assert (len(model.requests), workers_of(tmux, monitor), store.claims.keys(ReviewClaim.DUE)) == (2, [], set())


def test_review_ask_forward_and_jump_in_seven_keys(desk, tmux, model):
    model.reply_once(advice("Wrong.", "[high | cart.py] The discount is an amount."))
    model.reply("Multiply by the share that is left.")
    agent = desk.agent()
    change(agent, "percent=0", "percent=1")
    monitor = desk.monitor(until="+1")
    tmux.press(monitor, "v")
    tmux.wait_for_text(monitor, "The discount is an amount.", PATIENCE)
    tmux.type(monitor, "AHow do I fix it?\r")
    tmux.wait_for_text(monitor, " answered ", PATIENCE)
    tmux.press(monitor, "f", "a", "Enter", "Enter")
    wait_for(lambda: focus(tmux) == agent.pane)
    assert tmux.run("show-buffer").split("\n\n") == [
        PREAMBLE,
        "- [high | cart.py] The discount is an amount.",
        ANSWER_PREAMBLE,
        "Question: How do I fix it?",
        "Multiply by the share that is left.",
    ]
    assert (agent.received, desk.shadows()) == (b"", {})
    assert "tiktoken" not in Path(f"/proc/{tmux.show(monitor, '#{pane_pid}')}/maps").read_text()


def test_bare_review_run_by_an_agent_means_that_agent_and_ignores_what_its_commands_inherit(desk, model, tmp_path):
    model.reply(advice("Fine."))
    desk.agent("other")
    agent = desk.agent("mine")
    agent.cue("prompt", "Tidy the cart, and get a review.")
    agent.cue("call", "Bash", {"command": "ait review"})
    printed = tmp_path / "printed"
    agent.cue("shell", f"AIT_MODEL=none {shlex.join(AIT)} review >{printed} 2>&1; echo status $? >>{printed}")
    wait_for(lambda: printed.exists() and "status " in printed.read_text(), PATIENCE)
    assert "status 0" in printed.read_text()
    assert all(words in model.requests[0].prompt for words in ("Tidy the cart", "It waits for this review"))
