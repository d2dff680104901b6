"""Runs that are only reported: by the user, a sub-agent, a hook, a tool of another kind, or a log file."""

import re
from enum import StrEnum, auto
from functools import lru_cache

from msgspec.structs import replace

from ait.capture.transcript.events import CallOutcome, ToolCall, ToolKind, ToolResult
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result, Run, hearsay, reported
from ait.facts.commands.tallies import excerpt
from ait.facts.past_runs import PastRun
from ait.patterns import regex

_CHECKING_TOOL = regex(r"test|lint|diagnos|build|check|exec|terminal|shell|bash|output|run", re.I)
_AGENT_TOOL = regex(r"agent|^wait$", re.I)
_LOG = regex(r"\.(?:log|out|output|txt)\b|/tmp/[\w.-]+(?!\S)|\$\{?\w*(?:log|out|LOG|OUT)")
_FROM_AN_AGENT = regex(r"notification|teammate|subagent", re.I)
_SPEAKS_OF_TESTS = regex(
    r"(?:tests|specs|suite)\W{1,4}(?:\w+ )?(?:pass(?:e[ds]|ing)?|failed)\b|pass(?<=\d pass)(?:ed|ing)"
)
_LINE_NUMBER = regex(r"(?m)^ *\d+[→\t:]")
_MARKUP = regex(r"</?[\w-]+>")


class Reporter(StrEnum):
    """A call whose result may tell of a run."""

    TOOL = auto()
    SUB_AGENT = auto()
    LOG = auto()


def reporter(call: ToolCall) -> Reporter | None:
    if call.kind is ToolKind.DELEGATE:
        return Reporter.SUB_AGENT
    if call.kind is ToolKind.OTHER:
        return _by_name(call.name)
    return Reporter.LOG if call.kind in (ToolKind.READ, ToolKind.SHELL) and _LOG.search(call.target, 0, 400) else None


@lru_cache(maxsize=128)
def _by_name(tool: str) -> Reporter | None:
    if _AGENT_TOOL.search(tool):
        return Reporter.SUB_AGENT
    return Reporter.TOOL if _CHECKING_TOOL.search(tool) else None


def in_text(text: str) -> list[Run]:
    """Output that the user pasted, or a hook's feedback."""
    return reported(_MARKUP.sub("\n", excerpt(text)), "")


def is_from_an_agent(notice: str) -> bool:
    return bool(_FROM_AN_AGENT.search(notice, 0, 100))


def in_report(text: str, source: str) -> list[Run]:
    """A sub-agent's word that tests ran. It is never taken for their result."""
    text = excerpt(text)
    kinds = [run.kind for run in reported(text, source)] + [RunKind.TESTS] * bool(_SPEAKS_OF_TESTS.search(text.lower()))
    return [hearsay(kind, source) for kind in dict.fromkeys(kinds)]


def in_tool(tool: str, result: ToolResult) -> list[Run]:
    if result.outcome is CallOutcome.RUNNING:
        return []
    return reported(excerpt(result.output), tool, any_summary="test" in tool.lower())


def awaits_its_log(past: PastRun) -> bool:
    run = past.run
    return bool(run.runner.tool) and run.result in (Result.UNKNOWN, Result.RUNNING, Result.STOPPED)


def in_log(log: str, waiting: list[PastRun]) -> list[tuple[Run, PastRun]]:
    """The outcomes of the `waiting` runs, whose output went to a file. Any other log may be old."""
    by_kind = {past.run.kind: past for past in waiting}
    tests = RunKind.TESTS in by_kind
    found = []
    for run in reported(_LINE_NUMBER.sub("", excerpt(log)), "", any_summary=tests):
        if past := by_kind.get(run.kind) or by_kind.get(RunKind.ANY):
            runner = replace(past.run.runner, kind=run.kind)
            found.append((replace(run, runner=runner, command=past.run.command), past))
    return found
