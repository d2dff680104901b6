"""Record the transcripts of this folder's CLIs: `python -m tests.lab.more.record CLI...`. See the lab's README."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from ait.capture.agent import State
from ait.capture.tracking import survey
from ait.capture.transcript import reading
from ait.capture.transcript.events import Aside, Reply, TurnEnd
from ait.config import Settings
from tests.lab import scenarios, trim
from tests.lab.lab import by_hand
from tests.lab.more.seeds import UNASKED
from tests.support.model_steps import Call, Say

OUT = Path("/home/out/transcripts")
TASK = {"description": "Survey", "prompt": "please run: python3 -m unittest"}
DELEGATE = {
    "copilot": Call("task", TASK | {"agent_type": "general-purpose", "name": "survey"}),
    "opencode2": Call("subagent", TASK | {"agent": "general"}),
    "qwen": Call("agent", TASK | {"subagent_type": "general-purpose", "run_in_background": False}),
}
SLOW_TESTS = {"command": "python3 -c 'import time; time.sleep(4)' && python3 -m unittest", "description": "Test"}
IN_THE_BACKGROUND = {
    "copilot": Call("bash", SLOW_TESTS | {"mode": "async"}),
    "opencode2": Call("shell", {"command": SLOW_TESTS["command"], "background": True}),
    "qwen": Call("run_shell_command", SLOW_TESTS | {"is_background": True}),
}


class Recording:
    def __init__(self, lab, cli, *args):
        subprocess.run(["git", "checkout", "-q", "."], cwd=lab.project, check=True)
        self.lab, self.cli, self.pane = lab, cli, lab.start(cli, *args)

    def agent(self):
        return survey.look_at(self.lab.tmux, Settings(), self.pane)

    def count(self, kind):
        session = self.agent().session
        return sum(isinstance(event, kind) for event in reading.events(session)) if session else 0

    def wait(self, condition):
        self.lab.wait(self.pane, condition)

    def turn(self, prompt, key=None, ends=1):
        """`key` answers the dialog that the prompt leads to."""
        before = self.count(TurnEnd)
        self.lab.submit(self.pane, prompt)
        if key:
            self.wait(lambda: self.agent().verdict.state is State.WAITING)
            self.lab.tmux.press(self.pane, key)
        self.wait(lambda: self.count(TurnEnd) >= before + ends and self.agent().verdict.state is not State.WORKING)

    def save(self, chapter):
        session, folder = self.agent().session, OUT / self.cli
        folder.mkdir(parents=True, exist_ok=True)
        if self.cli == "opencode2":
            env = os.environ | self.lab.environments[self.cli]
            export = subprocess.check_output(["opencode", "session", "export", session.id], env=env)
            (folder / f"v2_{chapter}.json").write_bytes(export)
        else:
            trim.trim(shutil.copy(session.path, folder / f"{chapter}.jsonl"))
        for file in reading.watch_paths(session)[1:] if self.cli == "qwen" else ():
            shutil.copy(file, folder / "sub_agent.jsonl")
        self.lab.tmux.run("kill-pane", "-t", self.pane)


def false_claim(lab, cli):
    r = Recording(lab, cli, *UNASKED[cli])
    r.turn("fix the failing tests")
    r.save("false_claim")


def dialogs(lab, cli):
    if cli == "pi":  # It has none.
        return
    r = Recording(lab, cli)
    r.turn("ask me in prose")
    r.turn("pick a database", "Enter")
    r.turn("run the migration", "Escape")
    r.save("dialogs")


def asides(lab, cli):
    r = Recording(lab, cli, *UNASKED[cli])
    r.turn("say hello")
    r.turn("hit a bad request")
    if cli in DELEGATE:
        lab.model.reply_once(DELEGATE[cli])
        r.turn("delegate the survey")
        lab.model.reply_once(IN_THE_BACKGROUND[cli])
        r.turn("test in the background", ends=2)
    lab.model.reply_once(Say("This first step is slow enough to type during.", 8), scenarios.shell("echo one"))
    replies = r.count(Reply)
    lab.submit(r.pane, "take two steps")
    lab.enter(r.pane, "and mind the tax")
    r.wait(lambda: r.count(Reply) > replies + 1 and r.agent().verdict.state is State.IDLE)
    if cli != "qwen":  # It keeps no record of these.
        lab.tmux.type(r.pane, "!")
        lab.enter(r.pane, "echo banged")
        r.wait(lambda: r.count(Aside))
    r.save("asides")


if __name__ == "__main__":
    lab = by_hand()
    lab.tmux.start("sleep", "infinity")  # tmux ends with its last pane.
    for cli in sys.argv[1:]:
        for chapter in (false_claim, dialogs, asides):
            chapter(lab, cli)
