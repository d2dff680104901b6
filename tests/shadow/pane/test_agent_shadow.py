"""What an agent shadow is started with. tests/lab shows what the real CLIs make of it."""

import subprocess

import pytest

from ait.models import accounts
from ait.shadow.pane import agent_shadow


@pytest.fixture(params=list(accounts.shadow_commands()))
def launch(request, machine, monkeypatch, tmp_path):
    subject = machine.start(request.param, "--yolo", TMUX_PANE="%1", SOME_API_KEY="the-followed-key")
    monkeypatch.setenv("TMUX_PANE", "%2")
    (scratch := tmp_path / "it's scratch").mkdir()
    return agent_shadow.command(request.param, "small", subject, "Private instructions.", scratch)


def test_it_has_the_followed_account_and_its_own_pane(launch):
    assert [launch.env[name] for name in ("SOME_API_KEY", "TMUX_PANE", "AIT_ROLE")] == [
        "the-followed-key",
        "%2",
        "shadow",
    ]
    assert "--model=small" in launch.argv
    assert not [word for word in launch.argv if "Private" in word or "followed-key" in word or "yolo" in word]


def test_its_ait_has_only_the_reading_commands(launch):
    def ait(*words):
        return subprocess.run(["ait", *words], env=launch.env, cwd=launch.cwd, capture_output=True, text=True)

    assert "Usage: ait capture" in ait("capture", "--help").stdout
    assert "can run only" in ait("hooks", "install").stderr
