"""Rows from several machines, and hosts that are not answering."""

import pytest
from msgspec.structs import replace

from ait.config import Host
from ait.monitor.board import Board
from ait.monitor.feed import Duty, View
from ait.monitor.remote import values
from ait.monitor.remote.failures import why_it_ended
from ait.monitor.remote.host import RemoteHost
from tests.tui import scenes
from tests.tui.scenes import CAST, SCREEN

SIZES = {"wide": (160, 40), "80x24": (80, 24), "mini": (40, 30)}


class StillHost(RemoteHost):
    def __init__(self, name, rows=None, trouble="", **more):
        super().__init__(Host(name))
        rows = rows and tuple(replace(values.placed(row, name), cut_off=bool(trouble)) for row in rows)
        self._view = View(rows, trouble=trouble, **more)

    def start_the_rest(self):
        """No link: it shows what it was given."""


def board(troubled):
    rows, here = scenes.board().rows(), scenes.board([CAST[0], CAST[5]])
    hosts = [
        StillHost("devbox", rows[1:3], preview=(CAST[1].pane.id, SCREEN)),
        StillHost("me@gpu-01", rows[3:5], "It has stopped answering." if troubled else ""),
    ]
    if troubled:
        refusal = why_it_ended(Host("build"), 255, "dev@build: Permission denied (publickey).")
        hosts += [StillHost("build", (), str(refusal)), StillHost("far")]
    return Board(here.tmux, here.settings, {"": here.server} | {each.host.name: each for each in hosts}, Duty.ONLOOKER)


@pytest.mark.parametrize(
    ("state", "size"), [("live", "wide"), ("troubled", "wide"), ("troubled", "80x24"), ("troubled", "mini")]
)
def test_hosts(snap_compare, state, size):
    app = scenes.monitor(board(state == "troubled"), mini=size == "mini")
    assert snap_compare(app, terminal_size=SIZES[size])
