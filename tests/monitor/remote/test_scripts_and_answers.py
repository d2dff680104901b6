"""`ait wait`, alerts' words and answering, with the agent behind a real sshd."""

import json

from tests.support.waiting import wait_for


def test_wait_tells_the_two_machines_panes_apart_and_is_masked_over_there(desk, devbox):
    secret = "plum-" + "q7w3" * 4
    desk.agent("here")
    (devbox.desk.project("there") / ".env").write_text(f"DEPLOY_TOKEN={secret}\n")
    devbox.desk.agent("there").cue("ask", f"./deploy {secret}")
    done = desk.ait("wait", "--host", "devbox", "--pane", "%0", "--until", "waiting", "--timeout", "60", "--json")
    event = json.loads(done.stdout)
    assert (done.returncode, event["host"], event["project"]) == (0, "devbox", "there")
    assert event["detail"].startswith("Run: ./deploy [masked")


def test_a_dialog_is_answered_there(desk, tmux, devbox):
    agent = devbox.desk.agent()
    agent.cue("ask", "make")
    monitor = desk.monitor(size=(80, 24), env={"AIT_HOSTS": "devbox"}, until="2. No")
    tmux.press(monitor, "i", "Enter")
    assert wait_for(lambda: agent.received, explain=lambda: tmux.screen(monitor)) == b"\r"
    agent.cue("resume")
    tmux.wait_for_text(monitor, "Agents 1")
