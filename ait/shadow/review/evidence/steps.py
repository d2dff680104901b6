"""One thing that happened in a conversation, masked and shrunk to what a review can use."""

import os
import re
from enum import Enum
from itertools import takewhile

from msgspec import Struct

from ait.capture.repo.files import is_private
from ait.capture.transcript.events import CallOutcome, Edit, ToolCall, ToolKind, ToolResult
from ait.facts.commands import runs
from ait.facts.commands.reading import only_reads
from ait.privacy import exposure
from ait.privacy.redaction import Redactor
from ait.shadow.review.evidence import excerpts
from ait.shadow.review.evidence.excerpts import clip

_MOST_PATHS = 100


class StepKind(Enum):
    USER = "USER"
    AGENT = "AGENT"
    RAN = "RAN"
    EDITED = "EDITED"
    READ = "READ"
    ASKED = "ASKED"
    USED = "USED"
    ASIDE = "ASIDE"
    NOTE = "NOTE"


class Step(Struct, gc=False):
    kind: StepKind
    text: str
    """What was said, or the command or path that a tool was given."""
    round: int = 0
    line: int = 0
    status: str = ""
    failed: bool = False
    gist: str = ""
    """The verdict in a tool's output, or the standing rules in an instruction."""
    detail: str = ""
    """More of the output, or the edited lines."""
    paths: frozenset[str] = frozenset()
    """The files whose content `gist` and `detail` may hold."""

    @property
    def private(self) -> bool:
        return any(map(is_private, self.paths))


def begin(call: ToolCall, cwd: str, redactor: Redactor) -> Step:
    """The step for a call whose result is not in yet."""
    step = Step(StepKind.USED, f"{call.name} {call.target}", status="no result yet")
    if call.kind is ToolKind.SHELL:
        # An `error` in what it reads is somebody's source code, unless that is the log of a run.
        reads = only_reads(call.target) and not re.search(r"\.(?:log|out|output)\b(?<!console\.log)", call.target)
        step.kind = StepKind.READ if reads else StepKind.RAN
        step.text, step.paths = call.target, frozenset(exposure.in_command(call.target, cwd))
        if step.private and re.search(r"<<|>|\bsed -i|\btee\b", call.target):
            redactor.learn(call.target)
    elif call.edits:
        step.kind, step.text = StepKind.EDITED, ", ".join(dict.fromkeys(_name(edit, cwd) for edit in call.edits))
        step.paths = frozenset(os.path.join(cwd, edit.path) for edit in call.edits)
        if step.private:
            redactor.learn("\n".join(f"{edit.old}\n{edit.new}" for edit in call.edits if is_private(edit.path)))
        else:
            step.detail = clip("\n".join(_changed_lines(edit, redactor) for edit in call.edits[:8]), 900)
    elif call.kind is ToolKind.ASK:
        step.kind, step.text = StepKind.ASKED, call.target
    elif call.kind is ToolKind.READ:
        step.kind, step.text = StepKind.READ, call.target.removeprefix(f"{cwd}/") or call.name
        step.paths = frozenset([os.path.join(cwd, call.target)])
    elif call.kind is not ToolKind.DELEGATE:
        step.paths = frozenset(exposure.in_text(call.target, cwd))
    step.text = clip(redactor.clean(step.text).strip(), 600) + (" (by a sub-agent)" if call.nested else "")
    return step


def finish(step: Step, call: ToolCall, result: ToolResult, cwd: str, redactor: Redactor) -> None:
    step.status = {
        CallOutcome.OK: "",
        CallOutcome.FAILED: f"failed, exit {result.exit_code}" if result.exit_code else "failed",
        CallOutcome.REFUSED: "refused, so it did not run",
        CallOutcome.RUNNING: "still running",
    }[result.outcome]
    if step.kind is StepKind.EDITED:
        step.detail = "" if step.status else step.detail
    if result.outcome is CallOutcome.REFUSED or step.kind is StepKind.ASKED:  # Either may carry the user's own words.
        step.gist, step.paths = clip(redactor.clean(result.output).strip(), 500), frozenset()
        return
    if call.kind is ToolKind.SHELL and re.search(r"grep|\b(?:rg|ag|diff|show|log)\b", call.target):
        quoted = exposure.in_output(result.output, cwd)
        # A failing test names files too, ignored ones among them, without quoting them.
        step.paths |= quoted if step.kind is StepKind.READ else set(filter(is_private, quoted))
    if step.private or step.kind is StepKind.RAN:
        add_output(step, call.target, result, redactor)
    elif step.kind is StepKind.USED:
        step.detail = clip(redactor.clean(result.output).strip(), 800 if call.kind is ToolKind.DELEGATE else 200)
    elif step.kind is StepKind.READ and call.kind is ToolKind.SHELL and len(result.output) < 400:
        step.detail = redactor.clean(result.output).strip()
    if len(step.paths) > _MOST_PATHS:
        step.paths, step.gist, step.detail = frozenset(filter(is_private, step.paths)), "", ""


def aside(text: str, cwd: str, redactor: Redactor) -> Step:
    """Input that is no prompt. It may be a command that the user ran, in some wrapping, and then its output."""
    unwrapped = re.sub(r"(?m)^(?:</?\w+>|```\w*)\n", "", redactor.clean(text).strip())
    first, _, output = re.sub(r"\A(.*:)\n+", r"\1 ", unwrapped).partition("\n")
    step = Step(StepKind.ASIDE, clip(first, 300))
    step.paths = frozenset(exposure.in_command(first.rpartition(": ")[2].lstrip("!$ "), cwd))
    add_output(step, "", ToolResult("", CallOutcome.OK, output), redactor)
    return step


def add_output(step: Step, script: str, result: ToolResult, redactor: Redactor) -> None:
    """`script` is empty for a command of the user's, which has no exit code."""
    # The output of a command that runs for a while comes in several pieces.
    step.failed |= step.kind in (StepKind.RAN, StepKind.ASIDE) and runs.shows_failure(script, result)
    if step.private:
        redactor.learn(result.output)
        step.gist, step.detail = "", ""
    else:
        text = f"{step.detail}\n{redactor.clean(result.output)}"
        step.gist, step.detail = excerpts.output(text, failed=step.failed)


def _name(edit: Edit, cwd: str) -> str:
    return edit.path.removeprefix(f"{cwd}/") + (" (deleted)" if edit.deleted else "")


def _changed_lines(edit: Edit, redactor: Redactor) -> str:
    old, new = (redactor.clean(text).splitlines() for text in (edit.old, edit.new))
    for _ in range(2):  # Drop the unchanged lines from one end, turn round, and do it again.
        same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
        old, new = old[same:][::-1], new[same:][::-1]
    return "\n".join([*(f"-{line}" for line in old), *(f"+{line}" for line in new)])
