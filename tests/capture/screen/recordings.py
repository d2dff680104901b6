"""Screens of real CLIs, recorded in the lab. Each state comes from what the scripted model was doing."""

import json
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "recorded"


@cache
def recordings():
    """The newest version of each agent comes first."""
    shots = [json.loads(line) for path in FOLDER.glob("*.jsonl") for line in path.read_bytes().splitlines()]
    for shot in shots:
        shot["name"] = "{agent}-{version}/{state}-{detail}".format(**shot)
    return sorted(shots, key=lambda shot: (shot["agent"], [-int(n) for n in shot["version"].split(".")], shot["name"]))


def recording(name):
    """By `agent/state-detail` for the newest version, or by `agent-version/state-detail`."""
    return next(shot for shot in recordings() if name in (shot["name"], "{agent}/{state}-{detail}".format(**shot)))
