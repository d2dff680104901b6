"""How fast transcripts become records: read, checked, masked and stored, as by a first `ait ls`.

python benchmarks/intake.py LABELS TRANSCRIPTS [--part tuning]
"""

import argparse
import os
import tempfile
import time

import field

from ait.capture.agent import Agent
from ait.capture.transcript import reading
from ait.checks import Checker
from ait.record.advancing import advance
from ait.store import Store


def report(options: argparse.Namespace, folder: str) -> str:
    sessions = [reading.open_file(path) for path in field.transcripts(options)]
    megabytes, store = sum(os.path.getsize(session.path) for session in sessions) / 1e6, Store()
    stages = {
        "Reading": lambda session: sum(1 for _ in reading.events(session)),
        "Reading and checking": lambda session: Checker().feed(reading.events(session)),
        "With masking and storing": lambda session: advance(store, Agent(session.path, session.agent, folder, session)),
    }
    lines = [f"{len(sessions)} transcripts, {megabytes:.0f} MB. In CPU time:"]
    for name, stage in stages.items():
        began = time.process_time()
        for session in sessions:
            stage(session)
        seconds = time.process_time() - began
        lines.append(f"{name:26}{megabytes / seconds:6.0f} MB/s{1000 * seconds / megabytes:6.1f} s for 1,000 MB")
    store.close()
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    field.add_arguments(parser)
    with field.default_settings(), tempfile.TemporaryDirectory() as empty:
        os.environ["XDG_STATE_HOME"] = empty
        print(report(parser.parse_args(), empty))
