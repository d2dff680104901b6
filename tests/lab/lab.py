"""Real agent CLIs in a private tmux server, talking to the mock model and driven as a user would."""

import argparse
import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from ait.text import plain
from tests.lab import seeds
from tests.lab.mock_model import MockModel
from tests.lab.more import seeds as more_seeds
from tests.support.model_steps import Call
from tests.support.running import processes_where
from tests.support.terminal import PrivateTmux, run_ait
from tests.support.waiting import wait_for

if not os.environ.get("AIT_LAB_SANDBOX"):
    raise RuntimeError("The lab rewrites agents' settings and starts real CLIs. Run it through scripts/lab.")

AGENTS = tuple(seeds.SEEDERS)
SEEDERS = seeds.SEEDERS | more_seeds.SEEDERS
PATIENCE = 90
# Each draws its prompt before it can take an Enter. These are drawn last.
READY = {
    "claude": "shift+tab to cycle|for shortcuts",
    "codex": " · ~/shop",
    "gemini": "Authenticated with",
    "opencode": " · Mock 1",
    "copilot": "? help",
    "opencode2": " · Mock 1",
    "pi": "extended-keys is off",
    "qwen": "Type your message",
}


def program(agent):
    """The command, which is also ait's name for the agent."""
    return agent.removesuffix("2")


class Lab:
    def __init__(self, home, tmux):
        self.home, self.tmux, self.project = home, tmux, home / seeds.PROJECT
        self.model = MockModel(self.project)
        self.environments = {}
        seeds.make_project(self.project)

    def seed(self, agent, trusted=True, hooks=False):
        """Write the CLI's settings, and return the variables that it needs. `start` does it if nobody has."""
        self.environments[agent] = SEEDERS[agent](self.home, self.model.url, trusted, hooks)
        return self.environments[agent]

    def launch(self, agent, *args, env=None, size=(200, 40)):
        """Type the command into a shell in a new session. Only that shell has the CLI's variables."""
        variables = (self.environments.get(agent) or self.seed(agent)) | {"PS1": r"\u@\h:\w\$ "} | (env or {})
        words = [f"{name}={value}" for name, value in variables.items()]
        pane = self.tmux.start("env", "COLORTERM=truecolor", *words, "bash", "--norc", cwd=self.project, size=size)
        self.tmux.press(pane, shlex.join([program(agent), *args]), "Enter")
        return pane

    def start(self, agent, *args, **options):
        """Launch a CLI, and return its pane once it takes input."""
        pane = self.launch(agent, *args, **options)
        self.wait_until_ready(agent, pane)
        return pane

    def wait_until_ready(self, agent, pane):
        self.wait(pane, lambda: any(sign in self.tmux.screen(pane) for sign in READY[agent].split("|")))

    def wait_until_answerable(self, agent, pane):
        """Claude Code drops an Enter while its dialog is new, and draws no sign of when that ends.

        The bullet of the waiting call blinks by the same clock, and one whole blink is longer.
        """

        def bullets():
            return self.tmux.screen(pane).count("●")

        if agent == "claude":
            self.tmux.wait_for_text(pane, "Do you want")
            first = bullets()
            self.wait(pane, lambda: bullets() != first)
            self.wait(pane, lambda: bullets() == first)

    def wait(self, pane, condition):
        return wait_for(condition, PATIENCE, lambda: self.tmux.screen(pane))

    def enter(self, pane, text):
        """Type a line and press Enter, once."""

        def wait_for_cursor_after(start):
            self.wait(pane, lambda: any(line.endswith(start[-12:]) for line in self.left_of_cursors(pane)))

        # Codex and Gemini CLI take an Enter that closely follows a letter for part of a paste. Another key ends that.
        # Gemini CLI's key handler can also be one drawing behind, and drops a key that would have done nothing then:
        # Enter or Left on an empty line, or Right at the end. Each step here is right in the last two drawings.
        self.tmux.type(pane, text[:-1])
        wait_for_cursor_after(text[:-1])
        self.tmux.type(pane, text[-1])
        wait_for_cursor_after(text)
        for key, end in (("Left", -1), ("Left", -2), ("Right", -1), ("Right", None)):
            self.tmux.press(pane, key)
            wait_for_cursor_after(text[:end])
        self.tmux.press(pane, "Enter")

    def left_of_cursors(self, pane):
        """The terminal's own, and any that a CLI paints in reverse."""
        where = ("display-message", "-p", "-t", pane, "#{cursor_x} #{cursor_y}")
        cursor, *lines = self.tmux.run_all([where, ("capture-pane", "-pe", "-t", pane)]).split("\n")
        x, y = map(int, cursor.split())
        painted = (line[: found.start()] for line in lines for found in re.finditer(r"\x1b\[(?:\d;)?7m", line))
        return [plain(lines[y]).ljust(x)[:x], *map(plain, painted)]

    def submit(self, pane, text):
        """Type a prompt, and return once the model has been asked."""
        asked = len(self.model.turns)
        self.enter(pane, text)
        self.wait(pane, lambda: len(self.model.turns) > asked)

    def prompt(self, pane, text):
        """Type a prompt, and return once the model has given its last reply of the turn."""
        self.submit(pane, text)
        self.wait(pane, self.finished)

    def finished(self):
        last = self.model.turns[-1]
        return not last.open and not any(isinstance(step, Call) for step in last.steps)

    def ait(self, *words, **options):
        return run_ait("--socket", self.tmux.socket, *words, **options)

    def processes(self):
        """All that was started with this lab's home, daemons included."""
        return processes_where(lambda each: each.pid != os.getpid() and each.environ().get("HOME") == str(self.home))

    def close(self):
        for process in self.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGKILL)
        self.model.__exit__()


def by_hand():
    """A lab in the sandbox's own home."""
    return Lab(Path.home(), PrivateTmux("/tmp/lab"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="scripts/lab try", description=__doc__)
    parser.add_argument("--hooks", action="store_true", help="log hook payloads to ~/hooks.jsonl")
    parser.add_argument("--untrusted", action="store_true", help="leave the trust dialog unanswered")
    parser.add_argument("agent", choices=SEEDERS)
    parser.add_argument("args", nargs=argparse.REMAINDER, help="passed on to the CLI")
    options = parser.parse_args()
    lab = by_hand()
    lab.seed(options.agent, not options.untrusted, options.hooks)
    lab.launch(options.agent, *options.args, size=shutil.get_terminal_size())
    sys.exit(subprocess.call([*lab.tmux.argv, "attach"]))
