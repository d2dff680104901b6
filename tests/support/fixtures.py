"""Fixtures that tests of several packages share."""

import os
import sys
from pathlib import Path

import pytest

from ait import config
from ait.shadow.review.job import ASKED, Job
from ait.shadow.review.reviewer import Reviewer
from ait.store import Store
from tests.support.machine import Machine
from tests.support.repository import Repository
from tests.support.scribe import Scribe
from tests.support.talk import Talk


@pytest.fixture
def store():
    store = Store()
    yield store
    store.close()


@pytest.fixture
def agent(tmp_path):
    return Scribe(tmp_path / "agent")


@pytest.fixture
def model(model_server, monkeypatch):
    """The scripted server, as the model that ait is set to use."""
    for name, value in model_server.env().items():
        monkeypatch.setenv(name, value)
    return model_server


@pytest.fixture
def quick_model(model, tmp_path, monkeypatch):
    """The same server behind a stand-in `claude -p`, which spares every child process litellm's slow import."""
    program = tmp_path / "bin/claude"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable} -S\n" + Path(__file__).with_name("relay.py").read_text())
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("AIT_MODEL", "cli/claude")
    monkeypatch.setenv("RELAY_PORT", str(model.server_port))
    return model


@pytest.fixture
def review(agent, store, model):
    """Reviews the agent in this process, each time as a newly started shadow would."""

    def run(listener=lambda message: None, settings=None, **order):
        job = Job(agent.observed(), config.load(**settings or {}), ASKED, **order).with_model()
        return Reviewer(store).run(job, listener)

    return run


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "shop")


@pytest.fixture
def talk(repo):
    return Talk(repo.root)


@pytest.fixture
def new_talk():
    return Talk


@pytest.fixture
def machine(home, monkeypatch):
    """Only its own programs are on the PATH, so that no real CLI can be started."""
    machine = Machine(home)
    machine.bin.mkdir()
    monkeypatch.setenv("PATH", str(machine.bin))
    yield machine
    machine.stop()
