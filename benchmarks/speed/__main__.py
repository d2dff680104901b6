"""Measures ait from outside, through a real tmux. docs/measurements.md has the method and the figures.

python -m benchmarks.speed [PART...] [--agents 10 50 200] [--overcode VENV]
"""

import argparse

from benchmarks.speed import monitor, peer, shadow

PARTS = {
    "fleet": lambda o: [monitor.claude_fleet(agents, o.seconds) for agents in o.agents],
    "mixed": lambda o: [monitor.mixed_fleet(agents, o.seconds) for agents in o.agents],
    "churn": lambda o: monitor.churn(max(o.agents), o.seconds),
    "plateau": lambda o: monitor.plateau(min(o.agents)),
    "polls": lambda o: [monitor.polls(agents) for agents in o.agents],
    "portable": lambda o: [monitor.portable(agents, o.seconds) for agents in o.agents],
    "keys": lambda o: monitor.keys(max(o.agents)),
    "hidden": lambda o: monitor.hidden(o.seconds),
    "commands": lambda o: [monitor.commands(agents) for agents in o.agents],
    "shadow": lambda o: shadow.opening(o.seconds),
    "reviews": lambda o: shadow.reviewing(),
    "requests": lambda o: (shadow.first_request(), shadow.large_request()),
    "transcripts": lambda o: shadow.transcripts(),
    "overcode": lambda o: [peer.overcode(o.overcode, agents, o.seconds) for agents in o.agents if o.overcode],
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
parser.add_argument("--agents", type=int, nargs="+", default=[10, 50, 200])
parser.add_argument("--seconds", type=float, default=20, help="how long each CPU sample is")
parser.add_argument("--overcode", metavar="VENV", help="a virtual environment that holds overcode 0.6.2")
options = parser.parse_args()
for part in options.parts:
    PARTS[part](options)
