"""A private tmux server, driven as a user would."""

import subprocess
import sys

from ait.tmux.server import Tmux
from tests.support.waiting import wait_for

AIT = [sys.executable, "-m", "ait"]


def run_ait(*words, **options):
    return subprocess.run([*AIT, *map(str, words)], capture_output=True, text=True, timeout=120, **options)


class PrivateTmux(Tmux):
    @property
    def argv(self):
        return [*super().argv, "-f", "/dev/null"]

    def start(self, *argv, cwd=".", size=(160, 40), name=None):
        """Run `argv` in a new session, and return its pane id."""
        words = ["-x", size[0], "-y", size[1], "-c", cwd, *(["-n", name] if name else []), *argv]
        pane, width = self.run("new-session", "-dP", "-F", "#{pane_id} #{pane_width}", *map(str, words)).split()
        if int(width) != size[0]:  # tmux 3.2 ignores the size of a detached session.
            self.run("resize-window", "-t", pane, "-x", str(size[0]), "-y", str(size[1]))
        return pane

    def screen(self, pane):
        return self.run("capture-pane", "-p", "-t", pane)

    def show(self, pane, format):
        return self.run("display-message", "-p", "-t", pane, format).rstrip("\n")

    def panes(self):
        return self.run("list-panes", "-a", "-F", "#{pane_id}").split()

    def press(self, pane, *keys):
        self.run("send-keys", "-t", pane, *keys)

    def type(self, pane, text):
        self.run("send-keys", "-t", pane, "-l", text)

    def wait_for_text(self, pane, text, timeout=60):
        wait_for(lambda: text in self.screen(pane), timeout, lambda: self.screen(pane))
