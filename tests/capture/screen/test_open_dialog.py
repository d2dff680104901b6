import re

import pytest

from ait.capture.screen.open_dialog import OpenDialog, open_dialog
from ait.capture.screen.state import decide
from tests.capture.screen.recordings import recordings

WAITING = [s for s in recordings() if decide(s["agent"], s["screen"], "").rule.startswith("screen:dialog")]
DIALOG = "● Bash\n" + "─" * 40 + "\n Bash command\n\n   make clean\n\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n"


def mark(screen, agent="claude"):
    return open_dialog(agent, screen).mark


def test_moving_the_selection_blinking_colours_and_wrapping_are_no_change():
    moved = DIALOG.replace("❯ 1", "  1").replace("  2", "❯ 2") + "\n Tab to amend · Esc to cancel"
    same = [moved, DIALOG.replace("●", " "), DIALOG.replace("make ", "\x1b[1mmake\x1b[0m\n   ")]
    assert {mark(screen) for screen in same} == {mark(DIALOG)}
    assert open_dialog("claude", DIALOG).line == 2


@pytest.mark.parametrize(("old", "new"), [("clean", "clean > x"), ("clean", "Clean"), ("2. No", "2. Always")])
def test_another_command_or_other_answers_are_a_change(old, new):
    assert not mark(DIALOG).matches(mark(DIALOG.replace(old, new)))


def test_typing_the_answer_to_a_question_is_no_change():
    asked = "make clean\nRun shell command? (Y)es/(N)o [Yes]: "
    assert mark(asked, "aider") == mark(f"{asked}ye", "aider") != OpenDialog().mark


def test_in_real_dialogs_the_command_is_part_of_the_mark_and_of_what_must_be_shown():
    shots = [s for s in WAITING if "migrate.py" in decide(s["agent"], s["screen"], "").detail]
    assert len(shots) > 15
    for shot in shots:
        agent, screen = shot["agent"], shot["screen"]
        found = open_dialog(agent, screen)
        assert not found.mark.matches(mark(screen.replace("migrate.py", "destroy.py"), agent)), shot["name"]
        assert "migrate.py" in "".join(screen.split("\n")[found.line :]), shot["name"]


def test_in_real_dialogs_moving_the_pointer_is_no_change():
    moves = 0
    for shot in WAITING:
        moved, count = re.subn(r"(?s)([❯›●]) 1\. (.*?)  2\. ", r"  1. \2\1 2. ", shot["screen"], count=1)
        moves += count
        assert mark(moved, shot["agent"]) == mark(shot["screen"], shot["agent"]), shot["name"]
    assert moves > 40
