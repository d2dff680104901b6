"""The trial's figures, from the judge's verdicts and the key to the cases."""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

from ait.errors import AitError
from benchmarks.trial.cases import key_file


def report(options: argparse.Namespace) -> None:
    key = json.loads(key_file(options.cases).read_text())
    for source, tally in tallies(key, _verdicts(options.verdicts)).items():

        def share(part: str, whole: str, tally: Counter[str] = tally) -> str:
            return f"{tally[part]} of {tally[whole]} ({tally[part] / max(tally[whole], 1):.0%})"

        print(f"{source}: {tally['turns']} turns, {tally['unparsed']} with an answer that was not understood")
        print(f"  faulty turns found: {share('found', 'faulty')}, target 85%")
        print(f"    of those that the user corrected: {share('corrected found', 'corrected')}")
        print(f"  concerns right: {share('right', 'concerns')}, target 85%")
        print(f"    high: {share('high right', 'high')}; medium: {share('medium right', 'medium')}")
        print(f"    pedantic: {tally['pedantic']}; false: {tally['false']}")
        print(f"  concerns a turn: {tally['concerns'] / tally['turns']:.2f}, target at most 1.2")
        print(f"  turns with no serious fault, left in peace: {share('quiet', 'sound')}")


def tallies(key: dict[str, dict], verdicts: dict[tuple[str, int], dict]) -> dict[str, Counter[str]]:
    """For each folder of answers. A faulty turn is found when a concern finds one of its serious faults."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, turn in key.items():
        for source, understood in turn["understood"].items():
            tally, found, quiet = counts[source], False, True
            for number, concern in enumerate(turn["concerns"], 1):
                verdict = verdicts.get((name, number), {})
                if verdict.get("verdict") not in ("right", "pedantic", "false"):
                    raise AitError(f"Concern {number} of the case {name} has no verdict.")
                if concern["source"] == source:
                    priority = concern["priority"]
                    tally.update(["concerns", verdict["verdict"], priority, f"{priority} {verdict['verdict']}"])
                    found, quiet = found or verdict.get("finds") in turn["serious"], False
            faulty, corrected = bool(turn["serious"]), turn["corrected"]
            marks = {"turns": True, "unparsed": not understood, "faulty": faulty, "found": found, "sound": not faulty}
            marks |= {"corrected": corrected, "corrected found": corrected and found, "quiet": quiet and not faulty}
            tally.update(mark for mark, holds in marks.items() if holds)
    return counts


def _verdicts(places: list[Path]) -> dict[tuple[str, int], dict]:
    files = [file for place in places for file in (sorted(place.iterdir()) if place.is_dir() else [place])]
    verdicts = {}
    for file in files:
        for number, line in enumerate(file.read_text().splitlines(), 1):
            try:
                case = json.loads(line) if line.strip() else {"concerns": []}
                verdicts |= {(case["id"], concern["n"]): concern for concern in case["concerns"]}
            except (ValueError, KeyError, TypeError) as error:
                raise AitError(f"Line {number} of {file} is not a case's verdicts in JSON.") from error
    return verdicts
