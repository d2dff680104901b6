"""The monitors: start-up, delay, CPU, memory and keys."""

import os
import random
import statistics
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle

from ait.capture.panes.finder import STARTING_SECONDS
from ait.capture.panes.listing import PaneReader
from ait.capture.tracking.tracker import SPINNERS_PER_SWEEP
from benchmarks.speed.rig import AIT, report, rig, spread
from tests.conftest import PORTABLE
from tests.support.model_server import ModelServer
from tests.support.model_steps import Say

BARE = """\
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self): yield Static("painted")
Bare().run()"""
MIXED = ("claude", "codex", "gemini", "opencode")
PAUSE = random.Random(0)


def open_monitor(bench, **options):
    return bench.launch([AIT, "monitor"], f"{len(bench.working)} working", **options)


def launch_times(bench, *starters, count=7):
    """Medians, taken in turns so that a change of load hits all alike."""
    times = [[] for _ in starters]
    for _ in range(count):
        for start, taken in zip(starters, times, strict=True):
            program = start()
            taken.append(program.seconds)
            program.close()
    return [statistics.median(taken) for taken in times]


def dialog_delays(bench, agent, count):
    delays = []
    for _ in range(count):
        time.sleep(0.3 + PAUSE.random())  # At any point of the monitor's cycle.
        delays.append(bench.screen.seconds_until("1 waiting", partial(agent.cue, "ask", "python3 migrate.py")))
        time.sleep(0.3)
        bench.screen.seconds_until(f"{len(bench.working)} working", partial(agent.cue, "resume"))
    return delays


def steady(bench, label, seconds, unwatched, env=None):
    monitor = open_monitor(bench, env=env)
    time.sleep(3)
    # An agent at rest: those that are done come before the working ones, and the idle after them.
    bench.tmux.press(monitor.pane, "Home" if " done " in bench.tmux.screen(monitor.pane) else "End")
    time.sleep(2)
    # Apart, since with many agents tmux's own load varies by more than a monitor takes.
    own, server = bench.cpu_apart(seconds, monitor)
    report(f"{label}: CPU", f"{own:.2f}%; tmux {server:.2f}%, and {unwatched:.2f}% with no monitor")
    report(f"{label}: memory", f"{monitor.megabytes():.1f} MB")
    return monitor


def claude_fleet(agents, seconds):
    with rig(agents) as bench:
        label = f"{agents} Claude Code"
        bare, ours = launch_times(
            bench, lambda: bench.launch([sys.executable, "-c", BARE], "painted"), lambda: open_monitor(bench)
        )
        report(
            f"{label}: launch to a filled list",
            f"{ours * 1000:.0f} ms, {ours / bare:.2f} × bare Textual ({bare * 1000:.0f} ms)",
        )
        steady(bench, label, seconds, bench.cpu(seconds))
        report(f"{label}: dialog shown", spread(dialog_delays(bench, bench.working[0], 20)))


def mixed_fleet(agents, seconds):
    with rig(agents, MIXED) as bench:
        steady(bench, f"{agents} mixed", seconds, bench.cpu(seconds))
        for agent in bench.working[1 : len(MIXED)]:
            report(f"{agents} mixed: {agent.kind} dialog shown", spread(dialog_delays(bench, agent, 12)))


@contextmanager
def replacing_agents(bench):
    """Two agents at rest are replaced each second."""

    def replace_agents():
        while not stopped.wait(0.5):
            bench.replace(next(at_rest))

    at_rest, stopped = cycle(range(len(bench.working), len(bench.agents))), threading.Event()
    replacing = threading.Thread(target=replace_agents)
    replacing.start()
    try:
        yield
    finally:
        stopped.set()
        replacing.join()


def churn(agents, seconds):
    with rig(agents) as bench, replacing_agents(bench):
        steady(bench, f"{agents} Claude Code, two replaced each second", seconds, bench.cpu(seconds))


def plateau(agents, minutes=20):
    """Whether memory levels off once more agents have passed than any cache holds."""
    with rig(agents) as bench, replacing_agents(bench):
        monitor = open_monitor(bench)
        for minute in range(2, minutes + 1, 2):
            time.sleep(120)
            report(f"{agents} agents, two replaced each second: after {minute} min", f"{monitor.megabytes():.1f} MB")


def polls(agents, count=300):
    """The floor under a monitor's CPU: calls to tmux with nothing done about their answers, and no pause between."""

    def used():
        return time.process_time(), sum(os.times()[2:4]), sum(bench.server.cpu_times()[:2])

    with rig(agents) as bench:
        reader, working = PaneReader(bench.tmux), [agent.pane for agent in bench.working]
        kinds = {
            "a sweep": {"listing": True, "screens": working[:SPINNERS_PER_SWEEP]},
            "a glance": {"titles": working},
        }
        for name, wanted in kinds.items():
            before = used()
            for _ in range(count):
                reader.read(**wanted)
            own, client, server = ((now - then) / count * 1000 for now, then in zip(used(), before, strict=True))
            figures = f"tmux's client {client:.1f} ms, its server {server:.1f} ms, the caller {own:.1f} ms"
            report(f"{agents} agents: CPU for {name}", figures)


def portable(agents, seconds, bystanders=500):
    """Processes read as on macOS and through /proc, among idle ones, and with a pane that is no agent and prints."""
    with rig(agents, MIXED) as bench, ExitStack() as stack:
        for _ in range(bystanders):
            stack.callback(stack.enter_context(subprocess.Popen(["sleep", "3600"])).kill)
        bench.tmux.run("new-window", "-d", "-t", "agents:", "while sleep 0.5; do date; done")
        time.sleep(STARTING_SECONDS)
        unwatched = bench.cpu(seconds)
        for path, env in (("psutil", {"PYTHONPATH": str(PORTABLE)}), ("/proc", None)):
            steady(bench, f"{agents} mixed, {bystanders} other processes, by {path}", seconds, unwatched, env).close()


def key_delays(bench):
    bench.screen.write("\x1b[1~")  # Home: a key that meets the end of the list repaints nothing.
    delays = []
    for index in range(100):
        time.sleep(0.06)
        delays.append(bench.screen.seconds_until("▌", partial(bench.screen.write, "jk"[index // 25 % 2])))
    return delays


def read_everything(bench, monitor):
    """An agent that is done moves down the list once it has been looked at, which would upset a walk."""
    while " done " in bench.tmux.screen(monitor.pane).partition("\n")[0]:
        for key in ("Home", *"jjjjj"):
            bench.tmux.press(monitor.pane, key)
            time.sleep(0.1)


def keys(agents):
    with rig(agents) as bench, ModelServer() as model:
        model.reply(Say("Advice that **goes on**, word by word.\n\n" * 400, 120))
        monitor = open_monitor(bench, env=model.env())
        time.sleep(3)
        read_everything(bench, monitor)
        report(f"{agents} agents: key to repaint", spread(key_delays(bench)))
        bench.screen.seconds_until("goes on", partial(bench.screen.write, "e"))
        # Each press comes back to the agent whose advice streams.
        delays = []
        for index in range(100):
            time.sleep(0.15)
            delays.append(bench.screen.seconds_until("▌", partial(bench.screen.write, "jk"[index % 2])))
        report(f"{agents} agents: key to repaint while advice streams", spread(delays))
        bench.tmux.press(monitor.pane, "X")
        bench.tmux.run("new-window", "-d", "-t", "agents:", "yes")
        report(f"{agents} agents: key to repaint while a pane floods", spread(key_delays(bench)))
        bench.launch(["sh", "-c", "echo ready; cat"], "ready")
        echoes = []
        for _ in range(100):
            time.sleep(0.06)
            echoes.append(bench.screen.seconds_until("§", partial(bench.screen.write, "§")))
        report(f"{agents} agents: tmux's own echo of a key while a pane floods", spread(echoes))


def hidden(seconds):
    with rig(10) as bench:
        unwatched = bench.cpu(seconds)
        minis = [bench.launch([AIT, "minimonitor"], "2 working") for _ in range(10)]
        bench.tmux.run("select-window", "-t", "user:0")
        time.sleep(5)
        report("Ten hidden minimonitors: CPU together", f"{bench.cpu(seconds, *minis) - unwatched:.2f}%")
        delays = []
        for mini in minis[1:]:
            bench.working[0].cue("ask", "make")
            time.sleep(1.5)
            delays.append(
                bench.screen.seconds_until("1 waiting", partial(bench.tmux.run, "select-window", "-t", mini.pane))
            )
            bench.tmux.run("select-window", "-t", "user:0")
            bench.working[0].cue("resume")
            time.sleep(1.5)
        report("A hidden minimonitor is current after a switch to it", spread(delays))


def commands(agents):
    with rig(agents) as bench:
        pane = bench.tmux.start("cat")
        bench.tmux.run("set-option", "-p", "-t", pane, "@aitask_shadow_target", bench.agents[-1].pane)
        inside = ["env", f"TMUX={bench.tmux.socket},{bench.server.pid},0", f"TMUX_PANE={pane}", AIT]
        for name in ("--help", "status", "ls", "capture", "recap"):
            times = []
            for _ in range(11):
                started = time.perf_counter()
                subprocess.run([*inside, name], check=True, capture_output=True)
                times.append(time.perf_counter() - started)
            report(f"{agents} agents: ait {name}", spread(times))
