"""A home in which stand-in agent CLIs are installed and started."""

import json
import os
import subprocess
import sys

from ait.capture import processes
from ait.capture.agent import Agent
from ait.capture.panes.listing import Pane

# Stands in for any CLI. Headless, it notes how it was called and then runs the Python in its prompt.
FAKE_CLI = """
import json, os, sys, time
def emit(**event): print(json.dumps(event), flush=True)
def say(text): emit(type="stream_event", event={"delta": {"text": text}})
def finish(**more): emit(type="result", **more)
if os.environ.get("AIT_ROLE") != "reviewer":
    print("ready", flush=True)
    sys.exit(sys.stdin.read())
files = {name: open(name).read() for name in os.listdir() if os.path.isfile(name)}
with open(os.path.join(os.environ["HOME"], "call.json"), "w") as note:
    json.dump({"argv": sys.argv, "env": dict(os.environ), "cwd": os.getcwd(), "files": files}, note)
exec(sys.stdin.read())
"""


class Machine:
    """A home with a project, where CLIs can be installed and started."""

    def __init__(self, home):
        self.home, self.project, self.bin = home, home / "shop", home / "bin"
        self.project.mkdir()
        self.running = []

    def install(self, name, folder=None):
        program = (folder or self.bin) / name
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text(f"#!{sys.executable} -S\n{FAKE_CLI}")
        program.chmod(0o755)
        return program

    def write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text, newline="")

    def start(self, name, *arguments, **env):
        """An agent at work in the project, installed off the PATH."""
        argv = [self.install(name, self.home / "elsewhere"), *arguments]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        child = subprocess.Popen(argv, cwd=self.project, env=os.environ | env, **pipes)
        self.running.append(child)
        child.stdout.readline()
        return Agent("key", name, str(self.project), pane=Pane("%1", 0), process=processes.process(child.pid))

    def stop(self):
        while self.running:
            self.running.pop().communicate()

    def transcript_of(self, name):
        return Agent("key", name, str(self.project))

    @property
    def call(self):
        return json.loads((self.home / "call.json").read_text())
