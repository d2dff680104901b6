"""What a host sends may come from another version of ait, or be nonsense. These hosts are scripts that print it."""

import json
import shlex
import sys
import time

import msgspec
import pytest
from msgspec.structs import replace

from ait.capture.agent import State, Verdict
from ait.capture.processes import Process
from ait.config import Host, Settings
from ait.errors import AitError
from ait.monitor.feed import Feed, View
from ait.monitor.local_server import LocalServer
from ait.monitor.places import chosen_hosts
from ait.monitor.remote import commands, values, wire
from ait.monitor.remote.changes import ChangeReader, ChangeWriter
from ait.monitor.remote.host import RemoteHost
from ait.monitor.remote.link import Link
from ait.monitor.rows import Row
from ait.monitor.sources import Source
from ait.tmux.server import Tmux
from tests.support.terminal import run_ait
from tests.support.waiting import wait_for
from tests.tui.scenes import CAST, RECORDED, SCREEN

ROW = Row(CAST[0], RECORDED["key1"])
HELLO = wire.from_host("hello", {"protocol": wire.PROTOCOL, "version": "9", "later": 1})
ITSELF = Host("itself", ("env", f"PATH={sys.prefix}/bin:/usr/bin:/bin"))


def printing(folder, *messages):
    (folder / "says").write_bytes(b"".join(m if isinstance(m, bytes) else wire.encode(m) for m in messages))
    return Host("box", ("sh", "-c", f"cat {shlex.quote(str(folder / 'says'))}; cat >/dev/null"))


def showing(view):
    return wire.from_host("changes", ChangeWriter().changes(view))


def test_a_hosts_text_stays_text_and_its_agents_stay_its_own(tmp_path, watch):
    escapes = "\x1b]52;c;aGk=\a\x1b[2J\x9b1m\r"
    agent = replace(CAST[0], project=f"a{escapes}\nb", source="", since=float("inf"))
    rows = (Row(agent, host="other"), Row(replace(CAST[1], pane=replace(CAST[1].pane, id="%1; date"))))
    view = View(rows, ("%1", f"\x1b[31mred{escapes}"), trouble=f"odd{escapes}")
    board = watch(printing(tmp_path, HELLO, wire.Message("call", "kill"), b"ait>{\n", showing(view)))
    (row,) = wait_for(board.rows)
    assert (row.host, row.agent.source, row.agent.key, row.agent.project) == ("box", "box", "box key1", "a b")
    shown = board.views()["box"]
    assert (shown.preview[1], shown.trouble) == ("\x1b[31mred", "odd")
    assert "Some agents cannot be shown" in shown.warning


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        (lambda: b"x" * (wire.MAX_BYTES + 2), "a line of more than 16 MB"),
        (lambda: showing(View((), warning="x" * wire.MAX_BYTES)), "more than 16 MB"),
        (lambda: wire.from_host("changes", {"preview": "not packed"}), "cannot be read"),
        (lambda: wire.from_host("changes", [1]), "cannot be read"),
        (lambda: wire.from_host("hello", {"protocol": wire.PROTOCOL + 1}), "too new"),
    ],
)
def test_what_is_too_large_or_unreadable_ends_the_link_with_the_reason(tmp_path, watch, message, complaint):
    board = watch(printing(tmp_path, HELLO, message()))
    wait_for(lambda: complaint in board.views()["box"].trouble, explain=board.views)


def test_unknown_fields_are_dropped_and_an_unreadable_record_is_not_passed_as_checked():
    raw = json.loads(wire.as_json(ROW))
    raw["later"] = raw["agent"]["later"] = {"a": [1]}
    assert values.received_row(raw, "box", 0).recorded == ROW.recorded
    raw["recorded"]["overview"]["files"] = 3
    assert "another version" in values.received_row(raw, "box", 0).problem


def test_a_call_or_an_argument_that_the_host_does_not_know_is_refused_and_the_link_lives_on(monkeypatch):
    def later(self, agent: int, only_if: str = "") -> None: ...

    monkeypatch.setitem(wire.calls(), "later", later)
    monkeypatch.setitem(wire.calls(), "kill", later)
    link = Link(ITSELF)
    link.open()
    try:
        link.tell("later", what=1)
        link.tell("refresh", what=1)
        for call in (lambda: link.call("later", 1), lambda: link.call("kill", 1, only_if="unchanged")):
            with pytest.raises(AitError, match="too old"):
                call()
        assert link.call("look", False).rows == []
    finally:
        link.close()


def test_both_kinds_of_source_have_all_that_a_board_asks_for():
    wanted = [name for name in (*dir(Feed), *Feed.__annotations__) if not name.startswith("_")]
    assert set(dir(Source)) & set(wire.calls())
    for source in (RemoteHost(ITSELF), LocalServer(Tmux("unused"), Settings())):
        assert [name for name in wanted if not hasattr(source, name)] == []


def test_only_changes_travel_and_no_command_line():
    writer, reader = ChangeWriter(), ChangeReader()
    rows = (replace(ROW, agent=replace(ROW.agent, process=Process(1, 0, ("--key=k",)))), Row(CAST[1]))
    assert "--key" not in str(reader.read(writer.changes(View(rows, ("%1", SCREEN * 5)))))
    assert writer.changes(View(rows, ("%1", SCREEN * 5))) == {}
    changes = writer.changes(View(rows[:1], ("%1", f"{SCREEN * 5}✻")))
    assert len(msgspec.json.encode(changes)) < 150
    assert reader.read(changes) == {"row:key2": None, "preview": ["%1", f"{SCREEN * 5}✻"]}


@pytest.mark.parametrize("name", ["-oProxyCommand=true", "a b", "a;b", "$(a)", "a\n"])
def test_a_name_is_never_an_option_or_a_shell_word(name):
    with pytest.raises(AitError, match="no name of a host"):
        chosen_hosts([name], Settings())


def test_a_named_host_keeps_its_command_and_gets_a_terminal_only_to_attach():
    box = Host("box", ("docker", "exec", "-i", "box"))
    assert chosen_hosts(["box", "me@dev"], Settings(hosts=("me@dev", box))) == [Host("me@dev"), box]
    assert commands.link_command(box) == ["docker", "exec", "-i", "box", "sh"]
    assert commands.attach_command(box, "%1")[:5] == ["docker", "exec", "-it", "box", "sh"]


def test_a_command_that_cannot_use_a_host_says_so():
    done = run_ait("--host", "box", "skills")
    assert (done.returncode, "works only on this machine" in done.stderr) == (2, True)


@pytest.mark.parametrize("ahead", [7200, -7200])
def test_a_hosts_times_are_put_on_our_clock_and_go_back_as_they_came(tmp_path, watch, ahead):
    now = time.time()
    there = replace(CAST[0], since=now + ahead - 600, verdict=Verdict(State.IDLE, since=now + ahead - 600))
    messages = [replace(message, clock=now + ahead) for message in (HELLO, showing(View((Row(there),))))]
    board = watch(printing(tmp_path, *messages))
    (row,) = wait_for(board.rows)
    assert now - 601 < row.agent.since < time.time() - 599
    assert values.to_send(row.agent.verdict, board.sources["box"]._link.ahead)["since"] == there.verdict.since
