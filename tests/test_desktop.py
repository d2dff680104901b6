"""The clipboard tools and the notifier, against programs that record what they are given."""

import os

import pytest

from ait import clipboard
from ait.monitor.alerts.at_desk import show_on_desktop
from ait.monitor.alerts.events import Event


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


def test_a_desktop_notification_carries_text_not_markup(program):
    given = program("notify-send")
    words = {"title": "codex is waiting: billing", "summary": "--run <b>it</b>?"}
    assert show_on_desktop(Event(event=None, pane="%2", agent="codex", project="billing", **words))
    assert given.read_text() == "--app-name=ait|--|codex is waiting: billing|--run &lt;b&gt;it&lt;/b&gt;?|"
