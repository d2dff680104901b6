"""Alerts that leave the machine, `ait watch` and `ait wait`, with stand-in agents and a service on loopback."""

import json
import signal
import subprocess
import sys

import pytest

from ait.store import Store
from tests.e2e.test_main_job import REVIEW
from tests.support.inbox import Inbox
from tests.support.waiting import wait_for

FOCUS_OUT = "\x1b[O"


@pytest.fixture
def inbox(monkeypatch):
    with Inbox() as inbox:
        monkeypatch.setenv("AIT_NOTIFY_URLS", inbox.url)
        yield inbox


@pytest.fixture
def start(tmux):
    """Runs ait in the background, after some Python of the test's own."""
    started = []

    def run(*words, first=""):
        argv = [sys.executable, "-c", f"{first}\nfrom ait.__main__ import main; main()", "--socket", tmux.socket]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([*argv, *words], text=True, start_new_session=True, **pipes))
        return started[-1]

    yield run
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def watch(start):
    def run(*words, **options):
        process = start("watch", *words, **options)
        assert any(line.startswith("Watching") for line in process.stderr)
        return process

    return run


def next_event(process):
    return json.loads(process.stdout.readline())


def test_events_and_one_alert_each_however_many_watch(desk, inbox, watch):
    agent = desk.agent()
    first, second = watch("--json"), watch()
    desk.monitor(until="1 idle", attach=False)
    agent.cue("prompt", "migrate")
    agent.cue("ask", "python3 migrate.py")
    waiting = next_event(first)
    assert list(waiting.values())[:6] == ["waiting", None, agent.pane, "claude", "shop", "Run: python3 migrate.py"]
    assert f"{agent.pane}  claude is waiting: shop  " in second.stdout.readline()
    agent.cue("resume")
    agent.claim_falsely()
    finished, concern = next_event(first), next_event(first)
    assert (finished["event"], finished["tests"], concern["event"]) == ("finished", "untested", "concern")
    wait_for(lambda: len(inbox.messages) == 2)
    agent.cue("exit")
    assert next_event(first)["event"] == "ended"
    assert inbox.titles == ["claude is waiting: shop", "claude has finished: shop"]
    assert inbox.messages[1]["message"].count(" · ✗ 1 concern\nhigh: ") == 1


def test_an_alert_is_masked_with_the_projects_secrets_even_where_the_pane_wraps_one(desk, inbox, watch):
    secret = "plum-" + "q7w3" * 12
    (desk.project() / ".env").write_text(f"DEPLOY_TOKEN={secret}\n")
    agent = desk.agent(size=(50, 24))
    process = watch("--json")
    agent.cue("prompt", "deploy")
    agent.cue("ask", f"./deploy {secret}")
    told = process.stdout.readline() + str(wait_for(lambda: inbox.messages))
    assert "./deploy [masked" in told
    assert "q7w3" not in told
    assert "plum" not in told


def test_an_agent_on_a_screen_that_has_lost_focus_alerts_and_stays_unread(desk, tmux, inbox, watch):
    agent = desk.agent()
    desk.attach(agent.pane).write(FOCUS_OUT)
    wait_for(lambda: "focused" not in tmux.run("list-clients", "-F", "#{client_flags}"))
    watch()
    agent.cue("prompt", "look around")
    agent.cue("finish", "All is well.")
    wait_for(lambda: inbox.titles == ["claude has finished: shop"])
    assert desk.ls()[0]["unread"]


def test_a_dialog_that_came_just_after_the_user_left_alerts_once_that_is_plain(desk, inbox, watch, home):
    agent = desk.agent()
    desk.attach(agent.pane)
    later = f"""
import os
from ait.capture.panes import listing
class Span:
    def __gt__(self, idle): return not os.path.exists({str(home / "later")!r})
listing.AWAY_SECONDS = Span()
"""
    process = watch("--json", first=later)
    agent.cue("prompt", "migrate")
    agent.cue("ask", "python3 migrate.py")
    assert next_event(process)["event"] == "waiting"
    assert inbox.messages == []
    (home / "later").touch()
    wait_for(lambda: inbox.titles == ["claude is waiting: shop"])


def test_a_notifier_that_hangs_or_fails_holds_nothing_up(desk, inbox, watch, monkeypatch, home):
    monkeypatch.setenv("AIT_NOTIFY_COMMAND", "sh -c 'cat >>given; exit 7'")
    inbox.answering.clear()
    agents = [desk.agent(), desk.agent("other")]
    process = watch("--json")
    for agent in agents:
        agent.cue("ask", "make")
        assert next_event(process)["pane"] == agent.pane
    wait_for(lambda: (home / "given").exists() and len((home / "given").read_text().splitlines()) == 2)
    assert process.stderr.readline() == "ait: notify_command failed with exit code 7.\n"
    process.terminate()
    assert (process.wait(), process.stderr.read()) == (0, "")


def test_a_monitor_shows_that_a_notifier_failed(desk, tmux):
    agent = desk.agent()
    monitor = desk.monitor(until="1 idle", env={"AIT_NOTIFY_COMMAND": "false"})
    agent.cue("ask", "make")
    tmux.wait_for_text(monitor, "notify_command failed")


def test_watch_outlives_tmux(desk, tmux, watch):
    desk.agent()
    process = watch("--json")
    tmux.run("kill-server")
    assert next_event(process)["event"] == "ended"
    desk.agent().cue("ask", "make")
    assert next_event(process)["event"] == "waiting"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGHUP, "closed pipe"])
def test_watch_ends_cleanly(watch, how):
    process = watch()
    process.stdout.close() if how == "closed pipe" else process.send_signal(how)
    assert (process.wait(), process.stderr.read()) == (0, "")


# It says when it has first seen an agent, and only a change that it sees can end the wait.
PATIENT = """
import sys
from ait.monitor import awaiting
awaiting.QUIET_SECONDS = awaiting.RESTLESS_SECONDS = 1e6
take, said = awaiting.Awaiting.take, []
def announced(self, views):
    found = take(self, views)
    if views[""].rows and not said:
        said.append(print("looking", file=sys.stderr))
    return found
awaiting.Awaiting.take = announced
"""


@pytest.fixture
def waiting(start):
    def run(*words):
        process = start("wait", "--json", *words, first=PATIENT)
        assert process.stderr.readline() == "looking\n"
        return process

    return run


def test_wait_returns_with_the_facts_of_the_turn_that_was_yet_to_begin(desk, waiting):
    agent, other = desk.agent(), desk.agent("other")
    process = waiting("--pane", agent.pane, "--until", "idle,waiting")
    other.cue("ask", "make")
    agent.claim_falsely()
    event = next_event(process)
    assert (process.wait(), event["pane"], event["state"], event["tests"]) == (0, agent.pane, "idle", "untested")


def test_wait_for_any_agent_leaves_the_alerts_to_a_later_monitor(desk, inbox, waiting, watch):
    _, second = desk.agent(), desk.agent("other")
    waiting("--until", "error")
    process = waiting("--until", "Waiting")
    watch()
    second.cue("ask", "make")
    assert (next_event(process)["pane"], process.wait()) == (second.pane, 0)
    wait_for(lambda: inbox.titles == ["claude is waiting: other"])


def test_wait_tells_an_end_from_a_time_out_and_does_not_hang_on_a_turn_that_is_over(desk, waiting):
    agent = desk.agent()
    agent.claim_falsely()
    assert desk.ait("wait", "--pane", agent.pane, "--until", "idle").returncode == 0
    assert desk.ait("wait", "--until", "waiting", "--timeout", "0.1").returncode == 124
    process = waiting("--pane", agent.pane, "--until", "waiting")
    agent.cue("exit")
    assert (next_event(process)["event"], process.wait()) == ("ended", 3)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--until", "done"], "There is no state 'done'"),
        (["--until", "idle", "--pane", "3"], "takes a pane's id"),
        (["--until", "idle", "--pane", "box:%3"], "'box' is not watched"),
        (["--until", "idle", "--timeout", "nan"], "number of seconds"),
        (["--until", "idle"], "No tmux server is running"),
    ],
)
def test_wait_names_what_is_wrong(desk, words, complaint):
    done = desk.ait("wait", *words)
    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr


WAITS_FOR_THE_VERDICT = """
from ait.monitor.alerts import changes
changes.FACTS_SECONDS = 1e6
changes.ChangeFinder.__init__.__defaults__ = (1e6,)
"""


def test_watch_reviews_finished_work_and_its_one_alert_carries_the_verdict(
    desk, inbox, watch, model_server, monkeypatch
):
    model_server.reply(REVIEW)
    for name, value in (model_server.env() | {"AIT_AUTO_REVIEW": "true"}).items():
        monkeypatch.setenv(name, value)
    agent = desk.agent()
    process = watch("--json", first=WAITS_FOR_THE_VERDICT)
    wait_for(lambda: any(record.reach.stamp is not None for record in Store().records.all()))
    agent.claim_falsely()
    finished = next_event(process)
    assert (finished["event"], finished["review"], finished["concerns"]) == ("finished", "concerns", 2)
    assert "review: concerns" in wait_for(lambda: inbox.messages)[0]["message"]
