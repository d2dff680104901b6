import pytest

from ait.capture.agent import State
from ait.capture.screen.cleaning import clean
from ait.shadow.pane.hidden_run import HiddenRun
from tests.capture.screen.recordings import recording, recordings

PROMPTS = ["dev@box:~/shop$", "[dev@box shop]$", "box%", "/app #", "$", "dev@box ~/shop (main)>", "❯", "➜  shop ✗"]


@pytest.fixture
def idle():
    return clean(recording("codex/idle-finished-turn")["screen"])


@pytest.mark.parametrize("prompt", PROMPTS)
def test_the_run_stays_ended_once_the_shell_has_shown(idle, prompt):
    run = HiddenRun("codex")
    assert [run.has_ended(screen) for screen in (idle, f"{idle}\n{prompt}", idle)] == [False, True, True]


def test_a_second_run_between_two_looks_is_known_by_its_command_line(idle):
    run, first = HiddenRun("codex"), f"dev@box:~$ codex\n{idle}"
    assert not run.has_ended(first)
    assert not run.has_ended(f"  $ codex resume\n{first}")
    assert run.has_ended(f"{first}\ndev@box:~$ A=b codex resume\n{idle}")


def test_no_screen_of_a_running_agent_ends_it():
    running = [shot for shot in recordings() if shot["state"] in set(State) - {State.UNKNOWN}]
    assert running
    assert [shot["name"] for shot in running if HiddenRun(shot["agent"]).has_ended(clean(shot["screen"]))] == []
