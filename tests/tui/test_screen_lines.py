import re

import pytest

from ait.text import plain
from ait.tui.monitor.screen_lines import screen_lines
from tests.capture.screen.recordings import recordings


@pytest.mark.parametrize("width", [36, 76])
def test_no_word_of_a_real_dialog_is_lost(width):
    for shot in (shot for shot in recordings() if shot["state"] == "waiting" and shot["cols"] > 100):
        lines, _ = screen_lines(shot["screen"], width, 20)
        assert all(line.cell_length <= width for line in lines)
        shown = "".join(line.text for line in lines)
        assert re.findall(r"[!-~]", shown) == re.findall(r"[!-~]", plain(shot["screen"])), shot["name"]


def test_frames_shrink_and_words_wrap_under_their_indent():
    screen = f"╭{'─' * 58}╮\n│ {'Run it?':<57}│\n│   {'make clean && make install':<55}│"
    assert [line.text.rstrip() for line in screen_lines(screen, 20, 9)[0]] == [
        f"╭{'─' * 18}╮",
        "│ Run it?          │",
        "│   make clean &&",
        "│   make install",
    ]
