import time

from msgspec.structs import replace

from ait.capture.tracking import tracker
from ait.config import Settings
from ait.monitor.local_server import LocalServer
from ait.store import Review
from tests.support.waiting import NEVER, wait_for, wait_until_watched


def test_a_shadows_advice_arrives_between_sweeps(desk, tmux, store, monkeypatch):
    monkeypatch.setattr(tracker, "SWEEP", NEVER)
    # Its own reading of transcripts would make it look at the store too.
    monkeypatch.setattr(LocalServer, "_record", lambda server: None)
    desk.agent()
    server = LocalServer(tmux, Settings())
    server.start()
    try:
        (agent,) = wait_for(lambda: server.agents)
        review = store.reviews.begin(agent, Review(started=time.time()))
        server.select(replace(agent, shadow="%9"), preview=False)
        server.start_the_rest()
        wait_until_watched(store.path.parent)
        for text in ("One.", "One. Two.", "One. Two. Three."):
            store.reviews.progress(review, text)
            wait_for(lambda text=text: [review.text for review in server.store_view.advice[1].reviews] == [text])
    finally:
        server.stop()
