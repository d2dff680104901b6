import json
import os

from ait.capture import processes
from ait.capture.agent import Sighting, State
from ait.capture.panes.listing import Pane
from ait.capture.tracking.tracked_pane import TrackedPane


def test_a_pane_that_switches_jobs_has_the_state_of_the_one_that_it_shows(home, monkeypatch):
    monkeypatch.setattr("ait.agents.claude.status_files.config_path", lambda agent, inside: home / inside)
    (home / "sessions").mkdir()
    for pid, name, status in ((os.getpid(), "Tidy", "busy"), (os.getppid(), "Deploy", "waiting")):
        job = {"sessionId": name, "jobId": name, "name": name, "status": status}
        (home / f"sessions/{pid}.json").write_text(json.dumps(job))
    viewer = processes.Process(2**22 + 1, 0, ("claude", "agents"))
    tracked = TrackedPane(Sighting(Pane("%1", 1, title="✳ Tidy"), "claude", viewer, str(home)))
    tracked.read_status()
    assert tracked.status.state is State.WORKING
    tracked.take_title("✳ Deploy")
    tracked.read_status()
    assert tracked.status.state is State.WAITING
