"""A real agent on another machine, behind a real sshd."""

import os
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.lab import scenarios
from tests.lab.lab import Lab
from tests.support.desk import Desk
from tests.support.other_machine import OtherMachine, why_not


@pytest.mark.skipif(bool(why_not()), reason="OpenSSH is not installed")
def test_a_remote_agent_is_checked_reviewed_with_its_own_account_and_answered(tmux, tmp_path, monkeypatch):
    with (
        tempfile.TemporaryDirectory(prefix="ait-", dir="/tmp", ignore_cleanup_errors=True) as folder,
        closing(OtherMachine(Path(folder))) as devbox,
        closing(Desk(tmux, tmp_path)) as desk,
        closing(Lab(devbox.home, devbox.tmux)) as there,
    ):
        pane = there.start("claude", "--permission-mode", "acceptEdits")
        monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
        monitor = desk.monitor(size=(200, 50), env={"AIT_HOSTS": "devbox"}, until="devbox:shop")
        there.prompt(pane, "fix the failing tests")
        tmux.wait_for_text(monitor, "✗ 1")

        tmux.press(monitor, "e")
        tmux.wait_for_text(monitor, scenarios.CONCERN, 120)

        there.submit(pane, "run the migration")
        tmux.wait_for_text(monitor, "1 waiting")
        there.wait_until_answerable("claude", pane)
        tmux.wait_for_text(monitor, "Do you want")
        tmux.press(monitor, "i", "Enter")
        there.wait(pane, there.finished)
        assert devbox.wire.connections == 1
