import json

import pytest

from ait.errors import AitError
from ait.models.deny_rules import of_clis


def claude(*rules, kind="deny"):
    return json.dumps({"permissions": {kind: rules}})


@pytest.mark.parametrize(
    ("cli", "file", "text"),
    [
        ("claude", ".claude/settings.json", claude("Bash(rm *)", "Read(./data/**)")),
        ("claude", ".claude/settings.json", claude("Read(*.csv)")),
        ("claude", ".claude/settings.json", claude("Read(~/shop/data)")),
        ("claude", ".claude/settings.json", claude("Read(//**/pay/*)")),
        ("claude", "shop/.claude/settings.local.json", claude("Read(/data/pay/**)", kind="ask")),
        ("claude", "shop/.claude/settings.json", '{"sandbox": {"filesystem": {"denyRead": ["~/", "./data"]}}}'),
        ("codex", ".codex/config.toml", '[permissions.p.filesystem]\n"~" = "deny"\n"~/shop/data" = "deny"'),
        ("codex", "shop/.codex/config.toml", '[permissions.p.filesystem.":workspace_roots"]\n"**/*.csv" = "none"'),
        ("gemini", "shop/.geminiignore", "\ufeff# Ours\r\npay/\r\n"),
        ("gemini", ".gemini/policies/a.toml", "[[rule]]\ntoolName='*'\ndecision='deny'\nargsPattern='\"data/'"),
        ("opencode", "shop/opencode.jsonc", '{"permission": {"read": {"*": "deny", "*.py": "allow"}}} // Ours'),
        ("opencode", "shop/opencode.json", '{"permission": {"*": "deny", "read": {"*.py": "allow"}}}'),
        ("opencode", "shop/opencode.json", '{"permissions":[{"action":"read","resource":"data/*","effect":"deny"}]}'),
        ("opencode", ".config/opencode/opencode.json", '{"permission": {"read": {"*": "ask", "~/*/pay/*": "ask"}}}'),
    ],
)
def test_the_rules_of_either_cli_hold(machine, monkeypatch, cli, file, text):
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    machine.write(file, text)
    for shadow, followed in ((cli, "aider"), ("codex" if cli == "claude" else "claude", cli)):
        denies = of_clis(shadow, machine.transcript_of(followed), machine.project)
        assert (denies(machine.project / "data/pay/May.CSV"), denies(machine.project / "cart.py")) == (True, False)


def test_so_do_those_on_the_followed_command_line(machine):
    agent = machine.start("claude", "--disallowedTools", "Edit", "Read(a b.txt)", "--model", "opus", "Read(c.txt)")
    denies = of_clis("codex", agent, machine.project)
    assert (denies(machine.project / "a b.txt"), denies(machine.project / "c.txt")) == (True, False)


def test_rules_that_cannot_be_read_are_an_error(machine):
    machine.write("shop/.claude/settings.json", '{"permissions": ')
    with pytest.raises(AitError, match=r"settings\.json"):
        of_clis("claude", machine.transcript_of("aider"), machine.project)
