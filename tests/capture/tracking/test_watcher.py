"""What wakes the watcher. Its own clock is out of reach, so that it cannot cover for a lost event."""

import threading

import pytest

from ait.capture.agent import State
from ait.capture.tracking import tracker, watcher
from ait.config import Settings
from tests.support.waiting import NEVER, wait_for, wait_until_watched


class Watching(watcher.Watcher):
    def __init__(self, tmux, asleep):
        super().__init__(tmux, Settings(), self.ticked)
        self.asleep, self.states = asleep, None
        self.thread = threading.Thread(target=self.run)

    def ticked(self, tracker, changed, trouble):
        self.pace(seen=not self.asleep, asleep=self.asleep)
        self.states = [agent.verdict.state for agent in tracker.agents()]

    def shows(self, *states):
        wait_for(lambda: self.states == list(states), explain=lambda: self.states)


@pytest.fixture
def watch(tmux, monkeypatch):
    monkeypatch.setattr(watcher, "NAP", NEVER)
    started = []

    def start(asleep):
        started.append(watching := Watching(tmux, asleep))
        watching.thread.start()
        watching.shows(State.IDLE)
        return watching

    yield start
    for watching in started:
        watching.stop()
        watching.thread.join()


def test_a_status_file_tells_at_once(desk, watch, home, monkeypatch):
    monkeypatch.setattr(tracker, "SWEEP", NEVER)
    agent = desk.agent()
    status_file = wait_for(lambda: next((f for f in home.glob(".claude/sessions/*") if f.read_text()), None))
    watching = watch(asleep=False)
    watching.follow_files()
    wait_until_watched(status_file.parent)
    agent.cue("prompt", "migrate")
    watching.shows(State.WORKING)
    agent.cue("ask", "make")
    watching.shows(State.WAITING)


def test_what_happened_while_it_could_not_be_woken_is_seen_once_it_has_started(desk, watch, monkeypatch):
    monkeypatch.setattr(tracker, "SWEEP", NEVER)
    monkeypatch.setattr(watcher, "FIRST_NAP", NEVER)
    desk.agent()
    watching = watch(asleep=True)
    desk.agent()
    watching.follow_files()
    watching.shows(State.IDLE, State.IDLE)


def test_it_looks_again_after_falling_asleep_in_case_nobody_saw_it_hidden(desk, watch):
    desk.agent()
    watching = watch(asleep=True)
    desk.agent()
    watching.shows(State.IDLE, State.IDLE)
