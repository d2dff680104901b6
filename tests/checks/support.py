"""Running the checks on a few events, with no transcript file."""

import itertools

from ait.capture.transcript.events import CallOutcome, Edit, ToolCall, ToolKind, ToolResult
from ait.checks import Checker
from tests.checks.scripts import ROOT, recording

_ids = map(str, itertools.count())


def call(command, line=0):
    return ToolCall(next(_ids), ToolKind.SHELL, "shell", command, line=line)


def run(command, output="", code=0, line=0):
    made = call(command, line)
    return [made, ToolResult(made.id, CallOutcome.FAILED if code else CallOutcome.OK, output, code, line=line)]


def recorded(name, line=0):
    return run(*recording(name), line=line)


def edit(path, old, new, outcome=CallOutcome.OK, line=0):
    made = ToolCall(next(_ids), ToolKind.EDIT, "edit", path, edits=(Edit(path, old, new),), line=line)
    return [made, ToolResult(made.id, outcome, line=line)]


def fed(*events):
    checker = Checker.at(ROOT)
    checker.feed(events)
    return checker


def checks(checker, changes=None, **options):
    if changes:
        checker.see_changes(changes)
    concerns = checker.concerns(**options)
    assert checker.problems == []
    return [concern.check for concern in concerns]
