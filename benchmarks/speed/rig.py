"""A private tmux server with stand-in agents and an attached 200×50 terminal, and the means to measure on it."""

import json
import math
import os
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import count, cycle
from pathlib import Path

import psutil

from ait.demo.actor import install
from tests.capture.screen.recordings import recording
from tests.support.desk import Desk
from tests.support.standin import StandIn
from tests.support.terminal import PrivateTmux
from tests.support.waiting import wait_for

AIT = str(Path(sys.executable).with_name("ait"))
SIZE = (200, 50)
SHOTS = {"finish": "idle-finished-turn", "prompt": "working-thinking", "ask": "waiting-shell-approval"}
SHOTS["resume"] = SHOTS["prompt"]
_TAGS = count()


@contextmanager
def rig(agents, kinds=("claude",)):
    """A fifth of the agents work, with their spinners at 10 Hz. The others have finished a turn."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="ait-", dir="/tmp", ignore_cleanup_errors=True) as folder:
        os.environ.clear()
        os.environ.update(HOME=folder, TMUX_TMPDIR=folder, LANG="C.UTF-8", SHELL="/bin/sh")
        os.environ.update(TERM="xterm-256color", COLORTERM="truecolor")
        # As an `OtherMachine` in this folder needs them.
        os.environ["PATH"] = f"{folder}/bin:{before['PATH']}"
        os.chmod(folder, 0o755)
        made = Rig(PrivateTmux(f"{folder}/tmux"), Path(folder))
        try:
            made.populate(agents, kinds)
            yield made
        finally:
            made.tmux.run("kill-server")
            made.close()
            os.environ.clear()
            os.environ.update(before)


class Rig(Desk):
    def populate(self, agents, kinds):
        self.tmux.run("new-session", "-ds", "agents", "-x", "120", "-y", "40", "cat")
        self.tmux.run("new-session", "-ds", "user", "-x", str(SIZE[0]), "-y", str(SIZE[1]), "cat")
        self.tmux.run("set-option", "-g", "status", "off")
        self.screen = self.terminal([*self.tmux.argv, "attach", "-t", "user"], SIZE)
        self.server = psutil.Process(int(self.tmux.run("display-message", "-p", "#{pid}")))
        self.agents = [self._stand_in(number, kind) for number, kind in zip(range(agents), cycle(kinds))]
        self.working = self.agents[: agents // 5] if len(kinds) == 1 else self.agents[: max(agents // 5, len(kinds))]
        for agent in self.agents:
            agent.cue("prompt", "Tidy the cart module.")
            if agent not in self.working:
                agent.cue("finish", "The cart module is tidy.")
        wait_for(lambda: [row["state"] for row in self.ls()].count("working") == len(self.working))

    def replace(self, index):
        """End an agent, and start another that finishes a turn."""
        self.tmux.run("kill-pane", "-t", self.agents[index].pane)
        agent = self.agents[index] = self._stand_in(f"new-{next(_TAGS)}", self.agents[index].kind)
        agent.cue("prompt", "Tidy the cart module.")
        agent.cue("finish", "The cart module is tidy.")

    def _stand_in(self, number, kind):
        agent = StandIn(self.folder / f"stand-in-{number}")
        agent.kind, program, size = kind, self.program, (120, 40)
        if kind != "claude":
            shots = {cue: recording(f"{kind}/{name}") for cue, name in SHOTS.items()}
            (agent.folder / "shots").write_text(json.dumps(shots))
            size = [max(shot[side] for shot in shots.values()) for side in ("cols", "rows")]
            program = install(agent.folder, "benchmarks.speed.replayer").rename(agent.folder / kind)
        words = ["-n", f"a{number}", "-c", str(self.project()), sys.executable, str(program), str(agent.folder)]
        agent.pane = self.tmux.run("new-window", "-dPF", "#{pane_id}", "-t", "agents:", *words).strip()
        self.tmux.run("resize-window", "-t", agent.pane, "-x", str(size[0]), "-y", str(size[1]))
        return agent

    def launch(self, argv, until, env=None):
        """Run a program in a new window before the user's eyes. Its `seconds` are those until it shows `until`."""
        program = Program(self)
        variables = [word for pair in (program.mark | (env or {})).items() for word in ("-e", "=".join(pair))]

        def start():
            program.pane = self.tmux.run("new-window", "-PF", "#{pane_id}", "-t", "user:", *variables, *argv).strip()

        program.seconds = self.screen.seconds_until(until, start)
        return program

    def cpu(self, seconds, *programs):
        """Per cent of one core: the programs with all their children, plus the tmux server."""
        return sum(self.cpu_apart(seconds, *programs))

    def cpu_apart(self, seconds, *programs):
        """The programs' share, and the tmux server's."""

        def used():
            times = [process.cpu_times() for program in programs for process in program.processes()]
            return sum(sum(each[:4]) for each in times), sum(self.server.cpu_times()[:2])

        before = used()
        time.sleep(seconds)
        return [(now - then) / seconds * 100 for now, then in zip(used(), before, strict=True)]


class Program:
    """Its processes are known by a variable, so that a daemon that it detaches is counted too."""

    def __init__(self, rig):
        self.rig, self.mark, self.pane, self.seconds = rig, {"BENCHMARK": f"{os.getpid()}-{next(_TAGS)}"}, None, None

    def processes(self):
        everyone = psutil.process_iter(["environ", "name"])
        marked = [p for p in everyone if self.mark.items() <= (p.info["environ"] or {}).items()]
        # A tmux client lives for milliseconds, and is counted among its parent's children once it has ended.
        return [process for process in marked if not process.info["name"].startswith("tmux")]

    def megabytes(self):
        return sum(process.memory_info().rss for process in self.processes()) / 2**20

    def close(self):
        running = self.processes()
        self.rig.tmux.run("kill-pane", "-t", self.pane)
        for process in psutil.wait_procs(running, 2)[1]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


class Shadow(Program):
    """A shadow takes on its launcher's variables too late for them to show, so it is known by its pane."""

    def __init__(self, rig, pane):
        self.main = psutil.Process(int(rig.tmux.show(pane, "#{pane_pid}")))

    def processes(self):
        return [self.main, *(child for child in self.main.children() if not child.name().startswith("tmux"))]


def spread(seconds):
    ordered = sorted(seconds)
    most = ordered[math.ceil(0.95 * len(ordered)) - 1]
    return f"median {statistics.median(ordered) * 1000:.0f} ms, 95% {most * 1000:.0f} ms"


def report(what, figure):
    print(f"{what:<62} {figure}", flush=True)
