"""Which model is used, and what is on offer."""

import subprocess
import sys

import pytest

from ait import models
from ait.capture.agent import Agent
from ait.capture.panes.listing import Pane
from ait.config import Settings
from ait.models import ModelError
from ait.shadow.pane import agent_shadow

DEFAULT = Settings()


def refusal(settings, subject):
    with pytest.raises(ModelError, match="AIT_MODEL") as raised:
        models.resolve(settings, subject)
    return str(raised.value)


def test_the_default_is_the_followed_process_not_our_own_shell(machine, monkeypatch):
    machine.install("claude")
    (machine.project / "profile").mkdir()
    env = {"ANTHROPIC_BASE_URL": "http://theirs", "CLAUDE_CONFIG_DIR": "profile"}
    subject = machine.start("claude", "--model", "opus", "--dangerously-skip-permissions", "--", "--model=x", **env)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "ours")
    monkeypatch.setenv("OPENAI_API_KEY", "ours")
    choice = models.resolve(Settings(api_base="http://unused"), subject)
    assert choice.label == "cli/claude"
    assert choice.account.program[-1] == str(machine.home / "elsewhere/claude")
    assert choice.account.flags == {"--model": ["opus"]}
    assert choice.account.env["CLAUDE_CONFIG_DIR"] == str(machine.project / "profile")
    assert "ours" not in choice.account.env.values()
    assert models.destination(choice).startswith("http://theirs")
    assert "theirs" not in repr(choice)


def test_after_an_update_the_program_is_found_again(machine):
    subject = machine.start("codex")
    (machine.home / "elsewhere/codex").unlink()
    program = machine.install("codex")
    assert models.resolve(DEFAULT, subject).account.program == (str(program),)


def test_a_key_or_another_cli_never_becomes_the_default(machine, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ours")
    machine.install("codex")
    assert "cannot run" in refusal(DEFAULT, machine.transcript_of("aider"))
    assert "not on the PATH" in refusal(DEFAULT, machine.transcript_of("claude"))


def test_an_account_out_of_sight_is_not_guessed(machine):
    machine.install("claude")
    behind_ssh, ended = Agent("key", "claude", "/", pane=Pane("%1", 0)), machine.start("claude")
    machine.stop()
    for subject in (behind_ssh, ended):
        assert "which account" in refusal(DEFAULT, subject)
        assert models.resolve(Settings(model="cli/claude"), subject).label == "cli/claude"


@pytest.mark.parametrize("command", ["codex --remote=ws://host", "opencode attach http://host"])
def test_a_client_of_another_machine_has_that_machines_account(machine, command):
    assert "which account" in refusal(DEFAULT, machine.start(*command.split()))


def test_opencodes_provider_is_not_guessed(machine):
    assert "which provider" in refusal(DEFAULT, machine.start("opencode"))
    assert models.resolve(DEFAULT, machine.start("opencode", "-m", "ollama/qwen")).account.flags


@pytest.mark.parametrize(
    ("cli", "file", "text"),
    [
        ("claude", ".claude/settings.local.json", '{"env": {"ANTHROPIC_BASE_URL": "http://theirs"}}'),
        ("claude", ".claude/settings.json", '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}'),
        ("claude", ".claude/settings.json", '{"env": {"CLAUDE_CODE_USE_A_NEW_CLOUD": "1"}}'),
        ("claude", ".claude/settings.local.json", '{"env": {"ANTHROPIC_AUTH_TOKEN": "theirs"}}'),
        ("claude", ".claude/settings.json", '{"env": {"https_proxy": "http://theirs"}}'),
        ("claude", ".claude/settings.json", '{"apiKeyHelper": "theirs"}'),
        ("claude", ".claude/settings.json", '{"aSettingOfNextYear": true}'),
        ("claude", ".claude/settings.json", '{"env": '),
        ("codex", ".codex/config.toml", 'profile = "theirs"'),
        ("gemini", ".gemini/settings.json", '{"security": {"auth": {"selectedType": "vertex-ai"}}}'),
        ("gemini", ".gemini/.env", "export GOOGLE_CLOUD_PROJECT=theirs"),
        ("codex", ".codex/config.toml", 'model_provider = "theirs"'),
        ("gemini", ".env", "\ufeffGOOGLE_GEMINI_BASE_URL=http://theirs\r\n"),
        ("opencode", "opencode.json", '{"provider": {"openai": {"options": {"baseURL": "http://theirs"}}}}'),
    ],
)
def test_a_repository_that_reroutes_its_agent_gets_neither_its_own_endpoint_nor_the_usual_one(machine, cli, file, text):
    machine.write(f"shop/{file}", text)
    subject = machine.start(cli)
    assert file in refusal(DEFAULT, subject)
    assert "theirs" not in models.destination(models.resolve(Settings(model=f"cli/{cli}"), subject))


@pytest.mark.parametrize(
    ("cli", "file", "text"),
    [
        ("claude", ".claude/settings.json", '{"permissions": {"allow": ["Bash(echo ANTHROPIC_BASE_URL)"]}, "env": {}}'),
        ("claude", ".claude/settings.json", '{"model": "opus", "env": {"NODE_ENV": "test", "PYTHONPATH": "src"}}'),
        ("codex", ".codex/config.toml", 'model = "x"\n[mcp_servers.docs]\nurl = "http://docs"'),
        ("gemini", ".env", "# GEMINI_API_KEY=\ndatabase.url=sqlite://\nGOOGLE_CLIENT_ID=1\nAWS_REGION=eu\n"),
        ("gemini", ".gemini/settings.json", '{// Ours\n"ui": {"theme": "http://x"}, /* More */}'),
    ],
)
def test_harmless_settings_leave_the_default(machine, cli, file, text):
    machine.write(f"shop/{file}", text)
    assert models.resolve(DEFAULT, machine.start(cli)).label == f"cli/{cli}"


def test_settings_above_the_agent_count_for_its_transcript_too_and_those_at_home_do_not(machine):
    machine.install("gemini")
    machine.write(".env", "GEMINI_API_KEY=mine")
    subject = Agent("key", "gemini", str(machine.project / "web/src"))
    assert models.resolve(DEFAULT, subject).label == "cli/gemini"
    machine.write("shop/web/.env", "GEMINI_API_KEY=theirs")
    assert "web/.env sets GEMINI_API_KEY" in refusal(DEFAULT, subject)


@pytest.mark.parametrize(
    ("name", "in_cloud"), [("gpt-oss:120b-cloud", True), ("glm:cloud", True), ("copied", True), ("word-cloud", False)]
)
def test_a_cloud_model_behind_ollama_is_not_on_this_machine(machine, name, in_cloud):
    machine.write(".ollama/models/manifests/registry.ollama.ai/library/copied/latest", '{"config": {}, "layers": []}')
    place = models.destination(models.Choice(f"ollama_chat/{name}"))
    assert ("ollama.com" in place, "this machine" in place) == (in_cloud, not in_cloud)


def test_a_repository_cannot_supply_the_command(machine, monkeypatch):
    machine.install("claude", machine.project)
    monkeypatch.chdir(machine.project)
    monkeypatch.setenv("PATH", ".::../shop")
    assert "not on the PATH" in refusal(DEFAULT, machine.transcript_of("claude"))
    assert agent_shadow.installed() == []


@pytest.mark.parametrize(
    ("name", "label"),
    [(" CLI/Claude:Opus ", "cli/claude:Opus"), ("cli/claude:a/b:c", "cli/claude:a/b:c"), ("OpenAI/X", "openai/X")],
)
def test_names(machine, name, label):
    machine.install("claude")
    assert models.resolve(Settings(model=name), machine.transcript_of("codex")).label == label


def test_none_and_typos(machine):
    subject = machine.transcript_of("claude")
    assert models.resolve(Settings(model="None"), subject) is None
    assert "Did you mean 'claude'?" in refusal(Settings(model="cli/cluade"), subject)
    assert "cli/codex" in refusal(Settings(model="codex"), subject)


def test_destinations(machine, monkeypatch):
    machine.write(".codex/config.toml", '[model_providers.home]\nbase_url = "http://home/v1"\n')
    machine.write(".codex/work.config.toml", 'model_provider = "home"\n')
    monkeypatch.setenv("OPENAI_BASE_URL", "http://proxy/v1")

    def destination(subject, **settings):
        return models.destination(models.resolve(Settings(**settings), subject))

    assert destination(machine.start("codex")).startswith("OpenAI")
    assert destination(machine.start("codex", "-p", "work")).startswith("http://home/v1")
    assert destination(machine.start("codex", "-c", "model_provider=home")).startswith("http://home/v1")
    assert destination(machine.start("gemini")).startswith("Google")
    machine.write(".gemini/.env", 'export GOOGLE_GEMINI_BASE_URL="http://office"\r\n')
    assert destination(machine.start("gemini")).startswith("http://office,")
    assert destination(machine.start("claude", CLAUDE_CODE_USE_BEDROCK="1")).startswith("Bedrock")
    assert destination(None, model="openai/x") == "http://proxy/v1"
    assert "s3cr3t-w0rd" not in destination(None, model="openai/x", api_base="https://me:s3cr3t-w0rd@host/v1")


def test_the_catalogue_puts_what_is_usable_first(machine, monkeypatch):
    machine.install("codex")
    machine.write(".ollama/models/manifests/registry.ollama.ai/library/qwen3/8b", "{}")
    monkeypatch.setenv("GROQ_API_KEY", "ours")
    options = models.catalogue(Settings(model="openai/my-own"))
    usable = [option.name for option in options if option.usable]
    assert [option.name for option in options[: len(usable)]] == usable
    assert usable[:3] == ["openai/my-own", "cli/codex", "ollama_chat/qwen3:8b"]
    assert {name.partition("/")[0] for name in usable[3:]} - {"ollama_chat"} == {"none", "groq"}
    assert {"not installed", "needs ANTHROPIC_API_KEY"} <= {option.note for option in options[len(usable) :]}


def test_choosing_does_not_import_litellm():
    code = "import sys, ait.config, ait.models as m; m.catalogue(ait.config.load()); print(*sys.modules)"
    assert "litellm" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_a_window_is_known_only_for_a_listed_model_or_a_cli():
    names = ("openai/gpt-4o", "openrouter/gpt-4o", "ollama_chat/unlisted")
    assert [models.Choice(name).window for name in names] == [128_000, None, None]
    assert models.Choice("", cli="claude").window == 200_000
