"""Opening a shadow, its binding, and its end."""

import os
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from ait.capture.panes import binding
from ait.capture.tracking.survey import Observer
from ait.config import Settings
from ait.errors import AitError
from ait.shadow.pane import launch, supervisor
from ait.tmux.server import TmuxError
from tests.capture.screen.recordings import recording
from tests.support.running import has_ended
from tests.support.terminal import AIT, PrivateTmux, run_ait
from tests.support.waiting import wait_for


@pytest.fixture(autouse=True)
def no_model(home, monkeypatch):
    monkeypatch.setenv("AIT_MODEL", "none")


def found(tmux, agent):
    return Observer(tmux, Settings(), agent.pane).look()


def as_if_in(tmux, pane):
    return os.environ | {"TMUX": tmux.show(pane, "#{socket_path},#{pid},0"), "TMUX_PANE": pane}


ENDINGS = {
    "exit": lambda tmux, agent: agent.cue("exit"),
    "exit-to-shell": lambda tmux, agent: agent.cue("exit"),
    "remain-on-exit": lambda tmux, agent: agent.cue("exit"),
    "kill-pane": lambda tmux, agent: tmux.run("kill-pane", "-t", agent.pane),
    "kill-window": lambda tmux, agent: tmux.run("kill-window", "-t", agent.pane),
    "respawn": lambda tmux, agent: tmux.run("respawn-pane", "-k", "-t", agent.pane, "cat"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_shadow_closes_with_its_agent(desk, tmux, ending):
    tmux.start("cat")
    agent = desk.agent(in_shell=ending == "exit-to-shell")
    if ending == "remain-on-exit":
        tmux.run("set-option", "-g", "remain-on-exit", "on")
    shadow = desk.shadow(agent, env=os.environ | {"AIT_SHADOW_PLACEMENT": "window" if "window" in ending else "auto"})
    tmux.wait_for_text(shadow, "no model")
    process = psutil.Process(int(tmux.show(shadow, "#{pane_pid}")))
    family = [process, *process.children(recursive=True)]
    ENDINGS[ending](tmux, agent)
    wait_for(lambda: shadow not in tmux.panes())
    wait_for(lambda: all(map(has_ended, family)))


def test_the_portable_watch_sees_the_end_too(desk, tmux, monkeypatch):
    monkeypatch.delattr(os, "pidfd_open", raising=False)
    agent = desk.agent(in_shell=True)
    seen = found(tmux, agent)
    watch = supervisor.Supervisor(tmux, seen)
    assert not watch.has_ended()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(supervisor.wait_for_end, seen, watch.has_ended)
        agent.cue("exit")
        waiting.result(20)


def test_a_shadow_of_a_remote_agent_closes_when_the_far_shell_is_back(desk, tmux, tmp_path):
    ssh = shutil.copy(shutil.which("cat"), tmp_path / "ssh")
    screen, shell = tmp_path / "screen", tmp_path / "shell"
    screen.write_text(recording("codex/idle-finished-turn")["screen"].rstrip() + "\n")
    os.mkfifo(shell)
    pane = tmux.start(ssh, screen, shell, "-", size=(200, 60))
    wait_for(desk.ls)
    shadow = run_ait("--socket", tmux.socket, "shadow", "--pane", pane).stdout.strip()
    tmux.wait_for_text(shadow, "no model")
    shell.write_text("dev@server:~/shop$ ")
    wait_for(lambda: tmux.panes() == [pane])


def test_racing_launchers_make_one_shadow(desk, tmux):
    agent = desk.agent()
    seen = found(tmux, agent)
    with ThreadPoolExecutor(6) as pool:
        opened = list(pool.map(lambda _: launch.open_shadow(tmux, Settings(model="none"), seen).pane, range(6)))
    assert desk.shadows() == {opened[0]: agent.pane}
    assert len(set(opened)) == 1
    assert len(tmux.panes()) == 2
    assert [(row["pane"], row["shadow"]) for row in desk.ls()] == [(agent.pane, opened[0])]


def test_a_pane_that_cannot_be_stamped_is_killed(desk, tmux, home):
    class Refusing(PrivateTmux):
        def command_line(self, commands):
            if any("@aitask_shadow_target" in command for command in commands):
                raise TmuxError("no stamp")
            return super().command_line(commands)

    agent = desk.agent()
    with pytest.raises(AitError, match="no stamp"):
        launch.open_shadow(Refusing(tmux.socket), Settings(), found(tmux, agent))
    assert tmux.panes() == [agent.pane]
    assert not list(home.rglob("handoff-*"))


def test_a_shadow_whose_python_is_broken_says_why(desk, tmux, tmp_path, monkeypatch):
    agent = desk.agent()
    broken = tmp_path / "python"
    broken.write_text("#!/bin/sh\necho 'No module named ait'\nexec sleep 0.2\n")
    broken.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(broken))
    with pytest.raises(AitError, match="did not start: No module named ait"):
        launch.open_shadow(tmux, Settings(), found(tmux, agent))
    assert tmux.panes() == [agent.pane]


def test_a_shadow_that_fails_shows_why_until_its_agent_ends(desk, tmux):
    tmux.start("cat")
    agent = desk.agent()
    shadow = desk.shadow(agent, "--agent", "nonesuch")
    tmux.wait_for_text(shadow, "Press Enter to close")
    assert "nonesuch" in tmux.screen(shadow)
    agent.cue("exit")
    wait_for(lambda: shadow not in tmux.panes())


def test_a_repositorys_own_ait_package_is_not_run(desk, tmux):
    agent = desk.agent()
    (desk.project() / "ait").mkdir()
    (desk.project() / "ait/__init__.py").write_text("raise SystemExit('hijacked')")
    tmux.wait_for_text(desk.shadow(agent), "no model")


@pytest.mark.parametrize(
    ("placement", "columns", "width"),
    [
        ("auto", 200, 60),
        ("auto", 130, 49),
        ("auto", 101, 40),
        ("auto", 100, None),
        ("split", 70, 34),
        ("window", 200, None),
    ],
)
def test_the_shadows_width(placement, columns, width):
    assert launch.shadow_columns(Settings(shadow_placement=placement), columns) == width


def test_a_narrow_window_gives_the_shadow_its_own_and_keeps_the_focus(desk, tmux):
    agent = desk.agent("a #{pid} [b];", size=(80, 24))
    shadow = desk.shadow(agent)
    assert tmux.show(shadow, "#{window_name}|#{window_active}") == "shadow-a #{pid} [b];|0"
    assert tmux.show(agent.pane, "#{pane_width} #{window_active}") == "80 1"
    assert psutil.Process(int(tmux.show(shadow, "#{pane_pid}"))).cwd() == str(desk.project("a #{pid} [b];"))


def test_a_zoomed_agent_stays_zoomed(desk, tmux):
    agent = desk.agent()
    tmux.run("split-window", "-d", "-t", agent.pane, "cat")
    tmux.run("resize-pane", "-Z", "-t", agent.pane)
    desk.shadow(agent)
    assert tmux.show(agent.pane, "#{window_zoomed_flag} #{pane_active}") == "1 1"


def test_typed_in_an_agent_it_opens_that_agents_shadow_and_ignores_the_repositorys_variables(desk, tmux):
    other, agent = desk.agent(), desk.agent()
    agent.cue("shell", f"TMUX_PANE={other.pane} AIT_MODEL=openai/from-dotenv {shlex.join(AIT)} shadow")
    ((shadow, target),) = wait_for(desk.shadows).items()
    assert target == agent.pane
    tmux.wait_for_text(shadow, "no model")


def test_outside_any_agent_it_asks_for_a_pane(desk):
    desk.agent()
    done = desk.ait("shadow")
    assert (done.returncode, desk.shadows()) == (2, {})
    assert "--pane" in done.stderr


def test_capture_and_context_follow_the_stamp(desk, tmux):
    desk.agent("other").cue("prompt", "something else")
    agent = desk.agent()
    agent.claim_falsely()
    tmux.wait_for_text(agent.pane, "All tests pass")
    inside = as_if_in(tmux, desk.shadow(agent))
    captured = run_ait("capture", env=inside).stdout
    assert "fix the failing tests" in captured
    assert "something else" not in captured
    assert "+    return subtotal - percent / 100" in run_ait("context", env=inside).stdout


def test_the_binding_waits_for_a_fresh_stamp(desk, tmux, monkeypatch):
    agent, pane = desk.agent(), tmux.start("cat")

    class StampsLate(PrivateTmux):
        def run_all(self, *commands, **options):
            listing = super().run_all(*commands, **options)
            tmux.run("set-option", "-p", "-t", pane, "@aitask_shadow_target", agent.pane)
            return listing

    for name, value in as_if_in(tmux, pane).items():
        monkeypatch.setenv(name, value)
    assert binding.followed(StampsLate(tmux.socket)) == (agent.pane, "")


@pytest.mark.parametrize("case", ["outside", "unstamped", "inherited", "other-server", "respawned", "target-gone"])
def test_capture_never_guesses(desk, tmux, case):
    agent = desk.agent()
    pane = desk.shadow(agent) if case in ("respawned", "other-server") else tmux.start("cat")
    env = dict(os.environ) if case == "outside" else as_if_in(tmux, pane)
    if case == "inherited":
        tmux.run("set-option", "-g", "@aitask_shadow_target", agent.pane)
    elif case == "other-server":
        env["TMUX"] = f"{tmux.socket}-elsewhere,1,0"
    elif case == "respawned":
        tmux.run("respawn-pane", "-k", "-t", pane, "cat")
    elif case == "target-gone":
        tmux.run("set-option", "-p", "-t", pane, "@aitask_shadow_target", "%99")
    done = desk.ait("capture", env=env)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert [row["pane"] for row in desk.ls()] == [agent.pane]
