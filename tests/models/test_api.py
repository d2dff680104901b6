"""litellm against OpenAI-, Anthropic- and Gemini-style servers."""

import os
import signal
import socket
import subprocess
import sys

import pytest

from ait import config, models
from ait.capture.agent import Agent
from ait.models import Choice, Fault, ModelError, gateway
from tests.support import model_protocols
from tests.support.model_server import KEY
from tests.support.model_steps import OVERFLOW, Cut, Drip, Fail, Hang, Html, Limit, Say, Think
from tests.support.waiting import wait_for

ASK = """
import sys
sys.addaudithook(lambda event, args: event in ("socket.connect", "socket.getaddrinfo") and print(args, file=sys.stderr))
from ait import config
from ait import models
settings = config.load()
models.stream(models.Choice(settings.model, settings.api_base), "system", "prompt", timeout=60, on_text=print)
"""


@pytest.fixture(params=["openai", "anthropic", "gemini"])
def ask(request, model_server, monkeypatch):
    for name, value in model_server.env(request.param).items():
        monkeypatch.setenv(name, value)
    choice = models.resolve(config.load(), Agent("key", "claude", "/"))
    return lambda timeout=60, **more: models.stream(choice, "Be brief.", "Look at this.", timeout=timeout, **more)


def failure(ask, **options):
    with pytest.raises(ModelError) as raised:
        ask(**options)
    return raised.value


def test_a_reply_streams_and_comes_with_its_receipt(ask, model_server):
    model_server.reply(Think("Hidden thoughts."), Say("It looks \x1b[31mfine."))
    pieces = []
    answer = ask(on_text=pieces.append)
    assert pieces == ["It ", "looks ", "\x1b[31mfine."]
    assert (answer.text, answer.input_tokens, answer.output_tokens) == ("It looks fine.", 1200, 60)
    assert answer.complete
    assert 0 < answer.cost < 0.01
    (request,) = model_server.requests
    assert (request.system, request.prompt, request.key, request.tools) == ("Be brief.", "Look at this.", KEY, set())


def test_the_output_limit_marks_the_answer(ask, model_server):
    model_server.reply("As far as", Limit())
    answer = ask()
    assert (answer.text, answer.complete) == ("As far as", False)


@pytest.mark.parametrize(
    ("step", "kind"),
    [
        (Fail(401), Fault.AUTH),
        (Fail(404), Fault.MISSING),
        (Fail(429), Fault.RATE_LIMIT),
        (Fail(500, f"Failed on {KEY}"), Fault.SERVER),
        (OVERFLOW, Fault.OVERFLOW),
        (Html(), Fault.EMPTY),
        (Say(""), Fault.EMPTY),
        (Cut(), Fault.EMPTY),
    ],
)
def test_a_fault_is_named_after_one_try_and_shows_no_key(ask, model_server, capfd, step, kind):
    model_server.reply(step)
    error = failure(ask)
    assert error.kind is kind
    assert len(model_server.requests) == 1
    assert not [noise for noise in (KEY, "litellm", "{", "\n") if noise in str(error)]
    assert capfd.readouterr() == ("", "")


def test_a_cut_stream_keeps_what_came(ask, model_server):
    model_server.reply("Half a", Cut())
    error = failure(ask)
    assert (error.kind, error.partial) == (Fault.CUT, "Half a")


@pytest.mark.parametrize("step", [Hang(), Drip()], ids=["hang", "drip"])
def test_the_deadline_is_for_the_whole_reply_and_closes_the_connection(ask, model_server, step):
    model_server.reply(step)
    assert failure(ask, timeout=0.4).kind is Fault.TIMEOUT
    wait_for(lambda: not any(request.open for request in model_server.requests))
    model_server.reply("Back again.")
    assert ask().text == "Back again."


def test_an_error_in_the_listener_is_not_blamed_on_the_model(ask, model_server):
    model_server.reply(Drip())
    with pytest.raises(ZeroDivisionError):
        ask(on_text=lambda _: 1 / 0)
    wait_for(lambda: not model_server.requests[0].open)


def test_a_local_server_needs_no_key_and_has_no_price(model_server):
    answer = models.stream(Choice("openai/my-own", f"{model_server.url}/v1"), "system", "prompt", timeout=60)
    assert (answer.model, answer.cost) == ("openai/my-own", None)


def test_a_server_that_is_down():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        choice = Choice("openai/my-own", f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        assert failure(lambda: models.stream(choice, "system", "prompt", timeout=60)).kind is Fault.UNREACHABLE


def test_a_missing_key_is_named(model_server):
    error = failure(lambda: models.stream(Choice("anthropic/claude-haiku-4-5", model_server.url), "", "", timeout=60))
    assert error.kind is Fault.AUTH
    assert "ANTHROPIC_API_KEY" in str(error)


def test_only_the_named_server_is_contacted_and_ctrl_c_cancels(model_server, tmp_path):
    (tmp_path / ".env").write_text("OPENAI_API_KEY=from-the-repository\n")
    env = os.environ | model_server.env() | {"AIT_MODEL": "openai/llama-3-8b"}
    del env["OPENAI_API_KEY"]
    model_server.reply("First ", Hang())
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-uc", ASK], cwd=tmp_path, env=env, **pipes) as child:
        assert child.stdout.readline() == "First \n"
        child.send_signal(signal.SIGINT)
        report = child.communicate(timeout=30)[1]
    assert child.returncode == -signal.SIGINT
    contacts = [line for line in report.splitlines() if line.startswith("(")]
    assert contacts
    assert all(str(model_server.server_port) in line for line in contacts)
    assert model_server.requests[0].key != "from-the-repository"
    wait_for(lambda: not model_server.requests[0].open)


@pytest.mark.parametrize("header", ["0", "0.01", "Wed, 21 Oct 2015 07:28:00 GMT"])
def test_a_short_wait_that_the_server_asks_for_is_kept(ask, model_server, header):
    model_server.reply_once(Fail(429, retry_after=header))
    model_server.reply("Fine.")
    assert (ask().text, len(model_server.requests)) == ("Fine.", 2)


@pytest.mark.parametrize(
    ("step", "tries"),
    [
        (Fail(429, retry_after="3600"), 1),
        (Fail(429, retry_after="soon"), 1),
        (Fail(401, retry_after="0"), 1),
        (Fail(429, retry_after="0"), gateway.MAX_TRIES),
        (Fail(429, "Rate limit. Please try again in 5ms."), gateway.MAX_TRIES),
    ],
)
def test_waiting_has_its_limits(ask, model_server, step, tries):
    model_server.reply(step)
    assert failure(ask).kind is (Fault.RATE_LIMIT if step.status == 429 else Fault.AUTH)
    assert len(model_server.requests) == tries


@pytest.mark.parametrize("step", [Think("Let me see."), Say("<think>Let me see.")])
def test_a_reply_that_is_all_thinking_is_named_and_billed(ask, model_server, step):
    model_server.reply(step, Limit())
    error = failure(ask)
    assert (error.kind, error.partial, error.billed) == (Fault.THINKING, "", True)


def test_thinking_between_tags_is_never_shown(ask, model_server):
    model_server.reply("<think> It may be wrong. </think> It is right.")
    pieces = []
    assert ask(on_text=pieces.append).text == "".join(pieces) == "It is right."


def test_the_cost_that_a_provider_reports_wins(model_server, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    monkeypatch.setattr(model_protocols, "REPORTED_COST", {"cost": 0.125})
    choice = Choice("openrouter/openai/gpt-4o", f"{model_server.url}/v1")
    assert models.stream(choice, "Be brief.", "Look.", timeout=60).cost == 0.125


def test_vertex_without_its_credentials_says_so(model_server, monkeypatch, tmp_path):
    # With a file named, Google's library looks nowhere else.
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "absent.json"))
    choice = Choice("vertex_ai/gemini-2.5-flash", model_server.url)
    error = failure(lambda: models.stream(choice, "Be brief.", "Look.", timeout=60))
    assert (error.kind, "Traceback" in str(error)) == (Fault.AUTH, False)
