"""Whether all transcripts are read, how fast, in how much memory, and what the hook and a join cost.

    python benchmarks/transcripts.py FOLDER --check
    python benchmarks/transcripts.py [FOLDER [MANIFEST]] [--megabytes N]

FOLDER holds transcripts of any agent. The default is the lab's recordings, whose entries are far smaller than real
work's. `--check` reads each once, and exits with 1 if any gave an error or had an entry that could not be read.
MANIFEST is a TSV of `file`, `user_prompts` and `tool_calls` to compare counts with. Times are CPU time.
"""

import argparse
import csv
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from ait.capture import processes
from ait.capture.agent import Sighting
from ait.capture.panes.listing import Pane
from ait.capture.sessions import joining
from ait.capture.transcript import reading
from ait.capture.transcript.events import Prompt, ToolCall
from ait.capture.transcript.progress import Progress
from ait.errors import AitError

RECORDED = Path(__file__).parent.parent / "tests/capture/transcript/recorded"


def best(action, runs=5):
    times = []
    for _ in range(runs):
        began = time.process_time()
        action()
        times.append(time.process_time() - began)
    return min(times)


def follow(session):
    Progress().feed(reading.events(session))


def sessions_by_agent(folder):
    found = defaultdict(list)
    for path in sorted(folder.rglob("*.json*")):
        try:
            session = reading.open_file(path)
        except AitError as error:
            print(error, file=sys.stderr)
        else:
            found[session.agent].append(session)
    return found


def check(folder):
    read, faults = Counter(), []
    for path in (paths := sorted(folder.rglob("*.json*"))):
        try:
            session, progress = reading.open_file(path), Progress()
            progress.feed(reading.events(session))
            read[session.agent] += 1
            faults += (f"{path.name}: {problem}" for problem in progress.problems)
        except Exception as error:
            faults.append(f"{path.name}: {type(error).__name__}: {error}")
    print(*faults, f"{read.total()} of {len(paths)} transcripts read: {dict(read)}", sep="\n")
    print(f"{len(faults)} had an error or an unread entry." if faults else "There was no error and no unread entry.")
    return 1 if faults or not paths else 0


def sub_agents(scratch, at_once, count=100, calls=100):
    """Claude Code's sub-agents, of which `at_once` work at a time, so that their entries must be interleaved."""

    def entry(seconds, role, block):
        moment = datetime.fromtimestamp(1.8e9 + seconds, UTC).isoformat()
        return json.dumps({"type": role, "message": {"role": role, "content": [block]}, "timestamp": moment}) + "\n"

    def step(seconds, tool):
        call = {"type": "tool_use", "id": str(seconds), "name": tool, "input": {"command": "make test"}}
        result = {"type": "tool_result", "tool_use_id": str(seconds), "content": "ok " * 2000}
        return entry(seconds, "assistant", call) + entry(seconds + 0.5, "user", result)

    (folder := scratch / f"team{at_once}/subagents").mkdir(parents=True)
    starts = [number // at_once * (calls + 1) + number / count / 4 for number in range(count)]
    (main := scratch / f"team{at_once}.jsonl").write_text("".join(step(start, "Agent") for start in starts))
    for number, start in enumerate(starts):
        (file := folder / f"agent-a{number}.jsonl").write_text("".join(step(start + n, "Bash") for n in range(calls)))
        os.utime(file, (0, 0))
    size = sum(file.stat().st_size for file in (main, *folder.iterdir())) / 1e6
    reader = reading.TranscriptReader(session := reading.open_file(main))
    while reader.behind:
        reader.read()
    positions = reader.positions
    again = best(lambda: reading.TranscriptReader(session, positions).read())
    stamp = best(lambda: [reading.stamp(session) for _ in range(200)]) / 200
    print(
        f"{count} sub-agents, {at_once} at a time: {size / best(lambda: follow(session), runs=3):.0f} MB/s; "
        f"once they are done, {again * 1e3:.1f} ms to carry on and {stamp * 1e6:.0f} µs for a stamp"
    )


def compare_counts(folder, manifest):
    rows = list(csv.DictReader(manifest.read_text().splitlines(), delimiter="\t"))
    agreeing = 0
    for row in rows:
        events = list(reading.events(reading.open_file(folder / row["file"])))
        prompts = sum(isinstance(event, Prompt) and not event.queued for event in events)
        calls = sum(isinstance(event, ToolCall) and not (event.actor or event.extra) for event in events)
        if (prompts, calls) == (int(row["user_prompts"]), int(row["tool_calls"])):
            agreeing += 1
        else:
            print(f"  {row['file']}: we count {prompts} prompts and {calls} calls")
    print(f"counts: {agreeing} of {len(rows)} files agree with the manifest")


def throughput(agent, group):
    size = sum(os.path.getsize(session.path) for session in group) / 1e6
    seconds = best(lambda: [follow(session) for session in group])
    print(f"{agent}: {size / seconds:.0f} MB/s over {len(group)} files, {size:.1f} MB")


def large_file(group, scratch, megabytes):
    path = scratch / "large.jsonl"
    with path.open("wb") as file:
        while file.tell() < megabytes * 1e6:
            file.writelines(Path(session.path).read_bytes() for session in group)
    reader, progress = reading.TranscriptReader(reading.open_file(path)), Progress()
    began = time.process_time()
    while reader.behind:
        progress.feed(reader.read())
    speed = path.stat().st_size / 1e6 / (time.process_time() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    with path.open("a") as file:
        print(json.dumps({"type": "user", "message": {"content": "one more"}}), file=file)
    turn = best(reader.read, runs=1)
    print(
        f"{megabytes} MB file: {speed:.0f} MB/s, peak memory {peak:.0f} MB, then {turn * 1e3:.1f} ms for a new prompt"
    )


def hook(runs=20):
    payload = json.dumps({"session_id": "s", "transcript_path": "/s.jsonl"}).encode()
    before = os.times()
    for _ in range(runs):
        subprocess.run(f"{sys.executable} -P -m ait.hook prompt $PPID || true", shell=True, input=payload)
    spent = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"hook: {spent / runs * 1e3:.0f} ms")


def joins(scratch, count=200):
    children = [subprocess.Popen(["cat"], stdin=subprocess.PIPE) for _ in range(count)]
    (folder := scratch / ".claude/sessions").mkdir(parents=True)
    for child in children:
        (folder / f"{child.pid}.json").write_text(json.dumps({"sessionId": str(child.pid), "status": "idle"}))
    found = [Sighting(Pane(f"%{c.pid}", c.pid), "claude", processes.process(c.pid), "/shop") for c in children]
    joiner = joining.Joiner()
    first, again = best(lambda: joiner.join(found), runs=1), best(lambda: joiner.join(found))
    status = best(lambda: list(map(joining.status, found))) / count
    print(
        f"joining {len(joiner.join(found))} Claude Codes: {first * 1e3:.0f} ms, "
        f"then {again * 1e3:.1f} ms; one status: {status * 1e6:.0f} µs"
    )
    for child in children:
        child.communicate()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=RECORDED)
    parser.add_argument("manifest", nargs="?", type=Path)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    if options.check:
        sys.exit(check(options.folder))
    groups = sessions_by_agent(options.folder)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, XDG_STATE_HOME=scratch, CLAUDE_CONFIG_DIR="")
        if "claude" in groups:
            large_file(groups["claude"], Path(scratch), options.megabytes)
        for agent, group in groups.items():
            throughput(agent, group)
        if options.manifest:
            compare_counts(options.folder, options.manifest)
        sub_agents(Path(scratch), at_once=1)
        sub_agents(Path(scratch), at_once=100)
        hook()
        joins(Path(scratch))


if __name__ == "__main__":
    main()
