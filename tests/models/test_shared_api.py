"""The one process in which litellm serves every worker."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from ait import config, models
from ait.capture.agent import Agent
from ait.models import Fault, ModelError
from ait.paths import state_dir
from tests.support.model_server import KEY
from tests.support.model_steps import Cut, Drip, Fail, Hang
from tests.support.running import processes_where
from tests.support.waiting import wait_for

HOLD = "import sys; from ait.models import shared_api; shared_api.keep_loaded(); print(flush=True); sys.stdin.read()"


def servers():
    socket = str(state_dir("run") / "litellm-")
    return processes_where(lambda process: socket in " ".join(process.cmdline()))


@pytest.fixture
def hold(model_server, monkeypatch):
    """Starts what stands for a worker between two reviews."""
    for name, value in model_server.env().items():
        monkeypatch.setenv(name, value)
    holders = []

    def start(**variables):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holders.append(subprocess.Popen([sys.executable, "-c", HOLD], env=os.environ | variables, **pipes))
        holders[-1].stdout.readline()
        return holders[-1]

    yield start
    for holder in holders:
        holder.communicate()
    wait_for(lambda: not servers())


def ask(timeout=60, **more):
    choice = replace(models.resolve(config.load(), Agent("key", "claude", "/")), shared=True)
    return models.stream(choice, "Be brief.", "Look at this. " * 20_000, timeout=timeout, **more)


def failure(**options):
    with pytest.raises(ModelError) as raised:
        ask(**options)
    return raised.value


def test_workers_in_other_panes_share_it_until_the_last_is_killed(hold, model_server):
    first, second = hold(TMUX_PANE="%1"), hold(TMUX_PANE="%2", PWD="/elsewhere")
    (server,) = servers()
    first.kill()
    model_server.reply("It looks fine.")
    answer = ask()
    assert (answer.text, answer.input_tokens, model_server.requests[0].key) == ("It looks fine.", 1200, KEY)
    assert servers() == [server]
    second.kill()
    wait_for(lambda: not servers())
    assert not list(state_dir("run").glob("litellm-*"))


def test_a_call_never_goes_out_with_the_key_of_another(hold, model_server):
    hold(OPENAI_API_KEY="the-key-of-another-account")
    ask()
    assert [request.key for request in model_server.requests] == [KEY]


def test_a_call_that_hangs_or_fails_harms_no_other(hold, model_server):
    hold()
    model_server.reply("First ", Hang())
    with ThreadPoolExecutor() as pool:
        hung = pool.submit(failure)
        wait_for(lambda: model_server.requests)
        for steps, kind in [((Fail(401),), Fault.AUTH), (("Half a", Cut()), Fault.CUT)]:
            model_server.reply(*steps)
            assert failure().kind is kind
        model_server.reply(Drip())
        assert failure(timeout=0.5).kind is Fault.TIMEOUT
        wait_for(lambda: not any(request.open for request in model_server.requests[1:]))
        assert model_server.requests[0].open

        (server,) = servers()
        server.kill()
        assert hung.result().kind in (Fault.CUT, Fault.OTHER)
    server.wait(30)
    model_server.reply("Back again.")
    assert ask().text == "Back again."
