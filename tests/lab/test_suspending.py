import json
import os

from tests.support.terminal import run_ait


def test_a_shadow_stays_with_its_agent_through_ctrl_z_another_agent_and_fg(lab):
    pane = lab.start("claude", env=lab.seed("codex"), size=(260, 40))

    def listed():
        rows = json.loads(lab.ait("ls", "--json").stdout)
        return [(row["agent"], row["state"], row["shadow"], bool(row["transcript"])) for row in rows]

    def open_shadow():
        return lab.ait("shadow", "--pane", pane, "--model", "none").stdout.strip()

    def capture(shadow):
        inside = {"TMUX": lab.tmux.show(shadow, "#{socket_path},#{pid},0"), "TMUX_PANE": shadow}
        return run_ait("capture", env=os.environ | inside).stdout

    def suspend():
        lab.tmux.press(pane, "C-z")
        lab.wait(pane, lambda: lab.tmux.show(pane, "#{pane_current_command}") == "bash")

    lab.prompt(pane, "say hello to Ada")
    first = open_shadow()
    suspend()
    lab.tmux.press(pane, "clear; codex", "Enter")
    lab.wait_until_ready("codex", pane)
    lab.prompt(pane, "say hello to Bob")
    second = open_shadow()
    lab.wait(pane, lambda: listed() == [("codex", "idle", second, True), ("claude", "unknown", first, True)])
    assert [("Ada" in text, "Bob" in text) for text in map(capture, (first, second))] == [(True, False), (False, True)]

    suspend()
    lab.tmux.press(pane, "clear; fg %1", "Enter")
    lab.wait(pane, lambda: [row[:3] for row in listed()] == [("claude", "idle", first), ("codex", "unknown", second)])
    lab.prompt(pane, "say hello to Cy")
    assert ["Cy" in text for text in map(capture, (first, second))] == [True, False]
