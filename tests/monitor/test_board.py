from ait.config import Settings
from ait.monitor.board import Board
from ait.monitor.feed import Duty
from ait.monitor.local_server import LocalServer
from ait.monitor.places import Machines
from tests.support.waiting import wait_for


def test_a_dialog_that_opens_before_the_first_paint_is_an_event(desk, tmux):
    agent, events = desk.agent(), []
    board = Board.of(Machines([tmux]), Settings(notify="off"), Duty.HEADLESS)
    board.alerts.listener = events.append
    board.start()
    try:
        agent.cue("ask", "make")
        wait_for(lambda: [row.word for row in board.rows()] == ["waiting"])
        board.start_the_rest()
        wait_for(lambda: [event.event for event in events] == ["waiting"])
    finally:
        board.stop()


def test_the_listener_hears_of_a_newcomer_even_if_its_record_never_comes(desk, tmux, monkeypatch):
    monkeypatch.setattr(LocalServer, "_record", lambda _: None)
    desk.agent()
    board, heard = Board.of(Machines([tmux]), Settings(notify="off"), Duty.HEADLESS), []
    board.listener = lambda: heard.append([bool(row.agent.session) for row in board.rows()])
    board.start()
    try:
        board.start_the_rest()
        wait_for(lambda: [True] in heard)
        desk.agent()
        wait_for(lambda: [True, True] in heard)
    finally:
        board.stop()
