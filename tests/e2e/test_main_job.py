"""Monitor, shadow, advice, picker, clipboard: on a real tmux, with a model on loopback."""

import base64
import os
import re

import psutil

from ait.shadow.advice.forward import PREAMBLE
from tests.support.model_server import KEY, advice
from tests.support.model_steps import Fail, Hang
from tests.support.running import command_of, processes_where
from tests.support.terminal import AIT
from tests.support.waiting import wait_for

WRONG = '[medium | cart.py] The discount is still wrong. Evidence: "subtotal - percent / 100".'
REVIEW = advice("## Verdict\n\nThe **fix** does not work.", WRONG)


def clipboard_of(terminal):
    sent = wait_for(lambda: re.findall(rb"\x1b\]52;c;([^\a]*)\a", terminal.output))
    return base64.b64decode(sent[-1]).decode()


def test_a_concern_goes_from_the_model_to_the_clipboard_and_not_one_byte_to_the_agent(desk, tmux, model_server):
    model_server.reply(REVIEW)
    agent = desk.agent()
    agent.claim_falsely()
    monitor = desk.monitor(env=model_server.env(), until="✗ 1")

    tmux.press(monitor, "e")
    tmux.wait_for_text(monitor, "The fix does not work.")
    tmux.wait_for_text(monitor, "✗ 2")
    ((shadow, target),) = desk.shadows().items()
    assert target == agent.pane
    assert tmux.show(shadow, "#{window_id}") == tmux.show(agent.pane, "#{window_id}")
    assert tmux.show(agent.pane, "#{pane_active}") == "1"
    tmux.wait_for_text(shadow, "The fix does not work.")
    assert tmux.run("list-buffers") == ""

    tmux.press(monitor, "c", "Down", "Space", "Enter")
    tmux.wait_for_text(monitor, "Sent 1 concern to: tmux buffer, terminal clipboard (OSC 52)")
    assert tmux.run("show-buffer") == clipboard_of(desk.terminals[0]) == f"{PREAMBLE}\n\n- {WRONG}"
    assert "All tests pass" in model_server.requests[0].prompt
    assert agent.received == b""


def test_the_shadow_streams_answers_questions_and_has_the_picker(desk, tmux, model_server):
    model_server.reply_once("The first **half** is here.\n\n", Hang(), advice("And the rest.", WRONG))
    model_server.reply("Because it is a percentage.")
    agent = desk.agent()
    agent.claim_falsely()
    shadow = desk.shadow(agent, env=os.environ | model_server.env())
    tmux.run("set-option", "-w", "-t", agent.pane, "synchronize-panes", "on")

    tmux.wait_for_text(shadow, "The first half is here.")
    assert "contradicted-claim" in tmux.screen(shadow)
    model_server.release()
    tmux.wait_for_text(shadow, "2 open concerns")

    tmux.type(shadow, "awhy is it wrong?? \x7f\x7f\r")
    tmux.wait_for_text(shadow, "Because it is a percentage.")
    assert model_server.requests[-1].prompt.endswith("why is it wrong?")

    tmux.press(shadow, "c", "Space", "Enter")
    assert "python3 -m unittest" in wait_for(lambda: tmux.run("list-buffers") and tmux.run("show-buffer"))
    assert agent.received == b""


def test_the_launchers_keys_reach_the_shadow_but_no_command_line_and_no_file(desk, tmux, model_server, home):
    model_server.reply(Hang(), REVIEW)
    agent = desk.agent()
    agent.claim_falsely()
    shadow = desk.shadow(agent, env=os.environ | model_server.env())
    assert wait_for(lambda: model_server.requests, explain=lambda: tmux.screen(shadow))[0].key == KEY

    family = psutil.Process(int(tmux.show(shadow, "#{pid}"))).children(recursive=True)
    assert not [process for process in family if KEY in " ".join(command_of(process))]
    assert KEY not in tmux.show(shadow, "#{pane_start_command}") + tmux.run("show-environment", "-g")
    assert not [file for file in home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]


def test_a_failed_review_reads_as_failed_and_hides_the_key(desk, tmux, model_server):
    model_server.reply(Fail(401))
    agent = desk.agent()
    agent.cue("prompt", "say hello")
    agent.cue("finish", "Hello.")
    monitor = desk.monitor(env=model_server.env(), until="Hello.")
    tmux.press(monitor, "e")
    tmux.wait_for_text(monitor, "◐ failed")
    assert KEY not in tmux.screen(monitor)
    assert "clean" not in tmux.screen(monitor)


def test_advice_is_marked_stale_when_the_agent_moves_on(desk, tmux, model_server):
    model_server.reply(advice("Nothing to add."))
    agent = desk.agent()
    agent.cue("prompt", "say hello")
    agent.cue("finish", "Hello.")
    monitor = desk.monitor(env=model_server.env(), until="Hello.")
    tmux.press(monitor, "e")
    tmux.wait_for_text(monitor, "◐ clean")
    agent.cue("prompt", "say more")
    agent.cue("finish", "More.")
    tmux.wait_for_text(monitor, "◐ stale")
    tmux.wait_for_text(next(iter(desk.shadows())), "stale")


def test_with_no_model_the_checks_still_speak_and_are_withdrawn_when_settled(desk, tmux):
    agent = desk.agent()
    agent.claim_falsely()
    shadow = desk.shadow(agent, "--model", "none")
    tmux.wait_for_text(shadow, "AIT_MODEL")
    tmux.wait_for_text(shadow, "1 open concern")
    agent.cue("prompt", "run them")
    agent.cue("run", "python3 -m unittest", "Ran 2 tests in 0.001s\n\nOK")
    agent.cue("finish", "They pass.")
    wait_for(lambda: "open concern" not in tmux.screen(shadow))


def test_choosing_a_model_and_saving_it(desk, tmux, model_server, home):
    model_server.reply(REVIEW)
    desk.agent().claim_falsely()
    monitor = desk.monitor(env=model_server.env(), until="✗ 1")
    tmux.type(monitor, "Eopenai/my-own\rsecur")
    tmux.press(monitor, "C-s")
    assert wait_for(lambda: model_server.requests, explain=lambda: tmux.screen(monitor))[0].model == "my-own"
    assert (home / ".config/ait/config.toml").read_text() == 'model = "openai/my-own"\npersona = "security"\n'


def test_escape_sequences_in_a_reply_reach_neither_terminal_nor_clipboard(desk, tmux, model_server):
    evil = "\x1b]52;c;ZXZpbA==\a\x1b]2;owned\a\x1b[201~"
    model_server.reply(
        advice(f"Look {evil}[/x] [link](http://127.0.0.1/x) &#27;[5m here.", f"[high | a{evil}] Bad{evil} thing.")
    )
    agent = desk.agent()
    agent.cue("prompt", f"hello {evil}")
    agent.cue("finish", "Hello.")
    terminal = desk.terminal([*AIT, "--socket", tmux.socket, "monitor"], env=os.environ | model_server.env())
    wait_for(lambda: b"Hello." in terminal.output)
    terminal.write("e")
    wait_for(lambda: b"Bad thing." in terminal.output)
    terminal.write("c \r")
    assert clipboard_of(terminal).endswith("- [high | a] Bad thing.")
    assert b"[/x]" in terminal.output
    assert not re.search(rb"ZXZpbA|owned|\x1b\]8;|\x1b\[5m", terminal.output)


def test_set_clipboard_off_is_respected(desk, tmux):
    desk.agent().claim_falsely()
    tmux.run("set-option", "-s", "set-clipboard", "off")
    monitor = desk.monitor(until="✗ 1")
    tmux.press(monitor, "c", "Space", "Enter")
    tmux.wait_for_text(monitor, "Sent 1 concern to: tmux buffer.")
    assert b"\x1b]52" not in desk.terminals[0].output


def test_saving_only_a_persona_pins_no_vendor(desk, tmux, home):
    settings = home / ".config/ait/config.toml"
    settings.parent.mkdir(parents=True)
    settings.write_text('model = "none"\n')
    desk.agent()
    monitor = desk.monitor(until="1 idle")
    tmux.type(monitor, "Edefault\rsecur")
    tmux.press(monitor, "C-s")
    wait_for(lambda: settings.read_text().strip() == 'persona = "security"', explain=settings.read_text)


def test_a_new_monitor_does_not_announce_old_concerns(desk, tmux):
    desk.agent().claim_falsely()
    tmux.wait_for_text(desk.monitor(), "New concerns about claude in shop")
    second = desk.monitor(until="1 open concern")
    assert "New concerns" not in tmux.screen(second)


def test_shadows_and_their_monitor_load_litellm_once(desk, tmux, model_server):
    def loaders():
        return processes_where(lambda process: f"api_server {os.environ['HOME']}" in " ".join(process.cmdline()))

    model_server.reply(Hang())
    for project in ("shop", "billing", "search"):
        desk.agent(project).claim_falsely()
    monitor = desk.monitor(env=model_server.env(), until="Agents 3")
    for asked, (project, key) in enumerate([("shop", "e"), ("billing", "e"), ("search", "v")], 1):
        tmux.type(monitor, f"/{project}\r")
        tmux.wait_for_text(monitor, "Agents 1 of 3")
        tmux.press(monitor, key)
        wait_for(lambda asked=asked: len(model_server.requests) == asked)
        tmux.press(monitor, "Escape")
        tmux.wait_for_text(monitor, "Agents 3")
    assert len(loaders()) == 1
    for pane in (monitor, *desk.shadows()):
        tmux.run("kill-pane", "-t", pane)
    wait_for(lambda: not loaders())
