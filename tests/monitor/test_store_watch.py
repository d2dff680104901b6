import time

from msgspec.structs import replace

from ait.capture.tracking import tracker
from ait.config import Settings
from ait.monitor.board import Board
from ait.store import Review
from tests.support.waiting import NEVER, wait_for, wait_until_watched


def test_a_shadows_advice_arrives_between_sweeps(desk, tmux, store, monkeypatch):
    monkeypatch.setattr(tracker, "SWEEP", NEVER)
    # Its own reading of transcripts would make it look at the store too.
    monkeypatch.setattr(Board, "_record", lambda board: None)
    desk.agent()
    board = Board(tmux, Settings())
    board.start()
    try:
        (agent,) = wait_for(lambda: board.agents)
        review = store.reviews.begin(agent, Review(started=time.time()))
        board.select(replace(agent, shadow="%9"), preview=False)
        board.start_the_rest()
        wait_until_watched(store.path.parent)
        for text in ("One.", "One. Two.", "One. Two. Three."):
            store.reviews.progress(review, text)
            wait_for(lambda text=text: [review.text for review in board.store_view.advice[1].reviews] == [text])
    finally:
        board.stop()
