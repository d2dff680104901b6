"""One thing that happened in a conversation, masked and shrunk to what a review can use."""

import os
import re
from collections.abc import Iterator
from enum import Enum

from msgspec import Struct

from ait.capture.transcript import events
from ait.capture.transcript.events import CallOutcome, Edit, ToolCall, ToolKind, ToolResult
from ait.facts.commands import runs
from ait.facts.commands.reading import only_reads
from ait.privacy.redaction import WITHHELD, Redactor
from ait.shadow.review.evidence import edit_diffs, excerpts
from ait.shadow.review.evidence.excerpts import clip
from ait.text import one_line

LONGEST_MESSAGE = 24_000
USERS_COMMAND = "!"
"""In place of a tool's name, for input that is no prompt, such as a command that the user ran."""


class StepKind(Enum):
    USER = "USER"
    AGENT = "AGENT"
    RAN = "RAN"
    EDITED = "EDITED"
    READ = "READ"
    ASKED = "ASKED"
    DELEGATED = "DELEGATED"
    USED = "USED"
    ASIDE = "ASIDE"
    NOTE = "NOTE"


class Step(Struct, gc=False):
    kind: StepKind
    text: str
    """What was said, or the command or path that a tool was given."""
    turn: int = 0
    actor: str = ""
    status: str = ""
    failed: bool = False
    withheld: bool = False
    shown: tuple[str, ...] = ()
    """The output at each of `excerpts.SIZES`, or the diff of an edit that was made, narrow and wide."""


class ReadEvent(Struct, gc=False):
    """An event as it was read, with what later events added to it. It is not masked."""

    turn: int
    event: events.Event
    result: ToolResult | None = None
    placed: tuple[Edit | None, ...] = ()
    """For each edit of a call: the same among the lines around it, if the agent had seen those."""


def of_entry(entry: ReadEvent, cwd: str, redactor: Redactor) -> Iterator[Step]:
    """A call that edits several files is one step for each."""
    match event := entry.event:
        case events.Prompt() | events.Aside():
            yield Step(StepKind.USER, clip(redactor.clean(event.text).strip(), LONGEST_MESSAGE))
        case events.Reply() if event.text.strip():
            yield Step(StepKind.AGENT, clip(redactor.clean(event.text).strip(), LONGEST_MESSAGE))
        case events.Plan():
            yield Step(StepKind.NOTE, "The agent set out a plan.")
        case events.TurnEnd(ending=events.Ending.INTERRUPTED):
            yield Step(StepKind.NOTE, "The user interrupted the agent.")
        case events.TurnEnd(ending=events.Ending.ERROR):
            yield Step(StepKind.NOTE, f"The turn ended in an error. {clip(redactor.clean(event.detail), 300)}")
        case events.Compaction():
            yield Step(StepKind.NOTE, "The agent's context was compacted, so it may have forgotten instructions.")
        case ToolCall():
            made = entry.result is None or entry.result.outcome is CallOutcome.OK
            if event.kind is ToolKind.SHELL or not (event.edits and made):
                yield _call(event, entry.result, cwd, redactor)
            elif made:
                yield from _edits(event, entry, cwd, redactor)


def of_aside(text: str) -> tuple[ToolCall, ToolResult]:
    """Input that is no prompt may be a command that the user ran, in some wrapping, and then its output."""
    unwrapped = re.sub(r"(?m)^(?:</?\w+>|```\w*)\n", "", text.strip())
    first, _, output = re.sub(r"\A.*shell command:\n+", "", unwrapped).partition("\n")
    return ToolCall("", ToolKind.SHELL, USERS_COMMAND, first.lstrip("!$ ")), ToolResult("", CallOutcome.OK, output)


def _call(call: ToolCall, result: ToolResult | None, cwd: str, redactor: Redactor) -> Step:
    kind, text = _kind(call), redactor.target(call).strip()
    output = redactor.output(call, result or ToolResult(call.id, CallOutcome.RUNNING))
    if kind is StepKind.USED:
        text = f"{redactor.clean(call.name)} {text}"
    elif call.kind is not ToolKind.SHELL:
        text = text.removeprefix(f"{cwd}/") or redactor.clean(call.name)
    step = Step(kind, clip(text, LONGEST_MESSAGE), actor=_actor(call, redactor), status=_status(result))
    if result and kind in (StepKind.RAN, StepKind.ASIDE):
        step.failed = runs.shows_failure(call.target if kind is StepKind.RAN else "", result)
    if output == WITHHELD:
        step.text, step.withheld = text.partition("\n")[0], True  # Later lines may be the content, as a here-document.
    else:
        step.shown = excerpts.output(output)
    return step


def _edits(call: ToolCall, entry: ReadEvent, cwd: str, redactor: Redactor) -> Iterator[Step]:
    for edit, placed in zip(call.edits, entry.placed or (None,) * len(call.edits), strict=True):
        path = os.path.join(call.cwd or cwd, edit.path)
        name = one_line(redactor.clean(path.removeprefix(f"{cwd}/")))
        step = Step(StepKind.EDITED, name, actor=_actor(call, redactor), status=_status(entry.result))
        if edit.deleted:
            step.status = "deleted"
        elif masked := redactor.edit(call, placed or edit_diffs.in_working_tree(edit, path, cwd)):
            step.shown = edit_diffs.diffs(masked.old, masked.new)
            step.status = step.status or _reach(edit)
        else:
            step.withheld = True
        yield step


def _reach(edit: Edit) -> str:
    return "wrote the whole file" if edit.whole else "also at every other occurrence" if edit.everywhere else ""


def _kind(call: ToolCall) -> StepKind:
    if call.name == USERS_COMMAND:
        return StepKind.ASIDE
    if call.kind is ToolKind.SHELL:
        # An `error` in what it reads is somebody's source code, unless that is the log of a run.
        reads = only_reads(call.target) and not re.search(r"\.(?:log|out|output)\b(?<!console\.log)", call.target)
        return StepKind.READ if reads else StepKind.RAN
    kinds = {ToolKind.READ: StepKind.READ, ToolKind.ASK: StepKind.ASKED, ToolKind.DELEGATE: StepKind.DELEGATED}
    return kinds.get(call.kind, StepKind.USED)


def _actor(call: ToolCall, redactor: Redactor) -> str:
    return call.actor and one_line(redactor.clean(call.actor), 30)


def _status(result: ToolResult | None) -> str:
    if result is None:
        return "no result yet"
    return {
        CallOutcome.OK: "exit code not shown" if result.exit_hidden else "",
        CallOutcome.FAILED: f"failed, exit {result.exit_code}" if result.exit_code else "failed",
        CallOutcome.REFUSED: "refused, so it did not run",
        CallOutcome.RUNNING: "still running",
    }[result.outcome]
