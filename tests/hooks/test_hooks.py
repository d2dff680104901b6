"""Installing the hooks, and what the installed command does."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from ait.capture import processes
from ait.capture.agent import Sighting, State
from ait.capture.panes.listing import Pane
from ait.capture.sessions import joining
from ait.cli.app import app
from ait.config import config_file
from ait.hook import note_file, notes_folder
from ait.hooks import install as hooks
from ait.hooks import json_text

THEIRS = {"hooks": [{"type": "command", "command": "say done"}]}
USUAL = {"theme": "dárk", "hooks": {"Stop": [THEIRS], "PreToolUse": []}, "a": 1.50}
FILES = {
    "usual": json.dumps(USUAL, indent=2, ensure_ascii=False) + "\n",
    "four spaces": json.dumps(USUAL, indent=4),
    "tabs, crlf and bom": "\ufeff" + json.dumps(USUAL, indent="\t").replace("\n", "\r\n") + "\r\n",
    "one line": json.dumps(USUAL),
    "comments": '{\n  // mine\n  "url": "http://x/*", /* a } */\n  "list": [1, 2] // last\n}\n',
}


def ait(*words):
    return CliRunner().invoke(app, ["hooks", *words])


def write_settings(home, text, agent="claude"):
    path = home / f".{agent}/settings.json"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def text_of(path):
    return path.read_bytes().decode()


@pytest.mark.parametrize("text", [*FILES.values(), "", "{}", '{"hooks": {"Stop": []}}'])
def test_installing_only_adds_twice_is_once_and_uninstalling_restores_every_byte(home, text):
    path = write_settings(home, text)
    assert ait("install", "claude").exit_code == 0
    installed = text_of(path)
    rest = iter(installed)
    assert all(character in rest for character in text)
    assert {"SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"} <= json_text.parse(installed)["hooks"].keys()
    assert "already" in ait("install", "claude").output
    assert text_of(path) == installed
    ait("uninstall")
    assert text_of(path) == text


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_what_is_added_is_laid_out_like_the_rest(home, indent):
    path = write_settings(home, json.dumps(USUAL, indent=indent).replace("\n", "\r\n"))
    ait("install", "claude")
    assert text_of(path) == json.dumps(json.loads(text_of(path)), indent=indent).replace("\n", "\r\n")


@pytest.mark.parametrize("name", FILES)
def test_uninstalling_keeps_what_the_user_changed_meanwhile(home, name):
    path = write_settings(home, FILES[name])
    ait("install", "claude")
    write_settings(home, text_of(path).replace("{", '{"new": 1,', 1))
    ait("uninstall", "claude")
    assert text_of(path) == FILES[name].replace("{", '{"new": 1,', 1)


def test_a_hook_that_the_user_put_beside_ours_stays(home):
    path = write_settings(home, "{}")
    ait("install", "claude")
    settings = json.loads(text_of(path))
    settings["hooks"]["Stop"][0]["hooks"] += THEIRS["hooks"]
    write_settings(home, json.dumps(settings, indent=2))
    ait("uninstall")
    assert text_of(path) == json.dumps({"hooks": {"Stop": [THEIRS]}}, indent=2)


def test_installing_from_another_place_replaces_the_old_command(home, monkeypatch):
    path = write_settings(home, FILES["usual"])
    ait("install", "claude")
    monkeypatch.setattr(sys, "executable", str(home / "my tools/python"))
    ait("install", "claude")
    assert text_of(path).count("ait.hook") == text_of(path).count("\\\"$HOME\\\"/'my tools/python'") == 4
    ait("uninstall")
    assert text_of(path) == FILES["usual"]


def test_settings_that_we_made_are_removed_again(home):
    ait("install", "claude", "gemini")
    assert hooks.installed("claude") and hooks.installed("gemini")
    ait("uninstall")
    assert [path for path in home.rglob("*") if path.name not in (".local", "state")] == []


def test_the_config_folder_a_link_and_the_files_mode_are_honoured(home, tmp_path, monkeypatch):
    real = tmp_path / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o640)
    (tmp_path / "settings.json").symlink_to(real)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    ait("install", "claude")
    assert "ait.hook" in real.read_text() and real.stat().st_mode & 0o777 == 0o640
    assert (tmp_path / "settings.json").is_symlink() and not (home / ".claude").exists()


@pytest.mark.parametrize("text", ['{"a": 1,\n', "[]", '{"hooks": []}', '{"hooks": {"Stop": "x"}}'])
def test_a_broken_file_is_named_and_left_alone_and_the_other_agent_is_served(home, text):
    broken, _ = write_settings(home, text), write_settings(home, "{}", "gemini")
    result = ait("install")
    assert (result.exit_code, text_of(broken)) == (2, text)
    assert str(broken) in result.stderr and hooks.installed("gemini")


@given(
    settings=st.dictionaries(st.text('a"/*\\,}'), st.lists(st.text('"/*\\,]'), max_size=2), max_size=3),
    indent=st.sampled_from([None, 0, 2, "\t"]),
)
def test_adding_and_removing_a_member_are_opposites(settings, indent):
    text = json.dumps(settings, indent=indent)
    added = json_text.add(text, (), [1], "new")
    assert json.loads(added) == settings | {"new": [1]}
    assert json_text.remove(added, ["new"]) == text
    for key in settings:
        assert json.loads(json_text.remove(text, [key])) == {k: v for k, v in settings.items() if k != key}


@pytest.fixture
def fire(home, tmp_path):
    """Run an installed hook as Gemini CLI does. This process stands in for the agent."""
    ait("install", "gemini")
    installed = json.loads((home / ".gemini/settings.json").read_text())["hooks"]
    (tmp_path / "json.py").write_text("raise SystemExit('the repository was imported')")

    def fire(event, session="s", stdin=None, **env):
        payload = stdin or json.dumps(
            {"session_id": session, "transcript_path": f"{tmp_path}/{session}", "prompt": "psst"}
        )
        command = installed[event][0]["hooks"][0]["command"]
        done = subprocess.run(
            command, shell=True, input=payload.encode(), capture_output=True, cwd=tmp_path, env=os.environ | env
        )
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")

    return fire


def this_agent():
    return Sighting(Pane("%1", os.getpid()), "gemini", processes.process(os.getpid()), "/shop")


def test_hooks_give_the_session_and_a_state_that_does_not_go_stale(fire, tmp_path):
    agent = this_agent()
    fire("SessionStart")
    assert (joining.join([agent])["%1"].path, joining.status(agent)) == (f"{tmp_path}/s", None)
    fire("BeforeAgent")
    assert "psst" not in joining.status_file(agent).read_text()
    note = json.loads(note_file(os.getpid()).read_text())
    for shift, expected in ((100, State.WORKING), (-2, None)):
        note_file(os.getpid()).write_text(json.dumps(note | {"time": note["time"] + shift}))
        assert getattr(joining.status(agent), "state", None) is expected
    fire("AfterAgent")
    assert joining.status(agent).state is State.IDLE
    (tmp_path / "s").touch()
    os.utime(tmp_path / "s", (0, note["time"] + 100))
    assert joining.status(agent) is None


def test_the_end_of_an_earlier_session_does_not_undo_the_next_ones_start(fire):
    fire("SessionStart", "next")
    fire("SessionEnd", "earlier")
    assert joining.join([this_agent()])["%1"].id == "next"
    fire("SessionEnd", "next")
    assert joining.join([this_agent()]) == {}


def test_a_killed_agents_note_is_cleared_away(fire):
    gone = subprocess.Popen(["true"])
    gone.wait()
    note_file(gone.pid).write_text("{}")
    fire("SessionStart")
    assert list(notes_folder().iterdir()) == [note_file(os.getpid())]


def test_a_hook_stays_silent_on_bad_input_with_nowhere_to_write_and_in_our_reviewer(fire):
    for stdin in ("not json", "[]", "{}"):
        fire("SessionStart", stdin=stdin)
    fire("SessionStart", XDG_STATE_HOME="/dev/null")
    fire("SessionStart", AIT_ROLE="reviewer")
    assert list(notes_folder().iterdir()) == []


def test_the_hook_loads_no_library():
    code = "import sys, ait.hook; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"click", "msgspec", "subprocess", "ait.config"}.isdisjoint(loaded)


def test_only_the_agents_own_environment_can_switch_auto_shadow_on(desk):
    def start_hook(pid, **added):
        inherited = processes.environ(pid) | added
        subprocess.run([sys.executable, "-m", "ait.shadow.pane.auto_start", str(pid)], env=inherited, check=True)
        return desk.shadows().values()

    agent = desk.agent()
    pid = int(desk.tmux.show(agent.pane, "#{pane_pid}"))
    assert list(start_hook(pid, AIT_AUTO_SHADOW="true")) == []
    config_file().parent.mkdir(parents=True)
    config_file().write_text('auto_shadow = true\nmodel = "none"\n')
    assert list(start_hook(pid)) == [agent.pane]
