"""Every test gets its own home, and can reach no tmux server, setting or key of the person who runs it."""

import contextlib
import os
import runpy
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ait.tmux.server import NoServerError
from tests.support.desk import Desk
from tests.support.model_server import ModelServer
from tests.support.terminal import PrivateTmux

pytest_plugins = ["tests.support.fixtures"]

settings.register_profile(
    "ait", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("ait")
# A shell ignores SIGINT for its background jobs, and the processes under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

KEPT = ("PATH", "PYTEST_", "TEXTUAL_SNAPSHOT", "PYENV_", "LD_LIBRARY_PATH")


PORTABLE = Path(__file__).parent / "support/portable"


def pytest_addoption(parser):
    parser.addoption("--portable", action="store_true", help="read processes as on macOS, in child processes too")


def pytest_configure(config):
    if config.getoption("portable"):
        runpy.run_path(str(PORTABLE / "sitecustomize.py"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, pytestconfig):
    for name in list(os.environ):
        if not name.startswith(KEPT):
            monkeypatch.delenv(name)
    for name in ("COLUMNS", "LINES"):  # readline exports them behind the back of os.environ
        os.unsetenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    # Not under tmp_path: a socket's path is limited to about 100 bytes.
    with tempfile.TemporaryDirectory(prefix="ait-", dir="/tmp") as sockets:
        values = {
            "HOME": folder,
            "TMUX_TMPDIR": sockets,
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/sh",
        }
        if pytestconfig.getoption("portable"):
            values["PYTHONPATH"] = PORTABLE
        for name, value in values.items():
            monkeypatch.setenv(name, str(value))
        yield folder


@pytest.fixture
def tmux(home):
    """A private server, which starts with its first pane."""
    server = PrivateTmux(os.path.join(os.environ["TMUX_TMPDIR"], "test"))
    yield server
    with contextlib.suppress(NoServerError):
        server.run("kill-server")


@pytest.fixture
def model_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def desk(tmux, tmp_path):
    desk = Desk(tmux, tmp_path)
    yield desk
    desk.close()
