"""A folder's name is bytes, and need not be UTF-8."""

import os

from tests.support.waiting import wait_for


def test_e_opens_a_shadow_on_an_agent_in_such_a_folder(desk, tmux):
    agent = desk.agent(os.fsdecode(b"caf\xe9"))
    monitor = desk.monitor(until="1 idle", env={"AIT_MODEL": "none"})
    tmux.press(monitor, "e")
    tmux.wait_for_text(monitor, "Opened a shadow")
    (shadow,) = wait_for(desk.shadows)
    tmux.wait_for_text(shadow, "no model")
    assert desk.shadows() == {shadow: agent.pane}
    assert "fault" not in tmux.screen(shadow) + tmux.screen(monitor)
