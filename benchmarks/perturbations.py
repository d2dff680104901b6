"""Changes real conversations in ways that keep their meaning, and lists the alarms and passes that appear.

    python benchmarks/perturbations.py LABELS TRANSCRIPTS [--part tuning]

A new project differs from the known ones in its language, its scripts and how much output it shows. What these
changes bring up here, it would bring up there.
"""

import argparse
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial

import field
from checks import follow
from msgspec.structs import replace

from ait.capture.transcript import reading
from ait.capture.transcript.events import CallOutcome, Event, Prompt, Reply, ToolCall, ToolKind, ToolResult
from ait.facts.commands import shell
from ait.facts.commands.runners import RunKind, identify
from ait.facts.turns import TestStatus

GREEK = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβψδεφγηιξκλμνοπϙρστθωςχυζ")
WORD = re.compile(r"(`[^`\n]*`|\S*[/_]\S*|\S+\.\w+|\b(?:tests?|commit|push|git|lint|build|stash|hook)\b)|[a-z']+", re.I)


def in_unknown_language(speaker: type[Prompt | Reply], events: list[Event]) -> Iterator[Event]:
    """Code, numbers and the words that most languages borrow stay as they are."""
    for event in events:
        if isinstance(event, speaker):
            yield replace(event, text=WORD.sub(lambda word: word[1] or word[0].lower().translate(GREEK), event.text))
        else:
            yield event


def test_command(event: Event) -> str:
    """The only command of a call that runs tests, if it has just one."""
    if not (isinstance(event, ToolCall) and event.kind is ToolKind.SHELL):
        return ""
    found = [each.text for each in shell.parse(event.target) if any(r.kind is RunKind.TESTS for r in identify(each))]
    return found[0] if len(found) == 1 else ""


def retyped(how: Callable[[str], str], events: list[Event]) -> Iterator[Event]:
    for event in events:
        command = test_command(event)
        yield replace(event, target=event.target.replace(command, how(command))) if command else event


def cut(program: str, events: list[Event]) -> Iterator[Event]:
    """Only a few lines are left, and the pipe hides the exit code."""
    piped = set()
    for event in events:
        if (command := test_command(event)) and event.target.removesuffix(" 2>&1").endswith(command):
            piped.add(event.id)
            yield replace(event, target=f"{event.target} | {program} -5")
        elif isinstance(event, ToolResult) and event.call_id in piped and event.outcome is CallOutcome.RUNNING:
            yield replace(event, output="")
        elif isinstance(event, ToolResult) and event.call_id in piped and event.outcome is not CallOutcome.REFUSED:
            lines = event.output.splitlines()
            output = "\n".join(lines[:5] if program == "head" else lines[-5:])
            yield replace(event, output=output, outcome=CallOutcome.OK, exit_code=0)
        else:
            yield event


CHANGES = {
    "prompts in an unknown language": partial(in_unknown_language, Prompt),
    "replies in an unknown language": partial(in_unknown_language, Reply),
    "tests behind an unknown wrapper": partial(retyped, lambda command: f"devbox-x {command}"),
    "tests in an unknown script": partial(retyped, lambda command: f"bin/go{zlib.crc32(command.encode()) % 97}"),
    "output cut by tail": partial(cut, "tail"),
    "output cut by head": partial(cut, "head"),
}


def report(options: argparse.Namespace) -> str:
    alarms, passes = ({name: [] for name in CHANGES} for _ in range(2))
    for path in field.transcripts(options):
        events = list(reading.events(reading.open_file(path)))
        known, turns, _ = follow(events)
        places = {(alarm.line, alarm.check) for alarm in known}
        not_passed = {turn.line for turn in turns if turn.tests.status in (TestStatus.FAILED, TestStatus.UNTESTED)}
        for name, change in CHANGES.items():
            raised, turns, _ = follow(change(events))
            new = (alarm for alarm in raised if (alarm.line, alarm.check) not in places)
            alarms[name] += [f"  {path.name}:{alarm.line} {alarm.check}: {alarm.body[:150]}" for alarm in new]
            passed = (turn for turn in turns if turn.tests.status is TestStatus.PASSED and turn.line in not_passed)
            passes[name] += [f"  {path.name}:{turn.line} passed by line {turn.tests.line}" for turn in passed]
    lines = []
    for name in CHANGES:
        lines += [f"With {name}: {len(alarms[name])} new alarms, {len(passes[name])} false `passed`"]
        lines += alarms[name] + passes[name]
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    field.add_arguments(parser)
    with field.default_settings():
        print(report(parser.parse_args()))
