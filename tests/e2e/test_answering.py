"""Typing mode on a dialog."""

from ait.capture.screen.open_dialog import open_dialog
from ait.capture.tracking.survey import survey
from ait.config import Settings
from ait.monitor.answering import answer
from tests.support.waiting import wait_for

LONG = " ".join(f"--step-{number}" for number in range(12))


def asking(desk, tmux, command, **options):
    agent = desk.agent(**options)
    agent.cue("prompt", "go")
    agent.cue("ask", command)
    tmux.wait_for_text(agent.pane, "Esc to cancel")
    return agent


def test_the_whole_dialog_shows_and_the_mode_ends_with_it_dropping_what_is_typed_on(desk, tmux):
    agent = asking(desk, tmux, f"deploy {LONG}")
    for _ in range(4):
        desk.agent("other")
    monitor = desk.monitor(size=(80, 24), until="1 waiting")
    tmux.press(monitor, "i")
    wait_for(lambda: all(word in tmux.screen(monitor) for word in ("TYPING", "Bash command", *LONG.split(), "2. No")))
    tmux.press(monitor, "Down", "Enter")
    wait_for(lambda: agent.received == b"\x1b[B\r")
    agent.cue("resume")
    tmux.wait_for_text(monitor, "ANSWERED")
    tmux.type(monitor, "xy quit")
    tmux.wait_for_text(monitor, "Agents 5")
    assert (agent.received, agent.pane in tmux.panes()) == (b"\x1b[B\r", True)


def test_no_key_is_passed_until_a_tall_dialog_has_been_paged_through(desk, tmux):
    agent = asking(desk, tmux, "\r\n   ".join(f"step {number}." for number in range(25)))
    monitor = desk.monitor(size=(80, 24), until="1 waiting")
    tmux.press(monitor, "i")
    tmux.wait_for_text(monitor, "pgup shows it")
    tmux.press(monitor, "1")
    tmux.wait_for_text(monitor, "Not sent")
    tmux.press(monitor, "PPage")
    tmux.wait_for_text(monitor, "step 0.")
    tmux.press(monitor, "2")
    assert wait_for(lambda: agent.received) == b"2"


def test_a_key_typed_ahead_of_a_hidden_preview_is_not_passed(desk, tmux):
    agent = asking(desk, tmux, "make")
    monitor = desk.monitor("minimonitor", size=(40, 24), until="1 waiting")
    tmux.press(monitor, "i", "1")
    wait_for(lambda: all(text in tmux.screen(monitor) for text in ("Not sent", "2. No")))
    tmux.press(monitor, "2")
    assert wait_for(lambda: agent.received) == b"2"


def test_the_source_checks_the_dialog_just_before_it_sends(desk, tmux):
    agent = asking(desk, tmux, "make")
    (found,) = survey(tmux, Settings())
    mark = open_dialog("claude", tmux.screen(agent.pane)).mark
    assert answer(tmux, found, [("Down", True)], mark) == 1
    agent.cue("ask", "make clean")
    tmux.wait_for_text(agent.pane, "   make clean")
    assert answer(tmux, found, [("Enter", True)], mark) == 0
    assert wait_for(lambda: agent.received) == b"\x1b[B"
