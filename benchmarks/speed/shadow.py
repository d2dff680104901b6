"""The shadow and the transcripts behind it."""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from ait.capture.tracking.survey import look_at
from ait.config import Settings
from ait.models.invocation import put
from ait.shadow.pane.scheduler import WARM
from ait.shadow.review.job import Job
from ait.shadow.review.preparation import prepare
from ait.store import Store
from benchmarks.speed.monitor import launch_times, open_monitor
from benchmarks.speed.rig import AIT, Shadow, report, rig, spread
from tests.support.model_server import ModelServer, advice
from tests.support.model_steps import Hang, Say
from tests.support.waiting import wait_for

PROSE = "Some **advice**, with `code`, that runs on for a line or two of the pane.\n\n"
UNCAPPED = {"AIT_MAX_CALLS_PER_HOUR": "1000", "AIT_MAX_SPEND_PER_DAY": "1000"}


def beside_monitor(bench, model):
    """One agent with a false claim, in the monitor's own window, so that its shadow opens in view."""
    monitor, agent = open_monitor(bench, env=model.env() | UNCAPPED), bench.agents[-1]
    bench.tmux.run("join-pane", "-dv", "-l", "35", "-s", agent.pane, "-t", monitor.pane)
    bench.screen.seconds_until("New concerns", agent.claim_falsely)
    # By the filter, since agents that are done come before it in the list.
    bench.screen.write("/discount")
    wait_for(lambda: "is tidy" not in bench.tmux.screen(monitor.pane))
    bench.screen.write("\r")
    return monitor, agent


def opening(seconds):
    with rig(10) as bench, ModelServer() as model:
        model.reply(advice(PROSE))
        unwatched = bench.cpu(seconds)
        monitor, agent = beside_monitor(bench, model)
        painted = []
        for _ in range(9):
            time.sleep(2)
            painted.append(bench.screen.seconds_until("Press a to ask", partial(bench.screen.write, "e")))
            time.sleep(1)
            bench.screen.write("X")
        report("e to a painted shadow", spread(painted))
        time.sleep(2)
        bench.screen.write("e")
        wait_for(lambda: model.requests)
        (shadow,) = bench.shadows()
        bench.tmux.run("kill-pane", "-t", monitor.pane)
        time.sleep(WARM + 15)  # Until its worker has gone.
        idle = Shadow(bench, shadow)
        report("An idle shadow: CPU", f"{bench.cpu(seconds, idle) - unwatched:.2f}%")
        report("An idle shadow: memory", f"{idle.megabytes():.1f} MB")
        started = time.perf_counter()
        agent.cue("exit")
        wait_for(lambda: shadow not in bench.tmux.panes())
        report("The agent's end to its shadow's", f"{(time.perf_counter() - started) * 1000:.0f} ms")
        wait_for(lambda: not monitor.processes())  # Its summary.


def reviewing():
    with rig(10) as bench, ModelServer() as model:
        model.reply(advice(PROSE * 4))
        monitor, _ = beside_monitor(bench, model)
        started = time.time()
        bench.screen.write("e")
        (shadow,) = wait_for(bench.shadows)
        bench.tmux.run("kill-pane", "-t", monitor.pane)
        bench.tmux.wait_for_text(shadow, "tokens in")
        report("A first review through litellm: e to request sent", f"{model.requests[0].time - started:.1f} s")
        panel = Shadow(bench, shadow).main

        def ask(question, seconds=0):
            """Returns the time from Enter to the request's arrival."""
            model.reply(Say(PROSE * 4 * (1 + seconds) + f"That answers {question}.", seconds))
            bench.tmux.type(shadow, f"a{question}")
            bench.tmux.wait_for_text(shadow, f"│ {question}")
            started = time.time()
            bench.tmux.press(shadow, "Enter")
            bench.tmux.wait_for_text(shadow, f"That answers {question}.")
            wait_for(lambda: "running" not in bench.tmux.screen(shadow))
            return model.requests[-1].time - started

        def streaming_cost(question):
            before = sum(panel.cpu_times()[:2])
            ask(question, 10)
            return f"{(sum(panel.cpu_times()[:2]) - before) * 10:.1f}% CPU, {panel.memory_info().rss / 2**20:.1f} MB"

        report("Streaming in a shadow after one review", streaming_cost("first"))
        report("A warm review: key to request sent", spread([ask(f"q{number}") for number in range(200)]))
        report("Streaming in a shadow after 200 reviews", streaming_cost("last"))


def _cpu_of(argv, **options):
    """Seconds, with those of its children."""
    child = subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, argv
    return usage.ru_utime + usage.ru_stime


def first_request():
    """The time from the order to open a shadow until its model is asked."""
    with rig(10) as bench, ModelServer() as model:
        model.reply(Hang())
        asked = bench.folder / "asked"
        put(bench.folder / "bin/codex", f"#!/bin/sh\n: > {asked}\nexec sleep 60\n", executable=True)
        by_cli = {"AIT_MODEL": "cli/codex", "PATH": f"{bench.folder}/bin:{os.environ['PATH']}"}
        _work(agent := bench.agents[-1])
        by_api = model.env(), lambda: model.requests
        ways = {"a CLI": (by_cli, asked.exists), "litellm": by_api, "litellm, while another shadow uses it": by_api}
        for name, (variables, is_asked) in ways.items():
            environment, waited = os.environ | variables | UNCAPPED, []
            if "another" in name:
                model.requests.clear()
                bench.shadow(bench.agents[-2], env=environment)
                wait_for(is_asked)
            for _ in range(5):
                asked.unlink(missing_ok=True)
                model.requests.clear()
                shadow = Shadow(bench, pane := bench.shadow(agent, env=environment))
                started = time.perf_counter()
                wait_for(is_asked)
                waited.append(time.perf_counter() - started)
                running = shadow.processes()
                bench.tmux.run("kill-pane", "-t", pane)
                psutil.wait_procs(running, 5)
            report(f"A new shadow's first request through {name}", f"{median(waited):.2f} s")
        bare = [sys.executable, "-c", "import os; from ait.models import api; api.load(); os._exit(0)"]
        report("Importing litellm", f"{median(_cpu_of(bare) for _ in range(3)):.2f} s of CPU")


def large_request():
    """CPU to build a review's request on a 100 MB transcript, in a new process and in one that has reviewed before."""
    with rig(1) as bench:
        _work(agent := bench.agents[0])
        (row,) = wait_for(lambda: [row for row in bench.ls() if row["state"] == "idle" and row["transcript"]])
        command = [AIT, "--socket", bench.tmux.socket, "review", "--pane", agent.pane, "--dry-run"]
        report("ait review --dry-run: a small transcript", f"{_cpu_of(command):.2f} s of CPU")
        _grow(Path(row["transcript"]), 100)
        report("ait review --dry-run: 100 MB, cold", f"{_cpu_of(command):.2f} s of CPU")
        _work(agent)
        report("ait review --dry-run: one turn later", f"{_cpu_of(command):.2f} s of CPU")
        for _ in range(2):
            _work(agent)
            job = Job(look_at(bench.tmux, Settings(), agent.pane), Settings(), "a benchmark")
            started = time.process_time()
            prepare(Store(), job)
        report("A worker's next request, one turn later", f"{time.process_time() - started:.2f} s of CPU")


def _grow(transcript, megabytes):
    """Repeat a transcript's own turns, so that it is as dense in events as they are."""
    turns = transcript.read_bytes()
    with transcript.open("ab") as file:
        for _ in range(megabytes * 2**20 // len(turns)):
            file.write(turns)


def _work(agent):
    source = "".join(f"{number}\tdef step_{number}(cart):  # adds up one line of the cart\n" for number in range(150))
    agent.cue("prompt", "Tidy the cart module, and run the tests.")
    for command, output in [
        ("cat cart.py", source),
        ("git log --stat", source),
        ("pytest -q | tail", "9 passed in 0.1s"),
    ]:
        agent.cue("run", command, output)
    agent.cue("finish", "The cart module is tidy, and all tests pass.")


def transcripts():
    with rig(50) as bench:
        (small,) = launch_times(bench, lambda: open_monitor(bench))
        for agent in bench.agents[len(bench.working) :]:
            _work(agent)
        time.sleep(2)
        files = [Path(row["transcript"]) for row in bench.ls()]
        turns = files[-1].read_bytes()
        for file in files:
            file.write_bytes(turns)
            _grow(file, 20)
        (large,) = launch_times(bench, lambda: open_monitor(bench))
        report(
            "50 agents: launch with small and with 20 MB transcripts", f"{small * 1000:.0f} and {large * 1000:.0f} ms"
        )
        monitor = open_monitor(bench)
        started = time.perf_counter()
        wait_for(lambda: bench.cpu(1, monitor) < 20, 300)
        report(
            "50 agents: all 1,000 MB checked", f"{time.perf_counter() - started:.0f} s, {monitor.megabytes():.1f} MB"
        )
        badges = [bench.screen.seconds_until("New concerns", bench.agents[-1].claim_falsely)]
        report("50 agents: a false claim to its badge", f"{badges[0] * 1000:.0f} ms")
        monitor.close()
        for megabytes in (20, 500):
            _grow(files[0], megabytes - 20)
            started = time.perf_counter()
            check = subprocess.Popen([AIT, "check", files[0]], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            peak = os.wait4(check.pid, 0)[2].ru_maxrss / 1024
            rate = files[0].stat().st_size / 2**20 / (time.perf_counter() - started)
            report(f"ait check on {megabytes} MB", f"{rate:.0f} MB/s, {peak:.0f} MB at most")
