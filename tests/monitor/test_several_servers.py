import json

import pytest

from ait.config import Settings
from ait.monitor.board import Board
from ait.monitor.feed import Duty
from ait.monitor.places import Machines
from tests.support.desk import Desk
from tests.support.terminal import PrivateTmux
from tests.support.waiting import wait_for


@pytest.fixture
def second(desk, tmp_path):
    """A server named `second`, with an agent in a pane of the same id as the first server's."""
    (tmp_path / "second").mkdir()
    other = Desk(PrivateTmux("second"), tmp_path / "second")
    desk.agent("one")
    other.agent("two").claim_falsely()
    yield other
    other.tmux.run("kill-server")


def test_commands_list_both_and_the_doctor_names_the_other(desk, tmux, second):
    rows = json.loads(desk.ait("ls", "--json", "--socket", "second").stdout)
    assert [(row["socket"], row["host"], row["project"]) for row in rows] == [
        (tmux.socket, None, "one"),
        ("second", None, "two"),
    ]
    recaps = json.loads(desk.ait("recap", "--json", "--socket", "second").stdout)
    assert sorted(recap["project"] for recap in recaps) == ["one", "two"]
    assert "--socket second" in desk.ait("doctor").stdout
    assert "Give --socket once" in desk.ait("explain", "--pane", "%0", "--socket", "second").stderr


def test_an_action_goes_to_the_agents_own_server(tmux, second):
    second.tmux.start("cat")
    board = Board.of(Machines([tmux, second.tmux]), Settings(), Duty.ONLOOKER)
    board.start()
    try:
        wait_for(lambda: len(board.rows()) == 2)
        agent = board.rows()[1].agent
        board.source_of(agent).kill(agent)
        assert (tmux.panes(), second.tmux.panes()) == (["%0"], ["%1"])
    finally:
        board.stop()
