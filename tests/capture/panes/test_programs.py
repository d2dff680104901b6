import shlex

import pytest

from ait.capture import plugins
from ait.capture.panes import programs
from ait.capture.processes import Process

NPM = "/usr/lib/node_modules"


def agent_of(command, exe=""):
    process = Process(2**22 + 1, 0, tuple(shlex.split(command)), exe)
    program = programs.program(process)
    return program and programs.agent_of(process, program, plugins.profiles())


@pytest.mark.parametrize(
    ("agent", "command", "exe"),
    [
        ("claude", "claude --permission-mode manual", ""),
        ("claude", "claude 'update the docs'", ""),
        ("claude", "2.1.34", "/home/dev/.local/share/claude/versions/2.1.34"),
        ("claude", "cc", f"{NPM}/@anthropic-ai/claude-code/bin/claude.exe"),
        ("claude", "/opt/homebrew/bin/Claude.exe", ""),
        ("claude", "'claude      '", "/usr/bin/node"),
        ("claude", "/nix/store/abc/bin/.claude-unwrapped", ""),
        ("codex", "/nix/store/abc/bin/..codex-wrapped-wrapped_", ""),
        ("claude", "/nix/store/abc/bin/.claude-wrapped", ""),
        ("claude", f"node {NPM}/@anthropic-ai/claude-code/cli-wrapper.cjs", ""),
        ("claude", f"bun run {NPM}/@anthropic-ai/claude-code/cli.js", ""),
        ("claude", f"node --require /x/trace.js --no-warnings {NPM}/@anthropic-ai/claude-code/cli.js", ""),
        ("codex", "node /usr/local/bin/codex resume", ""),
        ("codex", "./codex-aarch64-apple-darwin", ""),
        ("codex", "node /src/codex-cli/bin/codex.js", ""),
        ("gemini", "node --max-old-space-size=12051 /opt/agents/node_modules/.bin/gemini", ""),
        ("gemini", f"node {NPM}/@google/gemini-cli/dist/index.js", ""),
        ("opencode", "/home/dev/.opencode/bin/opencode .", ""),
        ("aider", "/usr/bin/python3.12 /home/dev/.local/bin/aider --model x", ""),
        ("aider", "Python -u -m aider", ""),
        ("copilot", "node /usr/bin/copilot --banner", ""),
        ("cursor", "agent --use-system-ca index.js", "/home/dev/.local/share/cursor-agent/versions/2026.1/node"),
        ("goose", "goose session", ""),
        ("pi", f"node {NPM}/@mariozechner/pi-coding-agent/dist/cli.js", ""),
        ("omp", f"bun {NPM}/@oh-my-pi/pi-coding-agent/src/cli.ts", ""),
    ],
)
def test_an_agent_is_found_however_it_was_installed(agent, command, exe):
    assert agent_of(command, exe) == agent


@pytest.mark.parametrize(
    ("command", "exe"),
    [
        ("vim claude", "/usr/bin/vim"),
        ("tail -f /home/dev/.claude/debug/claude", "/usr/bin/tail"),
        (f"less {NPM}/@anthropic-ai/claude-code/cli.js", "/usr/bin/less"),
        ("bash -c claude", "/bin/bash"),
        ("bash -lc codex", "/bin/bash"),
        ("python3 pi.py", ""),
        ("python3 train.py gemini", ""),
        ("node claude.js", ""),
        ("node /home/dev/claude-code/server.js", ""),
        ("node -e codex", ""),
        ("claude-monitor", ""),
        ("claude mcp serve", ""),
        ("codex app-server --managed-daemon", ""),
        ("opencode serve", ""),
        ("claude -p --output-format stream-json", ""),
        ("goose up", ""),
        ("copilot svc deploy", ""),
        ("rg needle", f"{NPM}/@anthropic-ai/claude-code/vendor/ripgrep/rg"),
        (f"node {NPM}/@github/copilot-language-server/dist/language-server.js", ""),
    ],
)
def test_a_mention_a_namesake_or_a_server_is_no_agent(command, exe):
    assert agent_of(command, exe) is None


@pytest.mark.parametrize(
    ("word", "name"),
    [
        ("Claude Code", "claude"),
        ("claude_code", "claude"),
        ("CODEX", "codex"),
        ("agy", "antigravity"),
        ("Mine", "mine"),
    ],
)
def test_an_agent_is_named_as_users_spell_it(word, name):
    assert plugins.named(word) == name
