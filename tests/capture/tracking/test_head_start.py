"""A process of its own does the forking, since the tests' process has threads."""

import subprocess
import sys

from tests.support.waiting import wait_for

PROGRAM = """
import os, sys, threading
from ait.capture.tracking.head_start import head_start
from ait.capture.tracking.tracker import Tracker
from ait.config import Settings
from ait.tmux.server import Tmux

if "threaded" in sys.argv:
    threading.Thread(target=threading.Event().wait, daemon=True).start()
tracker = head_start(Tracker(Tmux(sys.argv[1]), Settings()))()
agents = tracker.agents()
print(*(f"{agent.pane.id} {agent.verdict.state} {bool(agent.session)}" for agent in agents))
if agents:
    tracker.hurry(thoroughly=True)
    tracker.tick()
    assert [(a.key, a.session, a.since) for a in tracker.agents()] == [(a.key, a.session, a.since) for a in agents]
try:
    os.wait()
except ChildProcessError:
    print("no child")
"""


def started(*words):
    done = subprocess.run([sys.executable, "-c", PROGRAM, *words], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_the_tracker_comes_back_knowing_the_agents_and_goes_on_from_there(desk, tmux):
    agent = desk.agent()
    agent.cue("ask", "make")
    wait_for(lambda: [(row["state"], row["detail"].endswith("make")) for row in desk.ls()] == [("waiting", True)])
    wait_for(lambda: any('"waiting"' in file.read_text() for file in desk.folder.glob("**/sessions/*.json")))
    assert started(tmux.socket) == [f"{agent.pane} waiting True", "no child"]


def test_a_tick_that_fails_is_left_to_be_made_again(tmux):
    assert started(tmux.socket) == ["", "no child"]


def test_a_process_with_threads_is_not_forked(desk, tmux):
    desk.agent()
    assert started(tmux.socket, "threaded") == ["", "no child"]
