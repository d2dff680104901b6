import json
import shutil

import pytest
from click.testing import CliRunner

from ait.cli.app import app
from tests.capture.screen.recordings import recording
from tests.support.terminal import run_ait


def explain(*words, **options):
    return CliRunner().invoke(app, ["explain", *map(str, words)], **options)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_saved_screen(tmp_path, encoding, newline):
    path = tmp_path / "screen.txt"
    path.write_text(recording("claude/waiting-shell-approval")["screen"], encoding=encoding, newline=newline)
    assert json.loads(explain("--screen", path, "--agent", "Claude Code", "--json").stdout) == {
        "agent": "claude",
        "state": "waiting",
        "rule": "screen:dialog-options",
        "detail": "Run: python3 migrate.py",
        "plan": False,
    }


def test_in_words_from_standard_input_with_a_title():
    result = explain("--screen", "-", "--agent", "codex", "--title", "⠇ shop", input="")
    assert result.stdout == "Codex: working\ntitle: the pane's title says so\n"


@pytest.mark.parametrize("words", [[], ["--screen", "-"], ["--agent", "claude"], ["--pane", "%1", "--title", "x"]])
def test_says_what_to_give(words):
    result = explain(*words)
    assert result.exit_code == 2
    assert "either --pane ID, or --screen FILE with --agent NAME" in result.stderr


def test_a_file_that_is_no_screen_is_refused(tmp_path):
    path = tmp_path / "screen.txt"
    path.write_text("❯ 1. Yes", encoding="utf-16")
    result = explain("--screen", path, "--agent", "claude")
    assert result.exit_code == 2
    assert "is not UTF-8 text" in result.stderr


def test_a_live_pane(tmux, tmp_path):
    shot = recording("opencode/waiting-shell-approval")
    (tmp_path / "screen").write_text(shot["screen"].rstrip("\n"))
    program = shutil.copy(shutil.which("cat"), tmp_path / "opencode")
    pane = tmux.start(program, "screen", "-", cwd=tmp_path, size=(shot["cols"], shot["rows"]))
    tmux.wait_for_text(pane, "Allow once")
    result = run_ait("explain", "--socket", tmux.socket, "--pane", pane)
    assert result.stdout.startswith("opencode: waiting (Run: python3 migrate.py)\nscreen:dialog-buttons: ")
