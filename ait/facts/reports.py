"""Runs that are only reported: by the user, a sub-agent, a hook, a tool of another kind, or a log file."""

import re
from enum import StrEnum, auto

from msgspec.structs import replace

from ait.capture.transcript.events import CallOutcome, ToolCall, ToolKind, ToolResult
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result, Run, hearsay, reported
from ait.facts.commands.tallies import excerpt
from ait.facts.past_runs import RunHistory
from ait.patterns import regex

_CHECKING_TOOL = regex(r"test|lint|diagnos|build|check|exec|terminal|shell|output|wait|agent", re.I)
_LOG = regex(r"\.(?:log\b|out|txt)")
_PRINTS = regex(r"(?:sleep \d+ ?(?:&&|;) )?(?:cat|tail|grep|head) ")


class Reporter(StrEnum):
    """A call whose result may tell of a run."""

    TOOL = auto()
    SUB_AGENT = auto()
    LOG = auto()


def reporter(call: ToolCall) -> Reporter | None:
    if call.kind is ToolKind.DELEGATE:
        return Reporter.SUB_AGENT
    if call.kind is ToolKind.OTHER:
        return Reporter.TOOL if _CHECKING_TOOL.search(call.name) else None
    reads = call.kind is ToolKind.READ or (call.kind is ToolKind.SHELL and _PRINTS.match(call.target))
    return Reporter.LOG if reads and _LOG.search(call.target, 0, 300) else None


def in_text(text: str, history: RunHistory) -> list[Run]:
    return reported(excerpt(re.sub(r"</?[\w-]+>", "\n", text)), "")


def in_result(source: Reporter, tool: str, result: ToolResult, history: RunHistory) -> list[Run]:
    if source is Reporter.LOG:
        return _from_log(result, history)
    if result.outcome is CallOutcome.RUNNING:
        return []
    seen = reported(excerpt(result.output), tool)
    return [hearsay(run.kind, tool) for run in seen] if source is Reporter.SUB_AGENT else seen


def _from_log(result: ToolResult, history: RunHistory) -> list[Run]:
    """The outcome of a run whose output went to a file. Any other log may be old, and is left alone."""
    latest = (past.run for kind in RunKind for past in history.started(kind)[-1:])
    waiting = {run.kind: run for run in latest if run.runner.tool and run.result in (Result.UNKNOWN, Result.RUNNING)}
    if not waiting:
        return []
    log = re.sub(r"(?m)^ *\d+[→\t]", "", excerpt(result.output))
    seen = [run for run in reported(log, "") if run.kind in waiting]
    return [replace(run, runner=waiting[run.kind].runner, command=waiting[run.kind].command) for run in seen]
