"""Running a CLI, with a stand-in for it. tests/lab has the real ones."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import msgspec
import psutil
import pytest

from ait import models
from ait.config import Settings
from ait.models import Fault, ModelError, gateway
from ait.paths import state_dir
from tests.support.waiting import wait_for

STUBBORN = "import signal; signal.signal(15, signal.SIG_IGN); os.fork() and say('Started'); time.sleep(60)"
ASK = """
import sys, msgspec
from ait import models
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
    running = [process for process in psutil.process_iter(["cmdline"]) if folder in str(process.info["cmdline"])]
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
    assert not left_behind()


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
    assert passed == {"env": {"ANTHROPIC_BASE_URL": "http://gateway", "TEAM": "shop"}, "apiKeyHelper": "vault"}


def test_broken_settings_stop_the_call_since_they_may_hold_the_endpoint(machine, choice):
    machine.write(".claude/settings.json", '{"env": ')
    assert ".claude/settings.json" in str(failure(choice, ""))
    assert not list(state_dir("scratch").iterdir())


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
    assert not left_behind()


def test_a_cli_that_was_removed(machine):
    program = machine.install("claude")
    choice = models.resolve(Settings(), machine.transcript_of("claude"))
    program.unlink()
    assert failure(choice, "").kind is Fault.MISSING


def test_a_reply_without_end_is_cut_short(choice):
    answer = ask(choice, "while True: say('again ' * 1000)")
    assert not answer.complete
    assert len(answer.text) < 2 * gateway.MAX_REPLY
    assert not left_behind()


def test_a_helper_that_keeps_the_pipes_open_is_not_waited_for(choice):
    assert ask(choice, "os.fork() or time.sleep(600); finish(result='Fine.')", timeout=600).text == "Fine."
    wait_for(lambda: not left_behind())


def test_the_deadline_ends_the_cli_and_its_children(choice):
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
