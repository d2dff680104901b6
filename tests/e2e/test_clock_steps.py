"""Two of ait's processes that started on either side of a step of the clock still agree on who is who."""

import subprocess
import sys
import time

from ait.capture.agent import Agent
from ait.store import Review, ReviewOutcome, Store
from tests.support.altered import altered_ait
from tests.support.waiting import wait_for

EARLIER = "from tests.support.clock import step_clock; step_clock(setattr, -3600)"


def test_a_shadow_follows_an_agent_that_was_found_before_the_step(desk, tmux):
    agent = desk.agent()
    words = ["--socket", tmux.socket, "shadow", "--pane", agent.pane, "--model", "none"]
    shadow = subprocess.check_output([*altered_ait(EARLIER), *words], text=True).strip()
    agent.claim_falsely()
    tmux.wait_for_text(shadow, "1 open concern")
    tmux.start("cat")
    agent.cue("exit")
    wait_for(lambda: shadow not in tmux.panes())


def test_a_review_is_still_running_after_the_step():
    store = Store()
    review = store.reviews.begin(Agent("key", "claude", "/"), Review(started=time.time()))
    code = f"{EARLIER}\nfrom ait.store import Store\nprint(Store().reviews.get({review.id}).outcome)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ReviewOutcome.RUNNING
