import time
from pathlib import Path

import pytest
from msgspec.structs import replace
from pytest_textual_snapshot import SVGImageExtension

from ait.config import Settings
from tests.support.findings import find
from tests.tui import scenes
from tests.tui.scenes import CAST, CONCERNS, NOW

SNAPSHOTS = Path(__file__).parents[2] / "snapshots"
# The plugin has no setting for where it keeps its pictures.
SVGImageExtension.dirname = classmethod(lambda cls, test_location: str(SNAPSHOTS / test_location.basename))


@pytest.fixture(autouse=True)
def fixed_clock(home, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: NOW)
    monkeypatch.setattr(time, "localtime", time.gmtime)


@pytest.fixture
def concerned(tmux):
    """A monitor on one agent, with three concerns in the real store."""
    tmux.start("cat")
    board = scenes.board(CAST[:1], socket=tmux.socket, settings=Settings(clipboard="tmux"))
    findings = [replace(concern, check="a-check", key=concern.region, id=0) for concern in reversed(CONCERNS)]
    find(board.server.store, CAST[0], *findings)
    return board
