import json
import os
import shlex
import tempfile
from pathlib import Path

import pytest

from ait.config import Host, Settings
from ait.monitor.board import Board
from ait.monitor.feed import Duty
from ait.monitor.places import Machines
from tests.support.other_machine import OtherMachine, why_not


@pytest.fixture
def devbox(home, monkeypatch):
    if reason := why_not():
        pytest.skip(reason)
    with tempfile.TemporaryDirectory(prefix="ait-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        os.chmod(folder, 0o755)
        machine = OtherMachine(Path(folder))
        monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
        yield machine
        machine.close()


@pytest.fixture
def watch(tmux, tmp_path):
    """Starts a board with no screen. Its `given()` are the project and the state of each alert so far."""
    started, file = [], tmp_path / "alerts"
    file.touch()
    settings = Settings(notify="off", notify_command=("sh", "-c", f"(cat; echo) >>{shlex.quote(str(file))}"))

    def given():
        events = map(json.loads, filter(None, file.read_text().split("\n")[:-1]))
        return sorted((event["project"], event["state"]) for event in events)

    def start(*hosts):
        board = Board.of(Machines([tmux], hosts or [Host("devbox")]), settings, Duty.HEADLESS)
        board.given = given
        started.append(board)
        board.start()
        board.start_the_rest()
        return board

    yield start
    for board in started:
        board.stop()
        assert board.crash is None
