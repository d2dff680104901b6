"""A run of tests, a build or a linter, and how it ended: the command, its output and its exit code together."""

import re
from enum import StrEnum, auto
from itertools import chain

from msgspec import Struct

from ait.capture.transcript.events import CallOutcome, ToolResult
from ait.facts.commands import tallies
from ait.facts.commands.reading import VIEWERS
from ait.facts.commands.runners import Breadth, RunKind, Runner, identify
from ait.facts.commands.shell import Command, parse, vouched
from ait.facts.commands.tallies import Tally
from ait.patterns import regex, word_set

_HOUSEKEEPING = word_set("git rm mv cp mkdir touch chmod ln pip pip3 curl gh tmux")
_NEVER_STARTED = regex(
    r"command not found|: not found$|No module named '?(?:pytest|mypy|ruff|flake8)'?$"
    r"|Missing script|No rule to make target"
    r"|unrecognized (?:subcommand|arguments)|file or directory not found|Failed to spawn|[Cc]ommand timed out",
    re.M,
)
_EXIT_NOT_STARTED = (124, 126, 127)
_SOUNDS_GOOD = regex(r"\b(?:[Pp]ass(?:ed|ing)?|PASS(?:ED)?|SUCCESS)\b|[✓✔✅]")
_REPORTING_WORDS = ("pass", "ail", "AIL", "rror", "issues", "ok  ", "OK", "BUILD", ".py:")
_ASKS_CI = regex(r"^gh (?:pr checks|run )|statusCheckRollup|check-runs|actions/runs")
_ECHOED_CODE = regex(r"^(?:.{0,20}(?i:exit|rc|status|code)\D{1,8})?(\d{1,3})\s*\Z", re.M)


class Result(StrEnum):
    PASSED = auto()
    FAILED = auto()
    EMPTY = auto()
    """It ran no test at all."""
    UNKNOWN = auto()
    RUNNING = auto()
    NOT_STARTED = auto()


class Run(Struct, frozen=True):
    runner: Runner
    result: Result
    command: str
    failed: int = 0
    total: int | None = None
    failing: tuple[str, ...] = ()
    quote: str = ""
    """The runner's own summary line."""

    @property
    def kind(self) -> RunKind:
        return self.runner.kind


def hearsay(kind: RunKind, source: str) -> Run:
    """A run that may have happened out of sight. It can excuse a claim, and never contradict one."""
    return Run(Runner(kind, ""), Result.UNKNOWN, source)


def reported(output: str, source: str) -> list[Run]:
    """The runs whose summaries stand in `output`, which no known runner printed."""
    read = tallies.read(output) if any(word in output for word in _REPORTING_WORDS) else {}
    return [_run(Runner(kind, ""), source, tally, None) for kind, tally in read.items() if tally.concluded]


def judge(
    commands: tuple[Command, ...], result: ToolResult, output: str, declared: tuple[int, ...] = ()
) -> dict[int, list[Run]]:
    """The runs in a script, by the place of their command. `output` is the result's excerpt.

    `declared` has the places of those that the user calls the project's test run.
    """
    found = [
        (at, runner)
        for at, command in enumerate(commands)
        for runner in ([Runner(RunKind.TESTS, command.program)] if at in declared else identify(command))
    ]
    if not found:
        return _hidden(commands, output)
    read = tallies.read(output)
    exits = _exits(commands, {at for at, _ in found}, result, output)
    kinds = [runner.kind for _, runner in found]
    runs: dict[int, list[Run]] = {}
    stopped = False
    for at, runner in found:
        tally = read.get(runner.kind)
        if stopped and not tally:
            continue
        succeeded = exits.get(at)
        if len(found) == 1 and not tally:
            # `npm run lint` may fail in its type checker, and `cargo test` in the compiler.
            tally = next((other for other in read.values() if other.bad), None)
        elif tally and tally.good and tally.bad and kinds.count(runner.kind) > 1:
            tally = None
        run = _run(runner, commands[at].text, tally, succeeded)
        if not (tally and (tally.good or tally.failed or tally.failing)) and not succeeded:
            if result.outcome is CallOutcome.RUNNING or commands[at].then == "&":
                run = Run(runner, Result.RUNNING, run.command)
            elif len(found) == 1 and (result.exit_code in _EXIT_NOT_STARTED or _NEVER_STARTED.search(output[-600:])):
                run = Run(runner, Result.NOT_STARTED, run.command)
        runs.setdefault(at, []).append(run)
        if succeeded is False and run.result is Result.PASSED:
            # The tests passed and something else did not, such as a coverage bar.
            runs[at].append(Run(Runner(RunKind.ANY, runner.tool), Result.FAILED, run.command))
        stopped = run.result is Result.FAILED and commands[at].then == "&&"
    # A task may do more than its name says: `npm test` often lints first.
    at = found[0][0]
    for kind, tally in read.items():
        if kind not in kinds and kind is not RunKind.ANY and tally.concluded:
            failed_for_tests = kind is RunKind.BUILD and tally.bad and RunKind.TESTS in read
            if not failed_for_tests:
                runs[at].append(_run(Runner(kind, found[0][1].tool), commands[at].text, tally, exits.get(at)))
    return runs


def shows_failure(script: str, result: ToolResult) -> bool:
    """Whether a call failed, or printed a run that did. A runner is believed over the exit code, which a pipe hides."""
    output = tallies.excerpt(result.output)
    # With no run of its own, it may have shown the log of one.
    found = [*chain.from_iterable(judge(parse(script), result, output).values())] or reported(output, "")
    results = {run.result for run in found}
    return Result.FAILED in results or (result.outcome is CallOutcome.FAILED and results != {Result.EMPTY})


def _run(runner: Runner, command: str, tally: Tally | None, succeeded: bool | None) -> Run:
    command = command[:300]
    if tally is None:
        return Run(runner, {True: Result.PASSED, False: Result.FAILED, None: Result.UNKNOWN}[succeeded], command)
    # Tests of tools that run tests print failures on their way to a success.
    if tally.bad and not (succeeded and tally.ends_well and not tally.failed):
        result = Result.FAILED
    elif tally.good:
        result = Result.PASSED
    elif tally.total:
        result = Result.UNKNOWN
    else:
        result = Result.EMPTY
    return Run(runner, result, command, tally.failed, tally.total, tuple(tally.failing), tally.quote[:300])


def _exits(commands: tuple[Command, ...], places: set[int], result: ToolResult, output: str) -> dict[int, bool]:
    """Whether each runner succeeded, where the script's exit code tells."""
    last = len(commands) - 1
    if last - 1 in places and "$?" in commands[last].text and (echoed := _ECHOED_CODE.search(output[-60:])):
        return {last - 1: echoed[1] == "0"}
    if result.outcome is CallOutcome.OK:
        pipefail = any("pipefail" in command.args for command in commands)
        return {last - back: True for back, sure in enumerate(vouched(commands, pipefail)) if sure}
    others_can_fail = any(
        at not in places and command.then == "&&" and command.program not in VIEWERS
        for at, command in enumerate(commands)
    )
    return {last: False} if result.outcome is CallOutcome.FAILED and places == {last} and not others_can_fail else {}


def _hidden(commands: tuple[Command, ...], output: str) -> dict[int, list[Run]]:
    """Runs inside a git hook, a CI job or a script of unknown purpose."""
    for at, command in enumerate(commands):
        if command.program == "gh" and _ASKS_CI.search(command.text[:300]):
            return {at: [hearsay(RunKind.ANY, command.text[:300])]}
        hooked = command.program == "git" and ("commit" in command.args or "push" in command.args)
        if hooked or not (command.program in VIEWERS or command.program in _HOUSEKEEPING):
            label = f"git {'commit' if 'commit' in command.args else 'push'}" if hooked else command.text[:300]
            runs = reported(output if hooked else output[-3000:], label)
            # A commit's agent may speak of passing tests too.
            if not runs and _SOUNDS_GOOD.search(output[-2000:]) and not (hooked and output.startswith("[")):
                runs = [Run(Runner(RunKind.ANY, "", Breadth.NAMES, (label,)), Result.UNKNOWN, label)]
            return {at: runs}
    return {}
