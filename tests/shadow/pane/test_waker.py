"""What wakes a shadow. Its own clock is out of reach, so that it cannot cover for a lost event."""

from pathlib import Path

from ait import config
from ait.shadow.pane import scheduler, waker
from tests.support.waiting import NEVER, wait_for, wait_until_watched


def test_a_shadow_is_woken_by_its_agents_transcript(agent, store, monkeypatch):
    for module, name in ((waker, "SETTLE"), (waker, "POLL"), (waker, "REST"), (scheduler, "POLL")):
        monkeypatch.setattr(module, name, NEVER)
    agent.round("Start.")
    shadow = scheduler.Scheduler(agent.observed, config.load(model="none"), store, lambda message: None, eager=False)
    shadow.start()
    try:
        wait_until_watched(Path(agent.observed().session.path).parent)
        for finished_turns in (2, 3, 4):
            agent.round("Again.")
            wait_for(lambda finished_turns=finished_turns: shadow.finished_turns == finished_turns)
    finally:
        shadow.stop()


def test_a_neighbours_transcript_is_news_only_the_first_time(tmp_path):
    own, neighbour = tmp_path / "own.jsonl", tmp_path / "neighbour.jsonl"
    own.touch(), neighbour.touch()
    sleeper = waker.Waker()
    sleeper.follow([own])
    try:
        wait_until_watched(tmp_path)
        news = []
        for file in (neighbour, neighbour, own):
            file.chmod(0o600)  # One event, where a write makes several.
            news.append(sleeper.wait(NEVER))
        assert news == [True, False, True]
    finally:
        sleeper.stop()
