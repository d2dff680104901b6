"""A link that hangs, is cut, or is refused."""

from pathlib import Path

import pytest

from ait.config import Host
from ait.errors import AitError
from ait.monitor.feed import Duty
from ait.monitor.remote import host as hosts
from ait.monitor.remote.failures import Pause
from ait.monitor.sources import Keystroke
from tests.support.waiting import wait_for


def words(board):
    return {row.agent.project: row.word for row in board.rows()}


def shows(board, **expected):
    wait_for(lambda: words(board) == expected, explain=board.views)


def test_a_hung_link_turns_stale_stalls_nobody_and_delivers_no_late_key(desk, devbox, watch):
    here, there = desk.agent("here"), devbox.desk.agent("there")
    board = watch(Host("devbox"), Host("mute", ("sh", "-c", "cat >/dev/null")))
    shows(board, here="idle", there="idle")
    source, agent = board.sources["devbox"], board.rows()[1].agent

    devbox.wire.flowing.clear()
    with pytest.raises(AitError, match="devbox: It stopped answering"):
        source.type_keys(agent, [Keystroke("y")])
    with pytest.raises(AitError, match="nothing was done"):
        source.kill(agent)
    here.cue("ask", "make")
    there.cue("ask", "make")
    shows(board, here="waiting", there="stale")
    wait_for(lambda: source._link.silence > 9)

    devbox.wire.flowing.set()
    shows(board, here="waiting", there="waiting")
    source.type_keys(agent, [Keystroke("n")])
    assert wait_for(lambda: there.received) == b"n"
    wait_for(lambda: board.given() == [("here", "waiting"), ("there", "waiting")])
    assert devbox.wire.connections == 1


def test_after_a_cut_no_alert_is_lost_or_repeated(devbox, watch):
    agents = {name: devbox.desk.agent(name) for name in ("waits", "done", "finishes", "again", "last")}
    for agent in agents.values():
        agent.cue("prompt", "Tidy up.")
    board = watch()
    shows(board, **dict.fromkeys(agents, "working"))
    agents["waits"].cue("ask", "make")
    agents["again"].cue("ask", "make")
    agents["done"].cue("finish", "Done.")
    wait_for(lambda: len(board.given()) == 3)
    before = board.given()

    devbox.wire.flowing.clear()
    devbox.wire.cut()
    shows(board, **dict.fromkeys(agents, "stale"))
    agents["finishes"].cue("finish", "Done.")
    agents["again"].cue("resume")
    agents["again"].cue("ask", "make")
    new = devbox.desk.agent("new")
    new.cue("ask", "make")
    devbox.tmux.wait_for_text(new.pane, "Do you want")
    devbox.wire.flowing.set()

    shows(board, waits="waiting", done="done", finishes="done", again="waiting", new="waiting", last="working")
    wait_for(lambda: len(board.given()) >= 6)
    agents["last"].cue("ask", "make")
    wait_for(lambda: ("last", "waiting") in board.given())
    after = [("again", "waiting"), ("finishes", "idle"), ("last", "waiting"), ("new", "waiting")]
    assert board.given() == sorted(before + after)


def test_a_refused_monitor_waits_until_a_login_has_worked(devbox, watch):
    key = (devbox.keys / "authorized").read_text()
    (devbox.keys / "authorized").write_text("")
    devbox.desk.agent()
    board = watch(Host("devbox"), Host("flaky", ("sh", "-c", 'echo >>"$HOME/tries"; echo No route to host >&2')))
    wait_for(lambda: "Permission denied" in board.views()["devbox"].trouble)
    tries = Path.home() / "tries"
    wait_for(lambda: tries.exists() and len(tries.read_text()) >= 3)
    assert (devbox.wire.connections, board.views()["flaky"].trouble) == (1, "No route to host")

    (devbox.keys / "authorized").write_text(key)
    Pause(Host("devbox")).end()
    shows(board, shop="idle")


def test_of_several_monitors_one_alerts_and_a_hidden_one_hangs_up(devbox, watch, monkeypatch):
    monkeypatch.setattr(hosts, "LINGER", 0)
    agent = devbox.desk.agent()
    leader, other = watch(), hosts.RemoteHost(Host("devbox"), Duty.MONITOR)
    other.start_the_rest()
    try:
        wait_for(lambda: other.view().rows)
        assert (leader.sources["devbox"].leads, other.leads) == (True, False)
        other.set_seen(False)
        wait_for(lambda: len(devbox.remote_ends()) == 1)
        agent.cue("ask", "make")
        other.set_seen(True)
        wait_for(lambda: [row.word for row in other.view().rows] == ["waiting"])
    finally:
        other.stop()
