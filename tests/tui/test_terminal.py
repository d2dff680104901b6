"""A monitor on a real terminal."""

import psutil

from tests.support.running import has_ended
from tests.support.terminal import AIT
from tests.support.waiting import wait_for


def test_a_byte_that_is_not_utf8_ends_nothing(tmux):
    monitor = tmux.start(*AIT, "monitor")
    tmux.wait_for_text(monitor, "No agent is running")
    tmux.press(monitor, "-H", "e9", "3f")
    tmux.wait_for_text(monitor, "Keys")
    tmux.press(monitor, "Escape")
    wait_for(lambda: "Keys" not in tmux.screen(monitor))


def test_a_monitor_that_ignores_the_hang_up_still_ends_with_its_terminal(tmux):
    tmux.start("cat")
    monitor = tmux.start("sh", "-c", 'trap "" HUP; exec "$@"', "sh", *AIT, "monitor")
    tmux.wait_for_text(monitor, "No agent is running")
    process = psutil.Process(int(tmux.show(monitor, "#{pane_pid}")))
    tmux.run("kill-pane", "-t", monitor)
    try:
        wait_for(lambda: has_ended(process), 20)
    finally:
        if not has_ended(process):
            process.kill()
