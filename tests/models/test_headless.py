"""Running a CLI, with a stand-in for it. tests/lab has the real ones."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from ait import models
from ait.config import Settings
from ait.models import Fault, ModelError, gateway, scratch
from ait.paths import state_dir
from tests.support.running import processes_where
from tests.support.waiting import wait_for

STUBBORN = "import signal; signal.signal(15, signal.SIG_IGN); os.fork() and say('Started'); time.sleep(60)"
ASK = """
import sys, msgspec
from ait import models
from ait.models import scratch
scratch.GRACE_SECONDS = 1
models.stream(msgspec.json.decode(input(), type=models.Choice), "system", sys.argv[1], timeout=60, on_text=print)
"""


@pytest.fixture
def choice(machine):
    subject = machine.start("claude", TMUX="/tmp/x,1,0", TMUX_PANE="%1", ANTHROPIC_AUTH_TOKEN="tr0ub4dor-and-3")
    return models.resolve(Settings(), subject)


def ask(choice, script, timeout=60, **more):
    return models.stream(choice, "Be brief.", script, timeout=timeout, **more)


def failure(choice, script, **more):
    with pytest.raises(ModelError) as raised:
        ask(choice, script, **more)
    return raised.value


def left_behind():
    folder = str(state_dir("scratch"))
    running = processes_where(lambda process: folder in str(process.cmdline()))
    return running + list(state_dir("scratch").iterdir())


def test_a_reviewer_runs_apart_from_the_pane_and_the_repository(machine, choice):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 95, "output_tokens": 7}
    answer = ask(choice, f"print('A notice'); say('Fine'); say('.'); finish(usage={usage}, total_cost_usd=0.25)")
    assert answer == models.Answer("Fine.", "cli/claude", 100, 7, 0.25)
    call = machine.call
    assert call["env"]["AIT_ROLE"] == "reviewer"
    assert not {"TMUX", "TMUX_PANE"} & set(call["env"])
    assert Path(call["cwd"]).parent == state_dir("scratch")
    assert call["files"]["system.md"] == "Be brief."
    assert not [word for word in call["argv"] if "brief" in word or "Fine" in word or "tr0ub" in word]
    wait_for(lambda: not left_behind())


def test_the_users_endpoint_is_kept_and_their_permissions_are_not(machine):
    settings = {
        "env": {"ANTHROPIC_BASE_URL": "http://gateway"},
        "apiKeyHelper": "vault",
        "permissions": {},
        "hooks": {},
    }
    machine.write(".claude/settings.json", "\ufeff" + json.dumps(settings, indent=2).replace("\n", "\r\n"))
    machine.write("shop/work.json", '{"env": {"TEAM": "shop"}}')
    choice = models.resolve(Settings(), machine.start("claude", "--settings", "work.json"))
    ask(choice, "finish(result='Fine.')")
    passed = json.loads(machine.call["files"]["settings.json"])
    assert passed.pop("env").items() >= {"ANTHROPIC_BASE_URL": "http://gateway", "TEAM": "shop"}.items()
    assert passed == {"apiKeyHelper": "vault"}


def test_broken_settings_stop_the_call_since_they_may_hold_the_endpoint(machine, choice):
    machine.write(".claude/settings.json", '{"env": ')
    assert ".claude/settings.json" in str(failure(choice, ""))
    wait_for(lambda: not left_behind())


def test_a_choice_outlives_its_agent(machine, choice):
    machine.stop()
    pieces = []
    assert ask(choice, "finish(result='Summary.')", on_text=pieces.append).text == "Summary."
    assert pieces == ["Summary."]


def test_a_retry_replaces_the_broken_reply(choice):
    assert ask(choice, "say('Hal'); finish(result='Whole.')").text == "Whole."


@pytest.mark.parametrize(
    ("script", "kind", "words"),
    [
        ("finish(is_error=True, result='Not logged in · Please run /login')", Fault.AUTH, "Please run /login"),
        ("finish(is_error=True, result='401 bad key 0aB1cD2eF3gH4iJ5kL')", Fault.AUTH, "bad key [masked"),
        ("sys.exit('crashed with ' + os.environ['ANTHROPIC_AUTH_TOKEN'])", Fault.OTHER, "crashed with [masked"),
        ("sys.stderr.write('\\x1b]0;x\\x07noise\\n' * 50_000); sys.exit('last words')", Fault.OTHER, "noise"),
        ('finish(is_error=True, result="You\'ve hit your limit · resets 3pm")', Fault.RATE_LIMIT, "resets 3pm"),
        ('finish(is_error=True, result="You\'re out of extra usage")', Fault.RATE_LIMIT, "extra usage"),
        ("sys.exit(3)", Fault.OTHER, "exit status 3"),
        ("print('[1, 2]'); print('<html>')", Fault.EMPTY, "sent no answer"),
        ("say(' '); finish()", Fault.EMPTY, "sent no answer"),
        ("say('Half')", Fault.CUT, "broke off"),
        ("say('Half'); os.kill(os.getpid(), 9)", Fault.CUT, "broke off"),
    ],
)
def test_faults(choice, script, kind, words):
    error = failure(choice, script)
    assert error.kind is kind
    assert words in str(error)
    assert str(error).isprintable()
    wait_for(lambda: not left_behind())


def test_a_cli_that_was_removed(machine):
    program = machine.install("claude")
    choice = models.resolve(Settings(), machine.transcript_of("claude"))
    program.unlink()
    assert failure(choice, "").kind is Fault.MISSING


def test_a_reply_without_end_is_cut_short(choice):
    answer = ask(choice, "while True: say('again ' * 1000)")
    assert not answer.complete
    assert len(answer.text) < 2 * gateway.MAX_REPLY
    wait_for(lambda: not left_behind())


def test_a_helper_that_keeps_the_pipes_open_is_not_waited_for(choice):
    assert ask(choice, "os.fork() or time.sleep(600); finish(result='Fine.')", timeout=600).text == "Fine."
    wait_for(lambda: not left_behind())


def test_the_deadline_ends_the_cli_and_its_children(choice, monkeypatch):
    monkeypatch.setattr(scratch, "GRACE_SECONDS", 1)
    assert failure(choice, STUBBORN, timeout=1).kind is Fault.TIMEOUT
    wait_for(lambda: not left_behind())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_nothing_is_left_however_the_caller_ends(choice, number):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-uc", ASK, STUBBORN], bufsize=0, **pipes) as caller:
        caller.stdin.write(msgspec.json.encode(choice) + b"\n")
        assert caller.stdout.readline() == b"Started\n"
        assert left_behind()
        caller.send_signal(number)
    wait_for(lambda: not left_behind())


SAVES_ITS_LOGIN = """
import pathlib, signal
home = pathlib.Path(os.environ["HOME"])
def save(*_):
    while not (home / "renewed").exists():
        time.sleep(0.01)
    os.write(2, b"Saving.")
    (home / "saved").write_text(open("system.md").read())
    sys.exit()
signal.signal(signal.SIGTERM, save)
say("Started")
time.sleep(60)
"""


def test_a_cancelled_cli_may_save_its_login_and_nobody_waits_for_it(machine, choice):
    def cancel(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ask(choice, SAVES_ITS_LOGIN, on_text=cancel)
    machine.write("renewed", "")
    wait_for(lambda: not left_behind())
    assert (machine.home / "saved").read_text() == "Be brief."


def test_only_an_abandoned_scratch_folder_is_swept(machine):
    abandoned = state_dir("scratch", "abandoned")
    (abandoned / "settings.json").write_text("{}")
    with scratch.scratch() as in_use:
        for folder in (abandoned, in_use.folder):
            os.utime(folder, (0, 0))
        with scratch.scratch():
            assert (abandoned.exists(), in_use.folder.exists()) == (False, True)


@pytest.mark.parametrize(("version", "kind"), [("2.1.99", Fault.TOO_OLD), ("2.1.248", Fault.OTHER)])
def test_too_old_a_cli_is_named_with_the_version_needed(machine, version, kind):
    script = f'[ "$1" = --version ] && echo "{version} (Claude Code)" && exit; echo "unknown option" >&2; exit 1'
    machine.install("claude").write_text(f"#!/bin/sh\n{script}\n")
    error = failure(models.resolve(Settings(), machine.transcript_of("claude")), "")
    assert (error.kind, "needs 2.1.248" in str(error)) == (kind, kind is Fault.TOO_OLD)


@pytest.mark.parametrize(
    ("billing", "env", "event", "cost"),
    [
        ("stripe_subscription", {}, {}, 0),
        ("stripe_subscription", {"ANTHROPIC_API_KEY": "declined"}, {}, 0),
        ("stripe_subscription", {"ANTHROPIC_API_KEY": "another"}, {}, 0.25),
        ("stripe_subscription", {"CLAUDE_CODE_USE_MANTLE": "1"}, {}, 0.25),
        ("stripe_subscription", {}, {"type": "rate_limit_event", "rate_limit_info": {"isUsingOverage": True}}, 0.25),
        ("prepaid", {}, {}, 0.25),
    ],
)
def test_only_what_is_billed_has_a_cost(machine, billing, env, event, cost):
    state = {"oauthAccount": {"billingType": billing}, "customApiKeyResponses": {"rejected": ["declined"]}}
    machine.write(".claude.json", json.dumps(state))
    choice = models.resolve(Settings(), machine.start("claude", **env))
    assert ask(choice, f"emit(**{event}); finish(result='Fine.', total_cost_usd=0.25)").cost == cost
    assert machine.call["env"].get("ANTHROPIC_API_KEY") != "declined"


@pytest.mark.parametrize(
    ("login", "cost"), [({"tokens": {}, "auth_mode": "chatgpt"}, 0), ({"OPENAI_API_KEY": "k"}, 2.5)]
)
def test_a_cli_that_reports_no_cost_is_charged_the_list_price_for_a_key(machine, login, cost):
    machine.write(".codex/auth.json", json.dumps(login))
    choice = models.resolve(Settings(), machine.start("codex", "-m", "gpt-4o", CODEX_API_KEY="only-for-exec"))
    script = "emit(type='item.completed', item={'type': 'agent_message', 'text': 'Fine.'})\n"
    assert ask(choice, script + "emit(type='turn.completed', usage={'input_tokens': 10**6})").cost == cost
    assert "CODEX_API_KEY" not in machine.call["env"]
