import os
import shlex
import shutil
import sys

import pytest
from msgspec.structs import replace

from ait.capture import processes
from ait.capture.panes import discovery, listing
from ait.capture.panes.listing import Pane
from ait.config import DeclaredAgent, Settings
from tests.capture.screen.recordings import recording, recordings
from tests.support.waiting import wait_for


@pytest.fixture
def install(tmp_path):
    """Put a program at a path: a script if given one, else a copy of `cat`, which waits as an agent does."""

    def install(name, script=None):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if script:
            path.write_text(script)
        else:
            shutil.copy(shutil.which("cat"), path)
        path.chmod(0o755)
        return str(path)

    return install


@pytest.fixture
def run(tmux, tmp_path):
    """Type a command into a shell. Return its pane once a process runs whose first word ends in `until`."""

    def run(command, until):
        pane_id = tmux.start("sh", "-i", cwd=tmp_path)
        tmux.press(pane_id, command, "Enter")
        pid = int(tmux.show(pane_id, "#{pane_pid}"))

        def started():
            found = filter(None, map(processes.process, processes.descendants(pid)))
            return any(process.argv and process.argv[0].endswith(until) for process in found)

        wait_for(started, explain=lambda: tmux.screen(pane_id))
        return next(pane for pane in listing.list_panes(tmux) if pane.id == pane_id)

    return run


def identify(pane, **settings):
    return discovery.identify(pane, Settings(**settings))


def test_finds_the_agent_past_its_launchers_with_its_own_folder(system, run, install, tmp_path):
    native = install("lib/vendor/codex")
    launcher = install("bin/codex", f"#!/bin/sh\ncd lib\n{native}\ntrue\n")
    found = identify(run(f"env A=1 sh -c '{launcher}; true'", until="vendor/codex"))
    assert (found.agent, found.process.argv, found.cwd) == ("codex", (native,), str(tmp_path.resolve() / "lib"))


def test_finds_a_versioned_binary_through_a_link_of_any_name(system, run, install, tmp_path):
    (tmp_path / "helper").symlink_to(install("share/claude/versions/2.1.34"))
    assert identify(run("./helper", until="helper")).agent == "claude"


def test_finds_a_script_through_a_relative_link(system, run, install, tmp_path):
    (tmp_path / "g").symlink_to(install("node_modules/@google/gemini-cli/dist/index.js", "input()"))
    assert identify(run(f"{sys.executable} g", until=sys.executable)).agent == "gemini"


def test_still_finds_an_agent_that_has_updated_itself(run, install, tmp_path):
    binary = install("bin/claude.exe")
    (tmp_path / "helper").symlink_to(binary)
    pane = run("./helper", until="helper")
    os.remove(binary)
    assert identify(pane).agent == "claude"


def test_an_agent_that_another_one_runs_does_not_take_its_place(system, run, install):
    outer = install("bin/claude", f"#!/bin/sh\n{install('bin/codex')}\ntrue\n")
    assert identify(run(outer, until="codex")).agent == "claude"


def test_a_mention_is_not_listed(system, run, install):
    assert identify(run(f"tail -f {install('claude', 'text')}", until="tail")) is None


@pytest.mark.parametrize("command", ["{} > log", "{} | wc", "{} pipe &"])
def test_one_that_does_not_draw_in_the_pane_is_not_listed(system, run, install, tmp_path, command):
    if system == "portable" and not command.endswith("&"):
        pytest.skip("only /proc tells where output goes")
    os.mkfifo(tmp_path / "pipe")
    assert identify(run(command.format(install("claude")), until="claude")) is None


def test_a_suspended_agent_gives_way_to_the_one_in_front(system, tmux, run, install):
    pane = run(install("claude"), until="claude")
    tmux.press(pane.id, "C-z")
    wait_for(lambda: identify(pane) is None)
    tmux.press(pane.id, install("codex"), "Enter")
    assert wait_for(lambda: identify(pane)).agent == "codex"


def test_declared_agents(run, install):
    pane = run(install("Robo.exe"), until="Robo.exe")
    assert identify(pane) is None
    assert identify(pane, agents={"robo": DeclaredAgent()}).agent == "robo"
    assert identify(pane, agents={"Claude": DeclaredAgent(("/opt/robo",))}).agent == "claude"


def test_a_tag_names_a_local_program_or_a_remote_one(run, install):
    local = identify(replace(run(install("mystery"), until="mystery"), tag="Claude Code"))
    assert (local.agent, os.path.basename(local.process.exe)) == ("claude", "mystery")
    remote = identify(replace(run(install("ssh"), until="ssh"), tag="robo"))
    assert (remote.agent, remote.process) == ("robo", None)


@pytest.mark.parametrize("gateway", ["ssh", "docker"])
def test_an_agent_on_another_machine_is_known_by_its_screen(system, run, install, gateway):
    pane = run(f"sh -c {shlex.quote(install(gateway) + '; true')}", until=gateway)
    screen = recording("codex/idle-finished-turn")["screen"]
    assert identify(pane) is None
    assert discovery.hides_processes(pane)
    found = discovery.recognise(pane, screen)
    assert (found.agent, found.process) == ("codex", None)
    assert discovery.recognise(pane, screen.rstrip() + "\ndev@server:~/shop$ ") is None
    assert discovery.recognise(replace(pane, title="✳ Claude Code"), "Welcome to Claude Code\nis all it says") is None


@pytest.mark.parametrize("shot", ["idle-finished-turn", "waiting-shell-approval", "waiting-trust-dialog"])
def test_claude_is_found_behind_an_ssh_that_has_closed_its_standard_output(system, run, install, shot):
    pane = run(f"{install('ssh')} >/dev/null", until="ssh")
    assert discovery.hides_processes(pane)
    found = discovery.recognise(pane, recording(f"claude/{shot}")["screen"])
    assert (found.agent, found.process) == ("claude", None)


def test_a_remote_agent_stays_through_a_dialog_that_does_not_name_it_until_a_shell_shows():
    pane, dialog = Pane("%1", 2**22 + 1), "  Which one?\n\n  › 1. SQLite\n    2. PostgreSQL\n\n  enter to submit answer"
    assert discovery.recognise(pane, dialog) is None
    assert discovery.recognise(pane, dialog, known="codex").agent == "codex"
    assert discovery.recognise(pane, "~/shop on main\n❯ ", known="codex") is None


@pytest.mark.parametrize(("program", "title"), [("node", ""), ("renamed", "✳ Claude Code")])
def test_a_launcher_or_a_renamed_copy_is_known_by_its_screen_and_keeps_its_process(run, install, program, title):
    pane = replace(run(install(program), until=program), title=title)
    assert discovery.hides_processes(pane)
    found = discovery.recognise(pane, recording("claude/idle-finished-turn")["screen"])
    assert (found.agent, os.path.basename(found.process.exe)) == ("claude", program)


def test_a_shell_under_a_dead_agents_title_hides_nothing(run):
    assert not discovery.hides_processes(replace(run("bash --norc", until="bash"), title="✳ Claude Code"))


def test_no_recording_is_taken_for_another_agent():
    for shot in recordings():
        found = discovery.recognise(Pane("%1", 2**22 + 1, title=shot["pane_title"]), shot["screen"])
        assert found is None or found.agent == shot["agent"], shot["name"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"shadow_target": "%3"}, True),
        ({"window_name": "agent-shadow-16_2"}, True),
        ({"monitor": f"minimonitor:{os.getpid()}"}, True),
        ({"monitor": f"monitor:{2**22 + 1}"}, False),
        ({"window_name": "agent-pick-16"}, False),
    ],
)
def test_companions(fields, expected):
    assert discovery.is_shadow_or_monitor(Pane("%1", 1, **fields)) is expected


def test_a_run_keeps_its_pid_when_the_launcher_hands_over(run, install, tmux):
    native = install("lib/vendor/codex")
    pane = run(install("bin/codex", f"#!/bin/sh\nread go\n{native}\ntrue\n"), until="sh")
    launcher = wait_for(lambda: identify(pane))
    tmux.press(pane.id, "Enter")
    real = wait_for(lambda: (found := identify(pane)).process.argv == (native,) and found)
    assert real.launcher == launcher.launcher == launcher.process.pid != real.process.pid


def test_a_fresh_fork_of_the_agent_is_not_the_agent(run, install, monkeypatch):
    script = install("bin/gemini", "import os\nos.fork()\ninput()")
    pane = run(f"{sys.executable} {script}", until=sys.executable)
    parent = wait_for(lambda: identify(pane)).launcher
    (fork,) = wait_for(lambda: processes.children(parent))
    forked = processes.process(fork).started
    monkeypatch.setattr("time.time", lambda: forked + 0.02)
    assert identify(pane).process.pid == parent
