"""Agents that report their own work have their screens read in turns."""

import pytest

from ait.capture.agent import State
from ait.capture.tracking import tracker
from ait.config import Settings
from tests.support.waiting import NEVER, wait_for


@pytest.fixture
def agents(desk):
    return [desk.agent() for _ in range(3)]


@pytest.fixture
def watching(agents, tmux, monkeypatch):
    monkeypatch.setattr(tracker, "SPINNERS_PER_SWEEP", 1)
    monkeypatch.setattr(tracker, "SETTLE", 0)
    for agent in agents:
        agent.cue("prompt", "Tidy up.")
    made = tracker.Tracker(tmux, Settings())

    def all_spin():
        swept(made)
        return [each.reports_work and each.recapture_at is None for each in made.tracked_panes.values()] == [True] * 3

    wait_for(all_spin)
    return made


def swept(watching):
    """The panes whose screens one sweep reads."""
    before = {pane: each.captured_at for pane, each in watching.tracked_panes.items()}
    watching.hurry()
    watching.tick()
    return [pane for pane, each in watching.tracked_panes.items() if each.captured_at != before.get(pane)]


def test_each_has_its_turn_and_the_previewed_one_every_turn(watching, monkeypatch):
    monkeypatch.setattr(tracker, "_STILL_PRINTING", NEVER)
    monkeypatch.setattr(tracker, "_printed_since_capture", lambda _: True)
    assert sorted(pane for _ in range(3) for pane in swept(watching)) == sorted(watching.tracked_panes)
    watching.show(previewed := watching.agents()[0].pane.id)
    assert all(previewed in swept(watching) for _ in range(3))


def test_a_dialog_of_which_the_status_file_says_nothing_does_not_wait_for_its_turn(agents, watching, monkeypatch):
    monkeypatch.setattr(watching, "_spinners_passed_over", lambda: set(watching.tracked_panes))
    dialog = r"\033[2J\033[H Do you want to proceed?\r\n ❯ 1. Yes\r\n   2. No\r\n\r\n Esc to cancel"
    agents[0].cue("shell", f"printf '{dialog}'; read answer")
    wait_for(lambda: swept(watching) and watching.tracked_panes[agents[0].pane].verdict.state is State.WAITING)
