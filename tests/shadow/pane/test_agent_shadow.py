"""What an agent shadow is started with. tests/lab shows what the real CLIs make of it."""

import pytest

from ait.config import Settings
from ait.errors import AitError
from ait.models import accounts
from ait.shadow.pane import agent_shadow
from ait.shadow.pane.handoff import Handoff


def command(cli, subject, scratch):
    scratch.mkdir()
    return agent_shadow.command(Handoff(subject, Settings(model=f"cli/{cli}:small"), cli, None, True), scratch)


@pytest.mark.parametrize("cli", accounts.shadow_commands())
def test_it_has_the_followed_account_and_its_own_pane(machine, monkeypatch, tmp_path, cli):
    subject = machine.start(cli, "--yolo", TMUX_PANE="%1", SOME_API_KEY="the-followed-key")
    monkeypatch.setenv("TMUX_PANE", "%2")
    launch = command(cli, subject, tmp_path / "it's scratch")
    assert [launch.env[name] for name in ("SOME_API_KEY", "TMUX_PANE", "AIT_ROLE")] == [
        "the-followed-key",
        "%2",
        "shadow",
    ]
    assert "--model=small" in launch.argv
    assert not [word for word in launch.argv if "You are" in word or "followed-key" in word or "yolo" in word]


@pytest.mark.parametrize(
    ("cli", "version", "words"),
    [
        ("codex", "codex-cli 0.99.0", "Codex 0.99.0 is too old: ait needs 0.160"),
        ("opencode", "2.0.1", "opencode 2 cannot be an agent shadow"),
        ("aider", "0.86.0", "read only through ait"),
    ],
)
def test_a_cli_that_cannot_be_held_to_aits_tools_is_refused(machine, tmp_path, cli, version, words):
    machine.install(cli).write_text(f"#!/bin/sh\necho {version}\n")
    with pytest.raises(AitError, match=words):
        command(cli, machine.transcript_of("claude"), tmp_path / "scratch")


def test_the_agents_own_cli_is_not_started_on_another_account_unasked(machine, tmp_path):
    machine.write("shop/.claude/settings.local.json", '{"env": {"ANTHROPIC_AUTH_TOKEN": "work"}}')
    with pytest.raises(AitError, match="ANTHROPIC_AUTH_TOKEN"):
        agent_shadow.command(Handoff(machine.start("claude"), Settings(), "claude", None, True), tmp_path)


def test_the_chooser_learns_why_a_cli_would_not_start(machine):
    for cli, version in (("codex", "0.99.0"), ("opencode", "2.0.1"), ("claude", "9.0.0")):
        machine.install(cli).write_text(f"#!/bin/sh\necho {version}\n")
    found = agent_shadow.obstacles(Settings(), machine.transcript_of("claude"))
    assert (found["claude"], "too old" in found["codex"], "opencode 2" in found["opencode"]) == ("", True, True)
