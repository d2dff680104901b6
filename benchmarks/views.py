"""From a key to the painted view, through a real tmux, and the commands that print. docs/measurements.md has figures.

python -m benchmarks.views [PART...] [--agents 10 200]
"""

import argparse
import resource
import statistics
import subprocess
import time
from functools import partial

from benchmarks.speed.rig import AIT, report, rig
from tests.support.waiting import wait_for

REPEATS = 7
MODULE = "".join(f"def price_{n}(amount):\n    return amount * {n}  # Gross.\n\n\n" for n in range(10))
CLOSING = """\
## Step {0}

**The cart** now rounds in `total()`, as [the notes](docs/cart.md) ask. Nothing else that a customer sees has changed.

- Prices are kept in cents.
- A discount is applied once.

| Case | Before | After |
| --- | --- | --- |
| 10% off 50 | 40 | 45 |

```python
return round(subtotal * (1 - percent / 100), 2)
```"""


def open_monitor(bench):
    """With the records read, as in a monitor that has been open for a while."""
    bench.ls()
    monitor = bench.launch([AIT, "monitor"], "Agents")
    time.sleep(3)
    bench.tmux.press(monitor.pane, "Home")
    time.sleep(1)
    return monitor


def view(bench, monitor, label, key, frame, content):
    """`frame` is a word of the view's border or footer, and `content` one that shows that it is filled in."""

    def cpu():
        return sum(sum(process.cpu_times()[:4]) for process in monitor.processes())

    framed, filled, used = [], [], []
    for _ in range(REPEATS + 1):
        before, started = cpu(), time.perf_counter()
        framed.append(bench.screen.seconds_until(frame, partial(bench.screen.write, key)))
        while content.encode() not in bench.screen.output:
            assert time.perf_counter() - started < 60, bench.tmux.screen(monitor.pane)
            time.sleep(0.002)
        filled.append(time.perf_counter() - started)
        time.sleep(0.3)
        used.append(cpu() - before)
        bench.screen.write("\x1b")
        wait_for(lambda: frame not in bench.tmux.screen(monitor.pane))
        time.sleep(0.5)
    report(label, f"open {_first_and_later(framed)}; filled {_first_and_later(filled)}; CPU {_first_and_later(used)}")


def _first_and_later(seconds):
    return f"{statistics.median(seconds[1:]) * 1000:.0f} ms (first {seconds[0] * 1000:.0f})"


def command(bench, label, *words):
    took, before = [], sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for _ in range(REPEATS):
        started = time.perf_counter()
        done = subprocess.run([AIT, "--socket", bench.tmux.socket, *words], capture_output=True, text=True)
        took.append(time.perf_counter() - started)
        assert done.returncode in (0, 1), done.stderr
    used = (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / REPEATS
    report(label, f"{statistics.median(took) * 1000:.0f} ms; CPU {used * 1000:.0f} ms")


def finish(bench, agent, words):
    agent.cue("finish", words)
    wait_for(lambda: any(words in row["detail"] for row in bench.ls()), timeout=300)


def changes(files, text, label):
    """A formatter that the agent runs changes every fourth line of so many committed files."""
    with rig(1) as bench:
        agent, project = bench.agents[0], bench.project()
        for number in range(files):
            path = project / f"part_{number // 100:02}" / f"module_{number:04}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        git = ["git", "-C", project, "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        subprocess.run([*git, "add", "."], check=True)
        long_ago = ["env", "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z"]
        subprocess.run([*long_ago, *git, "commit", "-qm", "Grow"], check=True)
        agent.cue("prompt", "Format the code.")
        agent.cue("ask", "ruff format .")
        agent.cue("shell", "sed -i s/Gross/Netto/ part_*/*.py")
        finish(bench, agent, "Formatted.")
        took = []
        for _ in range(REPEATS):
            started = time.perf_counter()
            subprocess.run([*git, "diff-index", "--patch", "HEAD"], check=True, capture_output=True)
            took.append(time.perf_counter() - started)
        monitor = open_monitor(bench)
        view(bench, monitor, f"d, {label}", "d", "Changes", "Netto")
        report(f"git's own diff of {label}", f"{statistics.median(took) * 1000:.0f} ms")
        view(bench, monitor, f"r, {label}", "r", "Recap", "Asked")


def conversation(turns):
    with rig(1) as bench:
        agent = bench.agents[0]
        for number in range(turns):
            agent.cue("prompt", f"Carry out step {number} of the plan for the cart.")
            agent.cue("edit", "cart.py", "percent\n", "percent\n")
            agent.cue("run", "pytest -q", "12 passed in 0.41s")
            agent.cue("finish", CLOSING.format(number))
        agent.claim_falsely()
        finish(bench, agent, "That is all.")
        monitor, label = open_monitor(bench), f"{turns} turns"
        view(bench, monitor, f"r, {label}", "r", "Recap", "Asked")
        view(bench, monitor, f"t, {label}", "t", "Task and plan", "Carry")
        view(bench, monitor, f"d, {label}", "d", "Changes", "subtotal")
        view(bench, monitor, f"c, {label}", "c", "Concerns", "reject")
        view(bench, monitor, f"help, {label}", "?", "Keys", "Filter")
        view(bench, monitor, f"palette, {label}", ":", "Actions", "Filter")
        monitor.close()
        transcript = str(next(bench.folder.glob(".claude/projects/*/*.jsonl")))
        for name in ("recap", "check"):
            command(bench, f"ait {name} --pane, {label}", name, "--pane", agent.pane)
            command(bench, f"ait {name} FILE, {label}", name, transcript)


def fleet(agents):
    with rig(agents) as bench:
        monitor, label = open_monitor(bench), f"{agents} agents"
        view(bench, monitor, f"R, {label}", "R", "Recap", "Asked")
        view(bench, monitor, f"r, {label}", "r", "Recap", "Asked")
        monitor.close()
        for name in ("recap", "doctor", "history"):
            command(bench, f"ait {name}, {label}", name)


def demo():
    with rig(0) as bench:
        tour = bench.launch(["env", "-u", "TMUX", AIT, "demo"], "billing")
        report("ait demo, to its list", f"{tour.seconds * 1000:.0f} ms")
        bench.screen.write("q")
        wait_for(lambda: not tour.processes())


PARTS = {
    "diff": lambda _: [changes(files, MODULE, f"{files} files") for files in (5, 5000)],
    "file": lambda _: changes(1, "".join(f"a = {n}\nb = 1  # Gross.\n\n\n" for n in range(12_500)), "50,000 lines"),
    "turns": lambda _: [conversation(turns) for turns in (5, 1000)],
    "fleet": lambda options: [fleet(agents) for agents in options.agents],
    "demo": lambda _: demo(),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--agents", type=int, nargs="+", default=[10, 200])
    chosen = parser.parse_args()
    for part in chosen.parts:
        PARTS[part](chosen)
