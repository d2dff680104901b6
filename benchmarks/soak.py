"""Agents and shadows come and go under one monitor, here and on a host, with automatic reviews on in both places.

Memory, open files, threads and processes should stay flat, and the stores grow by the same amount for each agent.
The host is a real sshd on loopback. Its link is kept for the first half of the time, and then cut once a minute.
"""

import argparse
import os
import time
from contextlib import closing
from functools import partial

import psutil

from benchmarks.speed.monitor import open_monitor
from benchmarks.speed.rig import rig
from benchmarks.speed.shadow import UNCAPPED
from tests.support.model_server import ModelServer, advice
from tests.support.other_machine import OtherMachine
from tests.support.waiting import wait_for

RESIDENTS, RESIDENTS_THERE = 10, 2


def footprint(process):
    return f"{process.memory_info().rss / 2**20:.1f} MB, {process.num_fds()} files, {process.num_threads()} threads"


def store_size(home):
    return f"{sum(file.stat().st_size for file in home.glob('.local/state/ait/store.db')) // 1024} kB"


def visit(bench, desk, monitor, name, with_shadow):
    """A new agent makes a false claim and is reviewed; the user forwards a concern; the agent ends."""
    shows, everyone = partial(bench.tmux.wait_for_text, monitor), RESIDENTS + RESIDENTS_THERE
    agent = desk.agent(name)
    bench.tmux.type(monitor, f"/{name}\r")
    shows(f"Agents 1 of {everyone + 1}")
    agent.claim_falsely()
    shows("✗ 2")
    if with_shadow:
        bench.tmux.press(monitor, "e")
        wait_for(lambda: len(bench.shadows()) == 2)
    bench.tmux.press(monitor, "c")
    shows("The discount is off")
    bench.tmux.press(monitor, "Space", "Enter", "d", "q")
    shows("1 forwarded")
    agent.cue("exit")
    wait_for(lambda: len(bench.shadows()) == 1)
    bench.tmux.press(monitor, "Escape")
    shows(f"Agents {everyone} ")


def cut_link(bench, host, monitor):
    (old,) = host.remote_ends()
    host.wire.cut()
    wait_for(lambda: (ends := host.remote_ends()) and old not in ends)
    wait_for(lambda: "stale" not in bench.tmux.screen(monitor).partition("\n")[0])


def soak(bench, host, environment, options):
    residents = [bench.agents[-1], *(host.desk.agent() for _ in range(RESIDENTS_THERE))]
    for name, value in environment.items():
        host.tmux.run("set-environment", "-g", name, value)
    monitor = open_monitor(bench, env=environment | {"AIT_HOSTS": host.name})
    shadow = bench.shadow(residents[0], env=os.environ | environment)
    watched = [psutil.Process(int(bench.tmux.show(pane, "#{pane_pid}"))) for pane in (monitor.pane, shadow)]
    started, rounds, minute = time.monotonic(), 0, 0
    while minute < options.minutes:
        rounds += 1
        visit(bench, bench, monitor.pane, f"visitor-{rounds}", with_shadow=True)
        visit(bench, host.desk, monitor.pane, f"guest-{rounds}", with_shadow=False)
        for resident in residents:
            resident.cue("prompt", f"Do step {rounds}.")
            resident.cue("finish", f"Step {rounds} is done.")
        time.sleep(max(0, started + rounds * options.every - time.monotonic()))
        if time.monotonic() - started >= (minute + 1) * 60:
            minute += 1
            figures = (
                f"monitor {footprint(watched[0])}, {len(monitor.processes())} processes",
                f"shadow {footprint(watched[1])}",
                f"host's end {footprint(host.remote_ends()[0])}",
                f"stores {store_size(bench.folder)} and {store_size(host.home)}",
            )
            print(f"{minute:>2} min, {2 * rounds:>3} agents: {'; '.join(figures)}", flush=True)
            if minute > options.minutes / 2:
                cut_link(bench, host, monitor.pane)
    bench.tmux.press(monitor.pane, "q")
    wait_for(lambda: not (monitor.processes() or host.remote_ends()))
    print("Once the monitor has quit, none of its processes is left, here or on the host.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=int, nargs="?", default=20)
    parser.add_argument("--every", type=float, default=8, help="seconds from one pair of visitors to the next")
    options = parser.parse_args()
    with rig(RESIDENTS) as bench, ModelServer() as model, closing(OtherMachine(bench.folder)) as host:
        model.reply(advice("The **fix** is wrong.", '[high | cart.py] The discount is off. Evidence: "percent / 100".'))
        soak(bench, host, model.env() | UNCAPPED | {"AIT_AUTO_REVIEW": "true"}, options)


if __name__ == "__main__":
    main()
