"""A fault in reading one agent marks that agent, is logged once, and leaves the others alone."""

import pytest

from ait import log
from ait.capture.agent import State
from ait.capture.panes import discovery
from ait.capture.repo import aitasks, git
from ait.capture.screen import state
from ait.capture.sessions import joining
from ait.capture.tracking.survey import survey
from ait.capture.tracking.tracker import Tracker
from ait.config import Settings
from tests.support.waiting import wait_for

# Each step's function, and whether a call of it is about the agent that is to fail.
STEPS = {
    "discovery": (discovery, "identify", lambda pane, _: pane.window_name == "broken"),
    "status": (joining, "status", lambda found: found.cwd.endswith("broken")),
    "screen": (state, "from_screen", lambda _, screen: "poison" in screen),
    "join": (joining.Joiner, "join", lambda _, all_found: any(found.cwd.endswith("broken") for found in all_found)),
    "repository": (git, "locate", lambda cwd: cwd.endswith("broken")),
    "task": (aitasks, "find_task", lambda cwd, *rest: cwd.endswith("broken")),
}
ONCE = {
    "status file's name": (joining, "status_file", lambda found: found.cwd.endswith("broken")),
    "title": (state, "from_title", lambda _, title: title == "poison"),
}


def fail(monkeypatch, owner, name, applies):
    real = getattr(owner, name)

    def failing(*arguments):
        if applies(*arguments):
            raise RecursionError
        return real(*arguments)

    monkeypatch.setattr(owner, name, failing)


@pytest.fixture
def agents(desk, tmux):
    broken, sound = desk.agent("broken", name="broken"), desk.agent("sound", name="sound")
    for agent, text in ((broken, "poison"), (sound, "hello")):
        agent.cue("prompt", text)
        agent.cue("ask", "make")
    wait_for(lambda: [a.verdict.state for a in survey(tmux, Settings()) if a.session] == [State.WAITING] * 2)
    tmux.run("select-pane", "-t", broken.pane, "-T", "poison")
    return broken, sound


def look(tracker):
    tracker.hurry(thoroughly=True)
    tracker.tick()
    return {agent.pane.id: agent for agent in tracker.agents()}


@pytest.mark.parametrize("step", STEPS | ONCE)
def test_a_listing_keeps_both_agents(agents, tmux, monkeypatch, step):
    fail(monkeypatch, *(STEPS | ONCE)[step])
    listed = {agent.pane.id: agent for agent in survey(tmux, Settings())}
    broken, sound = (listed[agent.pane] for agent in agents)
    assert "RecursionError" in broken.problem
    assert (sound.problem, sound.verdict.state, sound.branch) == ("", State.WAITING, "main")
    assert sound.session


@pytest.mark.parametrize("step", STEPS)
def test_a_tracker_keeps_the_agent_logs_once_and_recovers(agents, tmux, monkeypatch, step):
    broken, sound = agents
    tracker = Tracker(tmux, Settings())
    before = look(tracker)[broken.pane]
    with monkeypatch.context() as patch:
        fail(patch, *STEPS[step])
        for word in ("one", "two", "three"):
            broken.cue("say", word)
            tmux.wait_for_text(broken.pane, word)
            found = look(tracker)
        wait_for(lambda: look(tracker)[broken.pane].problem)
        assert (found[broken.pane].key, found[broken.pane].session) == (before.key, before.session)
        sound.cue("resume")
        wait_for(lambda: look(tracker)[sound.pane].verdict.state is State.WORKING)
        assert log.log_file().read_text().count("RecursionError while") == 1
    broken.cue("finish", "Done.")
    wait_for(lambda: not look(tracker)[broken.pane].problem)


def test_no_agent_is_joined_while_its_rival_cannot_be(desk, tmux, monkeypatch):
    first, _ = desk.agent(), desk.agent()
    fail(monkeypatch, joining.Joiner, "join", lambda _, all_found: any(f.pane.id == first.pane for f in all_found))
    assert [(agent.session, bool(agent.problem)) for agent in survey(tmux, Settings())] == [(None, True)] * 2
