"""A new agent is joined to its transcript by itself only where no other agent's join could hang on it."""

import pytest

from ait.capture.sessions import joining
from ait.capture.tracking import tracker
from ait.config import Settings
from tests.support.waiting import NEVER, wait_for


@pytest.mark.parametrize("rival_names_its_session", [True, False])
def test_a_rival_is_joined_again_unless_it_names_its_own_session(desk, tmux, monkeypatch, rival_names_its_session):
    def has_reported(count):
        return [row["session_id"] is not None for row in desk.ls()].count(True) == count

    monkeypatch.setattr(tracker, "REVIEW", NEVER)
    rival = desk.agent(status_file=rival_names_its_session)
    wait_for(lambda: has_reported(int(rival_names_its_session)))
    watching = tracker.Tracker(tmux, Settings())
    watching.tick()
    newcomer = desk.agent()
    wait_for(lambda: has_reported(1 + rival_names_its_session))
    joined, join = set(), joining.Joiner.join

    def noting(joiner, sightings):
        joined.update(each.pane.id for each in sightings)
        return join(joiner, sightings)

    monkeypatch.setattr(joining.Joiner, "join", noting)
    watching.hurry()
    watching.tick()
    assert watching.tracked_panes[newcomer.pane].session.how == "status file"
    assert joined == ({newcomer.pane} if rival_names_its_session else {newcomer.pane, rival.pane})
