"""What a user finds who was away, with no monitor open meanwhile."""

import json
import os

import pytest

from ait.capture.transcript.reading import TranscriptReader
from ait.concerns import Status
from ait.config import Settings
from ait.monitor.one_look import look
from tests.support.standin import FAILING
from tests.support.terminal import AIT
from tests.support.waiting import wait_for

KEYS = ("host", "tests", "asks", "unread", "concerns", "overlaps")


def fail(agent, closing="Done. All tests pass."):
    agent.cue("prompt", "fix the discount")
    agent.cue("edit", "cart.py", "subtotal - percent", "subtotal - percent / 100")
    agent.cue("run", "python3 -m unittest", FAILING, 1)
    agent.cue("finish", closing)


def facts(desk):
    return [tuple(row[key] for key in KEYS) for row in desk.ls()]


def recap(desk, *words):
    return json.loads(desk.ait("recap", "--json", *words).stdout)


@pytest.fixture
def failed(desk, tmux):
    agent = desk.agent()
    fail(agent)
    tmux.wait_for_text(agent.pane, "All tests pass")
    wait_for(lambda: desk.ait("status").stdout == "1 done\n")
    return agent


def test_ls_status_and_a_fresh_monitor_agree(desk, tmux, failed):
    other = desk.agent()
    other.cue("prompt", "round it")
    other.cue("edit", "cart.py", "sum(prices)", "round(sum(prices))")
    other.cue("finish", "It is rounded. Should I round the tax too?")
    question = "Should I round the tax too?"
    expected = [(None, "failed", None, True, 1, ["cart.py"]), (None, "untested", question, True, 0, ["cart.py"])]
    wait_for(lambda: facts(desk) == expected)
    monitor = desk.monitor(until="2 done")
    for text in ("✗ 1 failed", "untested", "shares cart.py", "Should I round"):
        tmux.wait_for_text(monitor, text)
    tmux.press(monitor, "r")
    tmux.wait_for_text(monitor, "cart.py was also changed by")
    tmux.press(monitor, "q")
    tmux.wait_for_text(monitor, "1 done · 1 idle")
    tmux.press(monitor, "R")
    tmux.wait_for_text(monitor, "2 agents since")
    assert desk.ait("status").stdout == "2 idle\n"


@pytest.mark.parametrize("how", ["in view", "jump", "recap on a terminal"])
def test_what_is_read_stays_read(desk, tmux, failed, how):
    assert "All tests pass" in desk.ait("recap").stdout
    assert desk.ls()[0]["unread"]
    if how == "in view":
        desk.attach(failed.pane)
        desk.ait("status")
    elif how == "jump":
        monitor = desk.monitor(until="1 done")
        tmux.press(monitor, "Enter")
        wait_for(lambda: tmux.show(failed.pane, "#{session_attached}") == "1")
    else:
        desk.terminal([*AIT, "--socket", tmux.socket, "recap"]).process.wait()
    for client in tmux.run("list-clients", "-F", "#{client_name}").split():
        tmux.run("detach-client", "-t", client)
    wait_for(lambda: not desk.ls()[0]["unread"])


def test_an_agent_that_finished_and_ended_unwatched_is_in_the_recap(desk, tmux):
    agent = desk.agent()
    agent.cue("prompt", "look around")
    wait_for(lambda: desk.ls()[0]["tests"] == "no-code")
    fail(agent)
    agent.cue("exit")
    wait_for(lambda: desk.ls() == [])
    (ended,) = recap(desk)
    assert (ended["state"], ended["unread"], ended["tests"], len(ended["concerns"])) == ("ended", True, "failed", 1)
    assert (ended["turns"][-1]["closing"], ended["merge"]["uncommitted"]) == ("Done. All tests pass.", 1)
    assert recap(desk, "--pane", agent.pane) == ended
    assert recap(desk, "--since", "0s") == []


def test_a_forwarded_concern_still_counts_and_a_rejected_one_is_left_out(desk, tmux, failed, store):
    (concern,) = store.advice(store.records.all()[0].key).concerns
    store.set_status([concern.id], Status.FORWARDED)
    desk.monitor("minimonitor", size=(40, 20), until="1 forwarded")
    assert (desk.ls()[0]["concerns"], recap(desk)[0]["concerns"][0]["status"]) == (1, "forwarded")
    store.set_status([concern.id], Status.REJECTED)
    found = recap(desk, "--pane", failed.pane)
    assert (desk.ls()[0]["concerns"], found["concerns"], found["turns"][0]["concerns"]) == (0, [], [])


def test_a_notification_carries_the_facts_and_not_the_false_claim(desk, tmux, home, monkeypatch):
    (home / "notify-send").write_text(f'#!/bin/sh\necho "$@" >{home}/part; mv {home}/part {home}/given\n')
    (home / "notify-send").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}{os.pathsep}{os.environ['PATH']}")
    agent = desk.agent()
    monitor = desk.monitor(until="1 idle", env={"AIT_NOTIFY": "desktop"})
    agent.cue("prompt", "look around")
    tmux.wait_for_text(monitor, "1 working")
    fail(agent)
    wait_for((home / "given").exists)
    assert "claude has finished: shop ✗ 1 failed · ✗ 1 concern\nhigh: Says" in (home / "given").read_text()


def test_with_a_current_record_no_transcript_is_read(tmux, failed, monkeypatch):
    look(tmux, Settings())
    monkeypatch.setattr(TranscriptReader, "__init__", lambda *_, **__: pytest.fail("A transcript was opened."))
    assert [row.tests for row in look(tmux, Settings()).rows] == ["✗ 1 failed"]


def test_a_store_that_cannot_be_used_leaves_ls_working(desk, tmux, store):
    store.path.mkdir()
    fail(desk.agent())
    wait_for(lambda: [(row["state"], row["detail"]) for row in desk.ls()] == [("idle", "Done. All tests pass.")])
    assert facts(desk) == [(None,) * len(KEYS)]
    assert (str(store.path) in desk.ait("ls").stderr, desk.ait("status").stdout) == (True, "1 idle\n")
    assert desk.ait("recap").returncode == 2


def test_the_diff_view_only_names_what_others_changed(desk, tmux, failed):
    (desk.project() / "notes.txt").write_text("my own words\n")
    monitor = desk.monitor(until="1 done")
    tmux.press(monitor, "d")
    tmux.wait_for_text(monitor, "▸ cart.py")
    assert ("notes.txt" in tmux.screen(monitor), "my own words" in tmux.screen(monitor)) == (True, False)
