"""A monitor over many hosts: a dialog's delay, the bytes and the CPU. Run `python -m benchmarks.hosts --help`.

Each host is a connection to a real sshd on loopback, through a relay that adds delay. The host whose dialogs are timed
has agents of its own. The others each run their own `ait remote` over one more set, to keep the stand-ins few.
"""

import argparse
import os
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psutil

from benchmarks.speed.rig import AIT, SIZE, report, spread
from tests.support.desk import Terminal
from tests.support.other_machine import OtherMachine
from tests.support.waiting import wait_for


def populate(machine, count):
    """A fifth of the agents work, with their spinners at 10 Hz. The others have finished a turn."""
    agents = [machine.desk.agent(wait=False) for _ in range(count)]
    for number, agent in enumerate(agents):
        agent.cue("prompt", "Tidy the cart module.")
        if number >= max(1, count // 5):
            agent.cue("finish", "The cart module is tidy.")
    return agents


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def measure(folder, options, stack):
    delay = options.round_trip / 2000
    timed, crowd = (stack.enter_context(closing(OtherMachine(folder, name, delay))) for name in ("timed", "crowd"))
    agent = populate(timed, options.agents)[0]
    populate(crowd, options.agents)
    others = [f"{{name = 'h{number}', command = ['ssh', 'crowd']}}" for number in range(1, options.hosts)]
    (folder / ".config/ait").mkdir(parents=True)
    (folder / ".config/ait/config.toml").write_text(f"hosts = ['timed', {', '.join(others)}]\nnotify = 'off'")

    def traffic():
        return timed.wire.bytes + crowd.wire.bytes

    began = time.perf_counter()
    screen = stack.enter_context(closing(Terminal([AIT, "monitor"], SIZE)))
    wait_for(lambda: b"Agents" in screen.output)
    report("First paint", f"{time.perf_counter() - began:.2f} s")
    wait_for(lambda: f"Agents {options.hosts * options.agents}".encode() in screen.output, 120)
    report(f"All {options.hosts * options.agents} rows", f"{time.perf_counter() - began:.1f} s")
    time.sleep(options.seconds)
    report("Bytes until the records are read, with the logins", f"{traffic() / options.hosts / 1000:.0f} kB a host")

    monitor = psutil.Process(screen.process.pid)
    groups = {
        "the monitor": [monitor],
        "all its ssh processes": monitor.children(),
        "one remote end, with its tmux clients": timed.remote_ends(),
    }
    before, sent = {name: cpu_seconds(group) for name, group in groups.items()}, traffic()
    time.sleep(options.seconds)
    for name, group in groups.items():
        report(f"CPU of {name}", f"{(cpu_seconds(group) - before[name]) / options.seconds:.1%} of a core")
    report(
        "Bytes while a fifth of the agents work",
        f"{(traffic() - sent) / options.seconds / options.hosts:.0f} B/s a host",
    )
    for name in ("the monitor", "one remote end, with its tmux clients"):
        report(f"Memory of {name.partition(',')[0]}", f"{groups[name][0].memory_info().rss / 2**20:.0f} MB")

    delays, sent, used = [], timed.wire.bytes, cpu_seconds([monitor])
    for _ in range(options.dialogs):
        delays.append(screen.seconds_until("1 waiting", lambda: agent.cue("ask", "make")))
        time.sleep(0.4)
        agent.cue("resume")
        time.sleep(0.4)
    report(f"A dialog shows, with a round trip of {options.round_trip} ms", spread(delays))
    report("Bytes for a dialog and its end", f"{(timed.wire.bytes - sent) / options.dialogs:.0f}")
    report(
        "The monitor's CPU for a dialog and its end",
        f"{(cpu_seconds([monitor]) - used) / options.dialogs * 1000:.0f} ms",
    )
    report("A hung link is marked stale after", f"{screen.seconds_until('stale', timed.wire.flowing.clear):.1f} s")
    report("Load average", f"{os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"hosts": 10, "agents": 50, "round-trip": 80, "dialogs": 20, "seconds": 10}.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default: {default}")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="ait-", dir="/tmp", ignore_cleanup_errors=True))
        os.chmod(folder, 0o755)
        path = f"{folder}/bin:{os.environ['PATH']}"
        os.environ.clear()
        os.environ.update(PATH=path, HOME=folder, TMUX_TMPDIR=folder, LANG="C.UTF-8", TERM="xterm-256color")
        measure(Path(folder), options, stack)


if __name__ == "__main__":
    main()
