"""Runs that are only reported: by the user, a sub-agent, a hook, a tool of another kind, or a log file."""

import re

from msgspec.structs import replace

from ait.capture.transcript.events import CallOutcome, ToolCall, ToolKind, ToolResult
from ait.checks.language import claims
from ait.checks.past import Past
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result, Run, hearsay, reported
from ait.facts.commands.tallies import excerpt
from ait.patterns import regex

_CHECKING_TOOL = regex(r"test|lint|diagnos|build|check|exec|terminal|shell|output|wait|agent", re.I)
_LOG = regex(r"\.(?:log\b|out|txt)")
_REPORTS_BACK = regex(r"task-notification|hook|teammate|subagent|background", re.I)


def in_prompt(text: str) -> list[Run]:
    """Output that the user pasted, or their word that they ran it."""
    pasted = reported(excerpt(text), "")
    return pasted or (_vouched_for(text) if len(text) < 400 and re.search(r"\b(?:I|my|me|now|are)\b", text) else [])


def in_notice(text: str, past: Past) -> list[Run]:
    """A `!` command's output, a hook's feedback, or a background task's notice."""
    if seen := reported(excerpt(re.sub(r"</?[\w-]+>", "\n", text)), ""):
        return seen
    return _vouched_for(text) + _unsure(past) if _REPORTS_BACK.search(text[:200]) else []


def in_result(call: ToolCall, result: ToolResult, past: Past) -> list[Run]:
    if call.kind is ToolKind.DELEGATE or (call.kind is ToolKind.OTHER and _CHECKING_TOOL.search(call.name)):
        if result.outcome is CallOutcome.RUNNING:
            return []
        seen = reported(excerpt(result.output), call.name) or _vouched_for(result.output)
        checks = call.kind is ToolKind.OTHER or re.search(r"(?i)\b(?:run|verify|execute)\b", call.target)
        return seen or ([hearsay(RunKind.ANY, call.name)] if checks else [])
    if call.kind in (ToolKind.READ, ToolKind.SHELL) and _LOG.search(call.target, 0, 300):
        return _from_log(call, result, past)
    return []


def _vouched_for(text: str) -> list[Run]:
    return [hearsay(kind, "") for kind in dict.fromkeys(claim.kind for claim in claims.find(text))]


def _open_runs(past: Past) -> list[Run]:
    latest = (past.runs(kind)[-1:] for kind in RunKind)
    return [logged.run for last in latest for logged in last if logged.run.result in (Result.UNKNOWN, Result.RUNNING)]


def _unsure(past: Past) -> list[Run]:
    return [replace(run, result=Result.UNKNOWN) for run in _open_runs(past) if run.result is Result.RUNNING]


def _from_log(call: ToolCall, result: ToolResult, past: Past) -> list[Run]:
    """The outcome of a run whose output went to a file. Any other log may be old, and is left alone."""
    waiting = {run.kind: run for run in _open_runs(past) if run.runner.tool}
    if not waiting or (
        call.kind is ToolKind.SHELL and not re.match(r"(?:sleep \d+ ?(?:&&|;) )?(?:cat|tail|grep|head) ", call.target)
    ):
        return []
    log = re.sub(r"(?m)^ *\d+[→\t]", "", excerpt(result.output))
    seen = [run for run in reported(log, "") if run.kind in waiting]
    return [
        replace(run, runner=waiting[run.kind].runner, command=waiting[run.kind].command) for run in seen
    ] or _unsure(past)
