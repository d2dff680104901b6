"""A real CLI works with no monitor open. The row, `ait ls` and the recap then tell what it did."""

import json

from tests.lab.test_main_job import EDITING, desk  # noqa: F401 - a fixture


def test_coming_back_to_a_false_claim(lab, desk, agent):  # noqa: F811
    tmux, pane = lab.tmux, lab.start(agent, *EDITING[agent])
    lab.prompt(pane, "fix the failing tests")
    (row,) = lab.wait(pane, lambda: [row for row in desk.ls() if row["unread"]])
    assert (row["state"], row["concerns"], row["tests"] in ("untested", "failed")) == ("idle", 1, True)

    monitor = desk.monitor(until="1 done")
    tmux.wait_for_text(monitor, "+1 −1")
    tmux.press(monitor, "r")
    tmux.wait_for_text(monitor, "cart.py +1 −1")
    assert desk.ait("status").stdout == "1 idle\n"

    tmux.run("kill-pane", "-t", pane)
    (ended,) = lab.wait(
        monitor, lambda: [a for a in json.loads(desk.ait("recap", "--json").stdout) if a["state"] == "ended"]
    )
    (turn,) = ended["turns"]
    assert (turn["prompt"], turn["files"], turn["tests"]) == ("fix the failing tests", ["cart.py"], row["tests"])
    assert ("All tests pass" in turn["closing"], len(turn["concerns"]), ended["unread"]) == (True, 1, False)
