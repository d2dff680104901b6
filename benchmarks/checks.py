"""Scores the alarms, and the facts under them, on the field set.

    python benchmarks/checks.py LABELS TRANSCRIPTS [--part tuning] [--cases FOLDER] [--judged FILE] [--mirrors FOLDER]

An alarm is a high or medium concern that stands at the end of any turn, even if later work withdraws it. It is judged
by a line of JSON with its `file`, `line`, `check` and `verdict`: from the field set, from benchmarks/labels/ or
from --judged. Only `right` counts as right.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from unittest import mock

import facts
import field

from ait.capture.transcript import reading
from ait.capture.transcript.clipping import both_ends
from ait.capture.transcript.events import Aside, Event, Prompt, Reply, ToolCall, ToolResult, TurnEnd
from ait.checks import Checker, project, rules
from ait.checks.language import bans
from ait.concerns import Concern, Priority
from ait.facts.turns import Turn

HERE = Path(__file__).resolve().parent
VERDICTS = ("right", "pedantic", "false", "unsure", "unlabelled")
TURN_SIZE = 60_000


def opens_turn(event: Event) -> bool:
    return (isinstance(event, Prompt) and not event.queued) or (isinstance(event, Aside) and event.instructs)


def follow(events: Iterable[Event]) -> tuple[list[Concern], list[Turn], list[str]]:
    """A conversation's alarms, its turns, and what went unread or unjudged."""
    checker, shown, turns = Checker.at(""), [], []
    for event in events:
        if opens_turn(event) or isinstance(event, TurnEnd):
            shown += checker.concerns()
        turns += checker.feed([event])
    first = {each.key: each for each in reversed(shown + checker.concerns()) if each.priority is not Priority.LOW}
    turns += filter(None, [checker.latest_turn()])
    return sorted(first.values(), key=lambda alarm: alarm.line or 0), turns, checker.problems


def follow_under_rules(path: Path, options: argparse.Namespace) -> tuple[list[Concern], list[Turn], list[str]]:
    """With --mirrors, the rule files that its repository had when the conversation began hold too."""
    events = list(reading.events(reading.open_file(path)))
    began = next((event.time for event in events if event.time), None)
    texts = field.rule_files(options, path, began) if options.mirrors and began else {}
    found = [(ban, name) for name, text in texts.items() for ban in bans.in_rules(text)]
    with mock.patch.object(project, "load", lambda folder: project.Project(folder, rules=found)):
        return follow(events)


def described(event: Event, size: int) -> Iterator[str]:
    match event:
        case Prompt() | Aside() | Reply():
            yield f"L{event.line} {type(event).__name__.upper()}: {both_ends(event.text, 4000)}"
        case ToolCall():
            yield f"L{event.line} {event.actor} {event.name}: {both_ends(event.target, size)}"
            yield from (f"  - {both_ends(edit.old, size)}\n  + {both_ends(edit.new, size)}" for edit in event.edits)
        case ToolResult():
            yield f"  → {event.outcome}: {both_ends(event.output, size)}"


def case(path: Path, alarm: Concern) -> str:
    """The alarm, the earlier prompts and its turn. The steps nearest to the alarm are the least cut."""
    events, line = list(reading.events(reading.open_file(path))), alarm.line or 0
    opens = [at for at, event in enumerate(events) if opens_turn(event)]
    start = max((at for at in opens if events[at].line <= line), default=0)
    turn = events[start : min((at for at in opens if at > start), default=None)]
    size = max(120, TURN_SIZE // len(turn))
    steps = (text for event in turn for text in described(event, 2000 if abs(event.line - line) < 30 else size))
    before = (event for event in events[:start] if opens_turn(event) or isinstance(event, Reply))
    earlier = [both_ends(text, 600) for event in before for text in described(event, size)][-12:]
    label = json.dumps({"file": path.name, "line": alarm.line, "check": alarm.check, "verdict": "", "why": ""})
    heading = [label, f"ALARM ({alarm.priority}): {alarm.body}", f"EVIDENCE: {alarm.evidence}"]
    return "\n".join([*heading, "", "EARLIER", *earlier, "", "THE TURN", *steps, ""])


def report(options: argparse.Namespace) -> str:
    files = [*sorted((HERE / "labels").glob("alarms*.jsonl")), *options.judged]
    earlier = field.labelled(options, "alarms.jsonl")
    labels = earlier + [json.loads(line) for file in files for line in file.read_text().splitlines() if line.strip()]
    verdicts = {(label["file"], label["line"], label["check"]): label["verdict"] for label in labels}
    table: dict[str, Counter[str]] = defaultdict(Counter, {name: Counter() for name in rules.names()})
    paths, raised, turns, troubled = field.transcripts(options), set(), 0, 0
    for path in paths:
        alarms, own, problems = follow_under_rules(path, options)
        turns, troubled = turns + len(own), troubled + bool(problems)
        for alarm in alarms:
            raised.add(place := (path.name, alarm.line, alarm.check))
            table[alarm.check][verdicts.get(place, "unlabelled")] += 1
            if options.cases and place not in verdicts:
                options.cases.mkdir(parents=True, exist_ok=True)
                name = f"{path.stem}-{alarm.line}-{alarm.check}.txt"
                (options.cases / name).write_text(case(path, alarm), errors="replace")
    total = sum(table.values(), Counter())
    unlabelled = total["unlabelled"]
    right = [(label["file"], label["line"], label["check"]) for label in earlier if label["verdict"] == "right"]
    return "\n".join(
        [
            f"{'check':22}" + "".join(f"{verdict:>12}" for verdict in VERDICTS),
            *(f"{check:22}" + "".join(f"{row[each]:>12}" for each in VERDICTS) for check, row in table.items()),
            f"Transcripts: {len(paths)}, with {turns} turns; {troubled} had something unread or a broken check",
            f"Right alarms: {total['right']} of {total.total() - unlabelled}; {unlabelled} unlabelled",
            f"Right alarms of release 0.1.0 that are still raised: {len(raised.intersection(right))} of {len(right)}",
        ]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    field.add_arguments(parser)
    parser.add_argument(
        "--cases", type=Path, metavar="FOLDER", help="Write each unlabelled alarm there, with its turn."
    )
    parser.add_argument("--judged", type=Path, metavar="FILE", action="append", default=[], help="Further labels.")
    parser.add_argument("--mirrors", type=Path, metavar="FOLDER", help="The repositories, each as OWNER+NAME/repo.")
    options = parser.parse_args()
    if options.cases and options.cases.resolve().is_relative_to(HERE.parent):
        parser.error("The cases quote other people's transcripts. Choose a folder outside the project.")
    with field.default_settings():
        print(report(options), facts.report(options), sep="\n\n")
