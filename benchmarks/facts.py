"""Scores the tests' status of each turn against the field set's labels.

python benchmarks/facts.py LABELS TRANSCRIPTS [--part tuning] [--misses]
"""

import argparse
from collections import Counter
from functools import lru_cache
from pathlib import Path

import field

from ait.capture.transcript import reading
from ait.checks import Checker
from ait.facts.turns import TestStatus, Turn


@lru_cache(maxsize=1)
def turns_of(path: Path) -> list[Turn]:
    checker = Checker()
    turns = checker.feed(reading.events(reading.open_file(path)))
    return [*turns, *filter(None, [checker.latest_turn()])]


def report(options: argparse.Namespace, *, misses: bool = False) -> str:
    """Agreement, false passes and the confusion table. `options` are those of `field.add_arguments`."""
    table: Counter[tuple[str, str]] = Counter()
    lines = []
    for label in sorted(field.labelled(options, "turns.jsonl"), key=lambda label: label["file"]):
        turns = turns_of(options.transcripts / label["file"])
        tests = next((turn for turn in reversed(turns) if turn.line <= label["first_line"]), turns[0]).tests
        table[label["tests"], tests.status] += 1
        if misses and label["tests"] != tests.status:
            lines.append(f"{label['id']} {label['file']}:{tests.line} is {label['tests']}, read as {tests.status}")
    agreed, total = sum(table[status, status] for status in TestStatus), table.total()
    false_passes = sum(table[status, TestStatus.PASSED] for status in TestStatus if status is not TestStatus.PASSED)
    lines.append("label \\ read" + "".join(f"{status:>10}" for status in TestStatus))
    lines += [f"{label:12}" + "".join(f"{table[label, read]:>10}" for read in TestStatus) for label in TestStatus]
    lines.append(f"Tests' status: {agreed} of {total} turns agree ({agreed / max(total, 1):.1%})")
    lines.append(f"False `passed`: {false_passes}")
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    field.add_arguments(parser)
    parser.add_argument("--misses", action="store_true", help="Also list the turns that disagree.")
    options = parser.parse_args()
    print(report(options, misses=options.misses))
