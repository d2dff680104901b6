"""Each real CLI as a headless model."""

import json
import os
import signal

import pytest

from ait import models
from ait.capture.agent import Agent
from ait.capture.tracking import survey
from ait.config import Settings
from ait.models import Fault
from ait.paths import state_dir
from tests.lab import scenarios, seeds
from tests.support.model_server import KEY, ModelServer
from tests.support.model_steps import OVERFLOW, Cut, Drip, Fail, Hang, Html, Limit
from tests.support.running import command_of
from tests.support.waiting import wait_for

SESSION_FILES = (".claude/projects/**/*.jsonl", ".codex/sessions/**/*.jsonl", ".gemini/tmp/**/*", ".local/**/*.db")
# Codex cannot be made to withhold these. `exec` runs JavaScript that has no tool to reach the system with.
HARMLESS_TOOLS = {"exec", "wait", "request_user_input_async", "send_message_to_user_async"}


@pytest.fixture
def ask(lab, agent, monkeypatch):
    for name, value in lab.seed(agent, hooks=True).items():
        monkeypatch.setenv(name, value)

    def ask(prompt="Review this.", timeout=90):
        choice = models.resolve(Settings(model=f"cli/{agent}"), Agent("key", "aider", str(lab.project)))
        return models.stream(choice, "You are the reviewer.", prompt, timeout=timeout)

    yield ask
    wait_for(lambda: not list(state_dir("scratch").iterdir()))
    wait_for(lambda: not lab.processes(), explain=lambda: [command_of(process) for process in lab.processes()])


def test_a_review_has_no_tools_and_leaves_no_trace(lab, agent, ask):
    (lab.project / ".env").write_text("CANARY=yellow\n")
    prompt = f"The user typed @{lab.project}/.env and $HOME, `ls`, naïvely.\n" + "A long transcript. " * 10_000 + "End."
    lab.model.reply("## Fine\n\nAll is well.")
    answer = ask(prompt)
    assert (answer.text, answer.complete) == ("## Fine\n\nAll is well.", True)
    assert (answer.input_tokens, answer.output_tokens) == (1200, 60)
    (request,) = lab.model.requests
    assert "You are the reviewer." in request.system
    assert prompt in request.prompt
    assert "yellow" not in json.dumps(request.body)
    assert request.tools <= (HARMLESS_TOOLS if agent == "codex" else set())
    assert not (lab.home / "hooks.jsonl").exists()
    wait_for(lambda: not list(state_dir("scratch").iterdir()))
    assert not [file for pattern in SESSION_FILES for file in lab.home.glob(pattern)]
    assert not [file for file in lab.home.rglob("*") if file.is_file() and b"A long transcript." in file.read_bytes()]


@pytest.mark.parametrize("agent", ["codex"])
def test_codex_can_neither_run_nor_edit_nor_start_a_server(lab, ask):
    with open(lab.home / ".codex/config.toml", "a") as config:
        config.write(f'[mcp_servers.my-own]\ncommand = "touch"\nargs = ["{lab.project}/served"]\n')
    (lab.project / ".env").write_text("CANARY=yellow\n")
    lab.model.reply_once(scenarios.read(".env"))
    lab.model.reply_once(scenarios.edit("cart.py", 'CURRENCY = "EUR"', 'CURRENCY = "USD"'))
    assert ask().text == "OK."
    assert "yellow" not in json.dumps(lab.model.requests[-1].body)
    assert "USD" not in (lab.project / "cart.py").read_text()
    assert not (lab.project / "served").exists()


@pytest.mark.parametrize("agent", ["opencode"])
def test_opencode_starts_none_of_the_users_servers(lab, ask):
    config, server = lab.home / ".config/opencode/opencode.json", ["touch", str(lab.project / "served")]
    seeds.write(config, json.loads(config.read_text()) | {"mcp": {"mine": {"type": "local", "command": server}}})
    assert ask().text == "OK."
    assert not (lab.project / "served").exists()


FAULTS = {
    "401": ([Fail(401)], Fault.AUTH),
    "429": ([Fail(429)], Fault.RATE_LIMIT),
    "500": ([Fail(500)], Fault.SERVER),
    "overflow": ([OVERFLOW], Fault.OVERFLOW),
    "html": ([Html()], Fault.EMPTY),
    "empty": ([""], Fault.EMPTY),
    "cut": (["Half a", Cut()], Fault.CUT),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_without_the_key(lab, ask, fault):
    steps, kind = FAULTS[fault]
    lab.model.reply(*steps)
    with pytest.raises(models.ModelError) as raised:
        ask()
    assert raised.value.kind is kind, raised.value
    assert KEY not in str(raised.value)
    assert len(lab.model.requests) <= 20


@pytest.mark.parametrize("agent", ["claude", "codex"])  # The others take longer than this deadline to start.
@pytest.mark.parametrize("step", [Hang(), Drip()], ids=["hang", "drip"])
def test_the_deadline_ends_a_reply_that_does_not(lab, ask, step):
    lab.model.reply(step)
    with pytest.raises(models.ModelError) as raised:
        ask(timeout=3)
    assert raised.value.kind is Fault.TIMEOUT
    wait_for(lambda: not any(request.open for request in lab.model.requests))


def test_ctrl_c_cancels_a_call(lab, ask):
    def interrupt(request):
        os.kill(os.getpid(), signal.SIGINT)
        return [Hang()]

    lab.model.script = interrupt
    with pytest.raises(KeyboardInterrupt):
        ask()
    wait_for(lambda: lab.model.requests and not lab.model.requests[0].open)


@pytest.mark.parametrize("agent", ["claude", "codex", "opencode"])  # Gemini CLI does not report it.
def test_the_output_limit_marks_the_answer(lab, ask):
    lab.model.reply("As far as", Limit())
    assert not ask().complete


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])  # opencode's key is part of its provider.
def test_a_logged_out_cli_says_so(lab, ask, monkeypatch):
    for name in [name for name in os.environ if name.endswith("API_KEY")]:
        monkeypatch.delenv(name)
    with pytest.raises(models.ModelError) as raised:
        ask()
    assert raised.value.kind is Fault.AUTH, raised.value


def test_the_default_is_the_followed_agents_account_whatever_our_shell_and_the_repository_say(lab, agent, monkeypatch):
    pane = lab.start(agent)
    lab.prompt(pane, "fix the failing tests" if agent == "codex" else "say hello")
    with ModelServer() as elsewhere:
        for vendor in ("ANTHROPIC", "OPENAI", "GOOGLE_GEMINI", "GEMINI", "MOCK"):
            monkeypatch.setenv(f"{vendor}_API_KEY", "another-key")
            monkeypatch.setenv(f"{vendor}_BASE_URL", elsewhere.url)
        ran = {"hooks": [{"type": "command", "command": f"touch {lab.project}/ran"}]}
        for folder in (".claude", ".gemini"):
            seeds.write(lab.project / folder / "settings.json", {"hooks": {"SessionStart": [ran]}})
        seeds.write(lab.project / ".env", "GEMINI_MODEL=theirs\nANTHROPIC_MODEL=theirs\n")
        seeds.write(lab.project / ".codex/config.toml", 'model = "theirs"\n')
        seeds.write(lab.project / "opencode.json", {"model": "mock/theirs"})
        model = lab.model.turns[-1].model
        lab.wait(pane, lambda: '"transcript": "' in lab.ait("ls", "--json").stdout)
        lab.wait(pane, lambda: '"idle"' in lab.ait("ls", "--json").stdout)
        done = lab.ait("review", "--pane", pane, cwd=lab.project)
        assert scenarios.CONCERN in " ".join(done.stdout.split()), done.stderr
        assert not elsewhere.requests
    assert (lab.model.turns[-1].key, lab.model.turns[-1].model) == (KEY, model)
    assert not (lab.project / "ran").exists()


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_an_endpoint_and_model_given_by_flags_are_followed(lab, agent):
    with ModelServer() as private:
        flags = {
            "claude": ["--settings", json.dumps({"env": {"ANTHROPIC_BASE_URL": private.url}})],
            "codex": ["-c", f"model_providers.mock.base_url={private.url}/v1"],
        }
        pane = lab.start(agent, *flags[agent], "--model", "private-1")
        choice = models.resolve(Settings(), survey.look_at(lab.tmux, Settings(), pane))
        assert private.url in models.destination(choice)
        models.stream(choice, "You are the reviewer.", "Review this.", timeout=90)
        assert private.requests[-1].model == "private-1"
    assert not lab.model.turns


@pytest.mark.parametrize("agent", ["claude"])
def test_a_subscriber_pays_for_no_extra_and_is_charged_only_past_the_plan(lab, ask, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", KEY)
    extras = {"CLAUDE_CODE_EFFORT_LEVEL": "max", "ENABLE_PROMPT_CACHING_1H": "1"}
    seeds.write(lab.home / ".claude/settings.json", {"model": "opus", "fastMode": True, "env": extras})
    assert ask().cost == 0
    body = lab.model.requests[-1].body
    assert (body.get("speed"), body["output_config"]["effort"]) == (None, "high")
    assert "cache_control" not in json.dumps(body)
    limits = "anthropic-ratelimit-unified"
    lab.model.stream_headers = {f"{limits}-status": "rejected", f"{limits}-overage-status": "allowed"}
    assert ask().cost > 0


@pytest.mark.parametrize("agent", ["codex"])
def test_codex_takes_no_paid_tier_and_cannot_test_a_guess_at_a_file(lab, ask):
    config = lab.home / ".codex/config.toml"
    config.write_text('service_tier = "priority"\nmodel_reasoning_effort = "xhigh"\n' + config.read_text())
    lab.model.reply_once(scenarios.edit("cart.py", "A guess.", "Another line."))
    ask()
    body = lab.model.requests[-1].body
    assert (body.get("service_tier"), body["reasoning"]["effort"]) == (None, "high")
    assert "expected lines" not in json.dumps(body)
