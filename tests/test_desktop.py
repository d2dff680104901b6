"""The clipboard tools and the notifier, against programs that record what they are given."""

import os

import pytest
from msgspec.structs import replace

from ait import clipboard
from ait.capture.agent import State, Verdict
from ait.monitor.alerts import Alerts, announce
from ait.monitor.rows import Row
from tests.tui.scenes import CAST


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def install(name):
        (tmp_path / name).write_text(f'#!/bin/sh\n{{ printf "%s|" "$@"; cat; }} >{tmp_path}/given\n')
        (tmp_path / name).chmod(0o755)
        return tmp_path / "given"

    return install


def test_a_desktops_own_tool_gets_a_large_text_without_control_characters(tmux, program, monkeypatch):
    given = program("wl-copy")
    pane = tmux.start("cat")
    monkeypatch.setenv("WAYLAND_DISPLAY", "test")
    monkeypatch.setenv("TMUX", tmux.show(pane, "#{socket_path},#{pid},0"))
    text = "é;\n" * 100_000
    assert clipboard.send(tmux, f"\x1b[201~{text}") == ["tmux buffer", "wl-copy"]
    assert tmux.run("show-buffer") == text
    assert given.read_text() == f"|{text}"


def test_a_desktop_notification_carries_text_not_markup(tmux, program):
    given = program("notify-send")
    announce(tmux, [Row(replace(CAST[1], verdict=Verdict(State.WAITING, "--run <b>it</b>?")))], "desktop")
    assert given.read_text() == "--app-name=ait|--|codex is waiting: billing|--run &lt;b&gt;it&lt;/b&gt;?|"


def test_an_alert_comes_once_and_only_for_a_wait_that_lasts(monkeypatch):
    alerts = Alerts()

    def due(now, state, since):
        monkeypatch.setattr("time.time", lambda: now)
        return bool(alerts.due([replace(CAST[1], verdict=Verdict(state), since=since)], Row))

    steps = [(10, "waiting", 0), (11, "working", 11), (12, "waiting", 12), (12.2, "working", 12.2)]
    steps += [(14, "working", 12.2), (15, "waiting", 15), (16, "waiting", 15), (17, "waiting", 15)]
    assert [now for now, state, since in steps if due(now, State(state), since)] == [16]
