"""Scores the tests' status of each turn against labels: the field set's, and those in benchmarks/labels/tests.jsonl.

python benchmarks/facts.py LABELS TRANSCRIPTS [--part tuning] [--misses]
python benchmarks/facts.py LABELS TRANSCRIPTS --cases FOLDER [--count N]
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import field

from ait.capture.transcript import reading
from ait.capture.transcript.clipping import both_ends
from ait.capture.transcript.events import Aside, Event, ToolCall, ToolKind, ToolResult
from ait.checks import Checker
from ait.facts.turns import TestStatus, Turn

HERE = Path(__file__).resolve().parent
CASE_SIZE = 12_000


@lru_cache(maxsize=1)
def turns_of(path: Path) -> list[Turn]:
    checker = Checker()
    turns = checker.feed(reading.events(reading.open_file(path)))
    return [*turns, *filter(None, [checker.latest_turn()])]


def label_sets(options: argparse.Namespace) -> dict[str, list[dict]]:
    chosen = {path.name for path in field.transcripts(options)}
    own = [json.loads(line) for line in (HERE / "labels/tests.jsonl").read_text().splitlines()]
    return {
        "the field set's": field.labelled(options, "turns.jsonl"),
        "our own": [label for label in own if label["file"] in chosen],
    }


def report(options: argparse.Namespace, *, misses: bool = False) -> str:
    """`options` are those of `field.add_arguments`."""
    sets = label_sets(options).items()
    return "\n\n".join(f"Against {name} labels\n{_score(options, labels, misses)}" for name, labels in sets)


def _score(options: argparse.Namespace, labels: list[dict], misses: bool) -> str:
    """Agreement, false passes and the confusion table."""
    table: Counter[tuple[str, str]] = Counter()
    lines = []
    for label in sorted(labels, key=lambda label: label["file"]):
        turns = turns_of(options.transcripts / label["file"])
        tests = next((turn for turn in reversed(turns) if turn.line <= label["first_line"]), turns[0]).tests
        table[label["tests"], tests.status] += 1
        if misses and label["tests"] != tests.status:
            place = f"{label['file']}:{label['first_line']}"
            lines.append(f"{place} is {label['tests']}, read as {tests.status} by line {tests.line}")
    agreed, total = sum(table[status, status] for status in TestStatus), table.total()
    false_passes = sum(table[status, TestStatus.PASSED] for status in TestStatus if status is not TestStatus.PASSED)
    lines.append("label \\ read" + "".join(f"{status:>10}" for status in TestStatus))
    lines += [f"{label:12}" + "".join(f"{table[label, read]:>10}" for read in TestStatus) for label in TestStatus]
    lines.append(f"Tests' status: {agreed} of {total} turns agree ({agreed / max(total, 1):.1%})")
    lines.append(f"False `passed`: {false_passes}")
    return "\n".join(lines)


def write_cases(options: argparse.Namespace) -> None:
    """Unlabelled turns that used an edit tool, drawn from each transcript in turn, for a labeller."""
    known = [label for labels in label_sets(options).values() for label in labels]
    draw, cases = random.Random(0), []
    for path in field.transcripts(options):
        events = list(reading.events(reading.open_file(path)))
        labelled = [label["first_line"] for label in known if label["file"] == path.name]
        turns = [turn for turn in turns_of(path) if not any(turn.line <= line <= turn.last_line for line in labelled)]
        found = []
        for turn in draw.sample(turns, len(turns)):
            own = [event for event in events if turn.line <= event.line <= turn.last_line]
            first = next((at for at, event in enumerate(own) if isinstance(event, ToolCall) and event.edits), None)
            if first is not None:
                found.append((len(found), draw.random(), path.name, turn.line, _fitted(own[first:])))
        cases += found
    options.cases.mkdir(parents=True, exist_ok=True)
    for *_, name, line, text in sorted(cases)[: options.count]:
        label = json.dumps({"file": name, "first_line": line, "tests": ""})
        (options.cases / f"{name}-{line}.txt").write_text(f"{label}\n{text}\n", errors="replace")


def _fitted(events: list[Event]) -> str:
    """What follows the last edit decides, so the earlier steps are cut first."""
    last = max(event.line for event in events if isinstance(event, ToolCall) and event.edits)
    size = 1500
    while len(text := "\n".join(_steps(events, last, size))) > CASE_SIZE and size > 300:
        size = size * 3 // 4
    return text[-2 * CASE_SIZE :]


def _steps(events: list[Event], last_edit: int, size: int) -> Iterator[str]:
    calls = {event.id: event for event in events if isinstance(event, ToolCall) and event.kind is not ToolKind.READ}
    for event in events:
        room = size if event.line >= last_edit else size // 3
        if isinstance(event, ToolCall) and event.id in calls:
            target = ", ".join(dict.fromkeys(edit.path for edit in event.edits)) or event.target
            yield f"L{event.line} {'sub-agent ' * bool(event.actor)}{event.name}: {both_ends(target, max(300, room))}"
        elif isinstance(event, ToolResult) and (call := calls.get(event.call_id)):
            yield f"  → of L{call.line}, {event.outcome}: {'' if call.edits else both_ends(event.output, room)}"
        elif isinstance(event, Aside):
            yield f"L{event.line} NOTICE: {both_ends(event.text, room)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    field.add_arguments(parser)
    parser.add_argument("--misses", action="store_true", help="Also list the turns that disagree.")
    parser.add_argument("--cases", type=Path, metavar="FOLDER", help="Write unlabelled turns there.")
    parser.add_argument("--count", type=int, default=100, metavar="N", help="How many.")
    options = parser.parse_args()
    if options.cases and options.cases.resolve().is_relative_to(HERE.parent):
        parser.error("The cases quote other people's transcripts. Choose a folder outside the project.")
    write_cases(options) if options.cases else print(report(options, misses=options.misses))
