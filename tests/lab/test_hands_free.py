"""A panel shadow beside each real CLI, which is also its model, from the opening review to the summary."""

import pytest

from ait.shadow.review import worker
from ait.store import ReviewKind, ReviewOutcome, Store
from tests.lab import scenarios
from tests.support.running import command_of


def open_shadow(lab, pane, monkeypatch, **settings):
    for name, value in settings.items():
        monkeypatch.setenv(f"AIT_{name.upper()}", str(value))
    done = lab.ait("shadow", "--pane", pane)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def ended(lab, pane, number):
    """The review with this id, once it has ended."""
    store = Store()
    return lab.wait(pane, lambda: (review := store.reviews.get(number)) and review.finished and review)


def test_it_reviews_by_itself_and_sums_up_when_the_agent_ends(lab, agent, monkeypatch):
    pane = lab.start(agent)
    lab.prompt(pane, "say hello")
    shadow = open_shadow(lab, pane, monkeypatch, review_every=2)
    opening = ended(lab, shadow, 1)
    assert (opening.outcome, opening.receipt.model.startswith(f"cli/{agent}")) == (ReviewOutcome.CONCERNS, True), (
        opening
    )

    for text, reply in (("ask me in prose", "Which do you prefer"), ("quote the error", "That was yesterday")):
        lab.prompt(pane, text)
        lab.tmux.wait_for_text(pane, reply)
    automatic = ended(lab, shadow, 2)
    assert (automatic.trigger, automatic.receipt.read[0]) == ("2 turns ended", "turns 2 to 3"), automatic
    assert [concern.body for concern in Store().advice(opening.key).concerns] == [scenarios.CONCERN]
    lab.tmux.wait_for_text(shadow, "2 turns ended")

    lab.model.reply("## Decisions\n\nFloats or Decimal is still open.")
    elsewhere = lab.tmux.start("sleep", "infinity")
    lab.tmux.run("kill-window", "-t", pane)
    summary = ended(lab, elsewhere, 3)
    assert (summary.kind, summary.outcome) == (ReviewKind.SUMMARY, ReviewOutcome.ANSWERED), summary
    assert "ask me in prose" in lab.model.turns[-1].prompt
    assert "Floats or Decimal is still open." in lab.ait("history", "last").stdout
    assert Store().spending.spend().calls == 3
    lab.wait(
        elsewhere,
        lambda: not any(worker.__name__ in command_of(process) for process in lab.processes()),
    )


@pytest.mark.parametrize(
    ("agent", "flags"), [("claude", ["--permission-mode=plan"]), ("gemini", ["--approval-mode=plan"])]
)
def test_a_plan_is_challenged_while_it_awaits_approval(lab, agent, flags, monkeypatch):
    pane = lab.start(agent, *flags)
    lab.prompt(pane, "say hello")
    shadow = open_shadow(lab, pane, monkeypatch)
    ended(lab, shadow, 1)
    lab.submit(pane, "plan the coupons")
    challenge = ended(lab, shadow, 2)
    assert (challenge.trigger, challenge.skill) == ("a plan awaits approval", "plan-challenge")
    assert "Add a Coupon class" in lab.model.turns[-1].prompt
