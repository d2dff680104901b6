from ait.config import Settings
from ait.shadow.pane.record_keeper import RecordKeeper
from ait.shadow.review import worker
from ait.store import ReviewKind
from tests.support.waiting import wait_for


def test_the_followed_agents_summary_is_started_when_it_ends(agent, store, monkeypatch):
    started, looks = [], []
    monkeypatch.setattr(worker, "detach", started.append)
    agent.round("Make it faster.", "I added a cache.")
    keeper = RecordKeeper(lambda: looks.append(1) or agent.observed(), Settings(model="none"), store)
    keeper.start()
    wait_for(lambda: len(looks) > 1 or agent.round("Go on."))
    keeper.finish()
    assert [(job.kind, job.agent.key) for job in started] == [(ReviewKind.SUMMARY, agent.key)]
