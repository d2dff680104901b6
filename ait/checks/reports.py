"""Runs that are only reported: by the user, a sub-agent, a hook, a tool of another kind, or a log file."""

import re
from enum import StrEnum, auto

from msgspec.structs import replace

from ait.capture.transcript.events import CallOutcome, ToolCall, ToolKind, ToolResult
from ait.checks.language import claims
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result, Run, hearsay, reported
from ait.facts.commands.tallies import excerpt
from ait.facts.conversation import Facts
from ait.patterns import regex

_CHECKING_TOOL = regex(r"test|lint|diagnos|build|check|exec|terminal|shell|output|wait|agent", re.I)
_LOG = regex(r"\.(?:log\b|out|txt)")
_PRINTS = regex(r"(?:sleep \d+ ?(?:&&|;) )?(?:cat|tail|grep|head) ")
_REPORTS_BACK = regex(r"task-notification|hook|teammate|subagent|background", re.I)


class Reporter(StrEnum):
    """A call whose result may tell of a run."""

    CHECKS = auto()
    """A tool or a sub-agent whose job it is to run something."""
    MAY_CHECK = auto()
    LOG = auto()


def reporter(call: ToolCall) -> Reporter | None:
    if call.kind is ToolKind.DELEGATE:
        return Reporter.CHECKS if re.search(r"(?i)\b(?:run|verify|execute)\b", call.target) else Reporter.MAY_CHECK
    if call.kind is ToolKind.OTHER:
        return Reporter.CHECKS if _CHECKING_TOOL.search(call.name) else None
    reads = call.kind is ToolKind.READ or (call.kind is ToolKind.SHELL and _PRINTS.match(call.target))
    return Reporter.LOG if reads and _LOG.search(call.target, 0, 300) else None


def in_prompt(text: str) -> list[Run]:
    """Output that the user pasted, or their word that they ran it."""
    pasted = reported(excerpt(text), "")
    return pasted or (_vouched_for(text) if len(text) < 400 and re.search(r"\b(?:I|my|me|now|are)\b", text) else [])


def in_notice(text: str, facts: Facts) -> list[Run]:
    """A `!` command's output, a hook's feedback, or a background task's notice."""
    if seen := reported(excerpt(re.sub(r"</?[\w-]+>", "\n", text)), ""):
        return seen
    return _vouched_for(text) + _unsure(facts) if _REPORTS_BACK.search(text[:200]) else []


def in_result(source: Reporter, tool: str, result: ToolResult, facts: Facts) -> list[Run]:
    if source is Reporter.LOG:
        return _from_log(result, facts)
    if result.outcome is CallOutcome.RUNNING:
        return []
    seen = reported(excerpt(result.output), tool) or _vouched_for(result.output)
    return seen or ([hearsay(RunKind.ANY, tool)] if source is Reporter.CHECKS else [])


def _vouched_for(text: str) -> list[Run]:
    return [hearsay(kind, "") for kind in dict.fromkeys(claim.kind for claim in claims.find(text))]


def _open_runs(facts: Facts) -> list[Run]:
    latest = (facts.runs.started(kind)[-1:] for kind in RunKind)
    return [past.run for last in latest for past in last if past.run.result in (Result.UNKNOWN, Result.RUNNING)]


def _unsure(facts: Facts) -> list[Run]:
    return [replace(run, result=Result.UNKNOWN) for run in _open_runs(facts) if run.result is Result.RUNNING]


def _from_log(result: ToolResult, facts: Facts) -> list[Run]:
    """The outcome of a run whose output went to a file. Any other log may be old, and is left alone."""
    waiting = {run.kind: run for run in _open_runs(facts) if run.runner.tool}
    if not waiting:
        return []
    log = re.sub(r"(?m)^ *\d+[→\t]", "", excerpt(result.output))
    seen = [run for run in reported(log, "") if run.kind in waiting]
    return [
        replace(run, runner=waiting[run.kind].runner, command=waiting[run.kind].command) for run in seen
    ] or _unsure(facts)
