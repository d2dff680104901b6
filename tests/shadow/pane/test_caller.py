"""Which agent a command was typed in, where a daemon runs the commands of several."""

import os

import pytest

from ait.capture.agent import Agent, Session
from ait.errors import AitError
from ait.shadow.pane.caller import calling_agent


@pytest.fixture(autouse=True)
def under_the_daemon(monkeypatch):
    monkeypatch.setenv("CODEX_THREAD_ID", "ours")


def test_the_session_that_the_environment_names():
    agents = [Agent(id, "codex", os.getcwd(), Session("codex", id, "")) for id in ("other", "ours")]
    assert calling_agent(agents).key == "ours"


def test_before_a_first_prompt_it_is_the_only_such_agent_in_the_folder():
    agents = [Agent("a", "claude", os.getcwd()), Agent("b", "codex", os.getcwd()), Agent("c", "codex", "/elsewhere")]
    assert calling_agent(agents).key == "b"
    with pytest.raises(AitError, match="--pane"):
        calling_agent([*agents, Agent("d", "codex", os.getcwd())])
