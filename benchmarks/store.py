"""How the store performs when it is full. It runs in a temporary folder.

python -m benchmarks.store
"""

import os
import tempfile
import time
from pathlib import Path

from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.concerns import Concern, Priority
from ait.record.advancing import advance
from ait.store import Review, ReviewOutcome, Store, tables
from tests.support.scribe import Scribe


def report(what, seconds):
    print(f"{what:<58}{seconds * 1000:>9.2f} ms")


def full_store(folder):
    store, text = Store(), "A paragraph of advice. " * 60
    agents = [Agent(f"run {number}", "claude", "/shop") for number in range(200)]
    for number in range(tables.KEPT_ROWS["reviews"]):
        agent, concern = agents[number % 200], Concern(Priority.LOW, f"file{number}.py", f"Fix part_{number}.")
        review = store.reviews.begin(agent, Review(started=time.time()))
        store.reviews.finish(agent, replace(review, outcome=ReviewOutcome.CONCERNS, text=text, concerns=(concern,)))
    scribe = Scribe(folder)
    scribe.false_claim()
    for what, call in {
        "changed()": store.changed,
        "badges() for 200 agents": lambda: store.badges(agent.key for agent in agents),
        "advice() with 20 reviews": lambda: store.advice(agents[0].key),
        "advance() with nothing new": lambda: advance(store, scribe.observed()),
        "advance() by one turn": lambda: (scribe.round("Go on."), advance(store, scribe.observed())),
    }.items():
        call()
        began = time.process_time()
        for _ in range(200):
            call()
        report(f"Full store, {what} (CPU)", (time.process_time() - began) / 200)
    store.close()
    print(f"Full store, with reviews of {len(text)} characters: {store.path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        full_store(Path(folder))
