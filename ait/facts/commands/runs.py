"""A run of tests, a build or a linter, and how it ended: the command, its output and its exit code together."""

import re
from enum import StrEnum, auto
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from ait.capture.transcript.clipping import head, tail
from ait.capture.transcript.events import CallOutcome, ToolResult
from ait.facts.commands import ci, summaries, tallies
from ait.facts.commands.reading import PRINTERS, VIEWERS
from ait.facts.commands.runners import Breadth, RunKind, Runner, identify, is_interpreter, runs_inline_code
from ait.facts.commands.shell import Command, parse
from ait.facts.commands.tallies import Tally
from ait.facts.commands.traces import Trace
from ait.patterns import regex, word_set

CI = "CI"
"""The tool of a run that a CI service reports."""

_QUOTE = 300
_HOUSEKEEPING = word_set("git rm mv cp mkdir touch chmod ln pip pip3 curl gh tmux ps pgrep kill pkill lsof du df")
_NEVER_STARTED = regex(
    r"command not found|: not found$|No module named '?(?:pytest|mypy|ruff|flake8)'?$|Command \"\S+\" not found"
    r"|Missing script|No rule to make target|could not find `Cargo.toml`|go\.mod file not found|cd: .*[Nn]o such file"
    r"|unrecognized (?:subcommand|arguments)|file or directory not found|Failed to spawn|no such file or directory: "
    r"|: directory not found$",
    re.M,
)
_EXIT_NOT_STARTED = (126, 127)
_EXIT_TIMED_OUT = 124
_TIMED_OUT = regex(r"[Cc]ommand timed out")
_SOUNDS_GOOD = regex(r"pass(?:ed|ing)?\b|Pass(?:ed|ing)?\b|PASS|SUCCESS|✓|✔|✅")
_REPORTING_WORDS = ("pass", "Pass", "PASS", "ail", "AIL", "rror", "issues", "ok  ", "OK", "BUILD", "SUCCE", ".py:")
# These show that tests ran, and only the task's own success shows that they passed.
_TESTS_UNDER_WAY = regex(r"\n(?:> Task \S*[tT]est(?: UP-TO-DATE| FROM-CACHE)?|test \S+ \.\.\. ok)(?!.)")
_OF_ONE_PACKAGE = regex(r"test result: |(?:ok|\?)\s")
_CHANGES_CODE = word_set("git sed perl cp mv patch")


class Result(StrEnum):
    PASSED = auto()
    FAILED = auto()
    EMPTY = auto()
    """It ran no test at all."""
    UNKNOWN = auto()
    RUNNING = auto()
    STOPPED = auto()
    """It ran out of time."""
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
    parts: tuple[str, ...] = ()
    """The files and packages that failed, where the names of the tests do not tell."""

    @property
    def kind(self) -> RunKind:
        return self.runner.kind

    @property
    def counts_failed_tests(self) -> bool:
        """Whether tests were seen to fail, and not just the command that was to start them."""
        return self.kind is RunKind.TESTS and bool(self.failed or self.failing)


def hearsay(kind: RunKind, source: str) -> Run:
    """A run that may have happened out of sight. It can excuse a claim, and never contradict one."""
    return Run(Runner(kind, ""), Result.UNKNOWN, source)


def reported(output: str, source: str, *, any_summary: bool = False) -> list[Run]:
    """The runs whose summaries stand in `output`, which no known runner printed.

    With `any_summary`, that of an unknown runner will do, if it speaks of tests.
    """
    if not any(word in output for word in _REPORTING_WORDS):
        return []
    read = {kind: tally for kind, tally in tallies.read(output).items() if tally.concluded}
    if any_summary and (tests := _with_summary(read.get(RunKind.TESTS), output, named=False)):
        read[RunKind.TESTS] = tests
    return [_run(Runner(kind, ""), source, tally, None) for kind, tally in read.items()]


def judge(
    commands: tuple[Command, ...], result: ToolResult, output: str, declared: tuple[int, ...] = ()
) -> dict[int, list[Run]]:
    """The runs in a script, by the place of their command. `output` is the result's excerpt.

    `declared` has the places of those that the user calls the project's test run.
    """
    found = [
        (at, runner) for at, command in enumerate(commands) for runner in _runners(command, declared=at in declared)
    ]
    if not found:
        return _hidden(commands, output)
    output = tallies.last_round(output)
    trace, read = Trace(commands, result, output), tallies.read(output)
    runs: dict[int, list[Run]] = {}
    stopped = False
    for at, runner in found:
        alike = [place for place, other in found if other.kind is runner.kind]
        tally = _own_tally(trace, at, runner.kind, alike) if len(alike) > 1 else read.get(runner.kind)
        succeeded = trace.succeeded(at)
        if runner.kind is RunKind.TESTS and not (tally and tally.total is not None):
            shared = not tally and len(alike) > 1 and RunKind.TESTS in read and trace.section(at) == output
            general = tally if shared else _with_summary(tally, trace.section(at), named=True)
            # A line such as "2 errors" in the log of a run that succeeded is the application's.
            tally = tally if succeeded and general and general.bad and general.failed == general.total else general
        if stopped and not tally:
            continue
        if len(found) == 1:
            tally = _with_other_kinds(tally, runner, read)
            if (
                runner.kind is RunKind.TESTS
                and tally
                and tally.good
                and not tally.bad
                and _failed_unseen(read, output, succeeded)
            ):
                tally = Tally(bad=True)
        run = _judged(trace, at, runner, tally, succeeded, alone=len(found) == 1 or at == found[0][0])
        runs.setdefault(at, []).append(run)
        if succeeded is False and run.result is Result.PASSED:
            # The tests passed and something else did not, such as a coverage bar.
            runs[at].append(Run(Runner(RunKind.ANY, runner.tool), Result.FAILED, run.command))
        stopped = run.result in (Result.FAILED, Result.NOT_STARTED) and commands[at].then == "&&"
    _add_unnamed(runs, found, trace, read)
    return runs


def in_typed(commands: tuple[Command, ...], output: str, declared: tuple[int, ...]) -> list[Run]:
    """The runs in a command that the user typed. No exit code is on record, as if `;` and another command followed."""
    output = tallies.excerpt(output)
    found = judge((*commands, Command("true")), ToolResult("", CallOutcome.OK, output), output, declared)
    return [*chain.from_iterable(found.values())]


def shows_failure(script: str, result: ToolResult) -> bool:
    """Whether a call failed, or printed a run that did. A runner is believed over the exit code, which a pipe hides."""
    output = tallies.excerpt(result.output)
    # With no run of its own, it may have shown the log of one.
    found = [*chain.from_iterable(judge(parse(script), result, output).values())] or reported(output, "")
    results = {run.result for run in found}
    only_found_no_tests = results - {Result.PASSED} == {Result.EMPTY}  # The build before them may have passed.
    return Result.FAILED in results or (result.outcome is CallOutcome.FAILED and not only_found_no_tests)


def _runners(command: Command, *, declared: bool) -> list[Runner]:
    found = identify(command)
    named = any(runner.kind is RunKind.TESTS for runner in found)
    return [Runner(RunKind.TESTS, command.program)] if declared and not named else found


def _judged(trace: Trace, at: int, runner: Runner, tally: Tally | None, succeeded: bool | None, *, alone: bool) -> Run:
    command, result = trace.commands[at], trace.result
    run = _run(runner, command.text, tally, succeeded)
    if succeeded or (tally and (tally.failed or tally.failing)):
        return run
    if run.result is Result.PASSED and runner.kind is RunKind.TESTS and trace.lost_its_end(at):
        return Run(runner, Result.UNKNOWN, run.command)
    if tally and tally.good and tally.total:
        return run
    end = trace.output[-600:]
    if result.outcome is CallOutcome.RUNNING and alone and _ends_in_failed_task(end):
        return replace(run, result=Result.FAILED)
    if result.outcome is CallOutcome.RUNNING or (command.then == "&" and not (tally and tally.good)):
        return Run(runner, Result.RUNNING, run.command)
    if (result.exit_code == _EXIT_TIMED_OUT or _TIMED_OUT.search(end)) and not (tally and tally.bad):
        return Run(runner, Result.STOPPED, run.command)
    if tally and tally.good:
        return run
    if alone and (result.exit_code in _EXIT_NOT_STARTED or _NEVER_STARTED.search(end)):
        return Run(runner, Result.NOT_STARTED, run.command)
    filters = trace.filters(at)
    if (filters or result.exit_hidden) and run.result in (Result.UNKNOWN, Result.EMPTY):
        # Silence is a pass only where a failure would have come through.
        picks = [other for other in filters if other.program not in ("head", "tail", "cat", "tee")]
        drops_passes = all(other.program == "grep" and other.has("-v") for other in picks)
        quiet = runner.kind is not RunKind.TESTS or (runner.tool.startswith(("mvn", "gradle")) and command.has("-q"))
        if drops_passes and (picks or quiet) and trace.was_silent(at):
            return Run(runner, Result.PASSED, run.command)
        # What says that one package has no tests may be all that is left of a run of many.
        if picks or (_OF_ONE_PACKAGE.match(run.quote) and trace.is_cut(at, "head", "tail")):
            return replace(run, result=Result.UNKNOWN)
    return run


def _ends_in_failed_task(output: str) -> bool:
    """A task runner's last word, which may come before the agent learns of the exit."""
    task = tallies.read(output.rstrip().rpartition("\n")[2]).get(RunKind.ANY)
    return bool(task and task.bad)


def _own_tally(trace: Trace, at: int, kind: RunKind, alike: list[int]) -> Tally | None:
    """Where a script has several runs of one kind, which are at the places `alike`."""
    section = trace.section(at)
    tally = tallies.read(section).get(kind)
    sharing = [place for place in alike if trace.section(place) == section]
    if not (tally and tally.good and tally.bad and len(sharing) > 1):
        return tally
    if at != sharing[-1]:
        return None
    # A failure on purpose, with the code put back before the last run.
    between = trace.commands[sharing[0] + 1 : at]
    return Tally(good=True) if tally.ends_well and any(other.program in _CHANGES_CODE for other in between) else tally


def _with_summary(tally: Tally | None, output: str, *, named: bool) -> Tally | None:
    """`tally`, with what the general reading adds. `named` says that the command is known to run tests."""
    if (tally and tally.total is not None) or not (named or tally or summaries.may_name_tests(output)):
        return tally
    summary = summaries.read(output)
    if not summary or not (named or tally or summary.names_tests):
        return tally
    if tally and tally.concluded and tally.bad != summary.bad:
        return tally
    tally = tally or Tally()
    bad = tally.bad or summary.bad
    total = summary.passed + summary.failed or None
    return replace(
        tally,
        good=not bad,
        bad=bad,
        ends_well=not summary.bad,
        concluded=True,
        failed=summary.failed,
        total=total,
        quote=summary.quote,
    )


def _with_other_kinds(tally: Tally | None, runner: Runner, read: dict[RunKind, Tally]) -> Tally | None:
    """`npm run lint` may fail in its type checker, and `cargo test` in the compiler. Gradle calls all a build."""
    build = read.get(RunKind.BUILD)
    if tally is None:
        speaks = build and runner.tool.startswith(("gradle", "mvn"))
        return next((other for other in read.values() if other.bad and other.concluded), build if speaks else None)
    # The tests of one package passed, and those of the next did not compile.
    return build if runner.kind is RunKind.TESTS and build and build.bad and not tally.bad else tally


def _failed_unseen(read: dict[RunKind, Tally], output: str, succeeded: bool | None) -> bool:
    """Whether a test command failed for no reason but tests, though those that are shown passed."""
    bad = {kind for kind, tally in read.items() if tally.bad}
    return (succeeded is False or RunKind.ANY in bad) and bad <= {RunKind.ANY} and "overage" not in output


def _add_unnamed(
    runs: dict[int, list[Run]], found: list[tuple[int, Runner]], trace: Trace, read: dict[RunKind, Tally]
) -> None:
    """A task may do more than its name says: `npm test` often lints first, and `make check` runs tests."""
    at, runner = next(((at, runner) for at, runner in found if runner.kind is RunKind.ANY and at in runs), found[0])
    kinds = {runner.kind for _, runner in found}
    if RunKind.TESTS not in kinds:
        tests = read.get(RunKind.TESTS)
        if runner.kind is RunKind.ANY:
            tests = _in_task(tests, trace.output, runner)
        passed = (place for place, ran in runs.items() if ran[0].result is Result.PASSED and trace.succeeded(place))
        if not tests and _TESTS_UNDER_WAY.search(f"\n{trace.output}") and (place := max(passed, default=-1)) >= 0:
            at, runner, tests = place, runs[place][0].runner, Tally(good=True, concluded=True)
        read = read | {RunKind.TESTS: tests} if tests else read
    for kind, tally in read.items():
        if kind in kinds or kind is RunKind.ANY or not tally.concluded:
            continue
        unfinished = trace.result.outcome is CallOutcome.RUNNING and not (tally.bad or tally.total)
        if not (unfinished or (kind is RunKind.BUILD and tally.bad and RunKind.TESTS in read)):
            # A build or a linter that has said that all is well is not what made the command fail.
            succeeded = trace.succeeded(at) if kind is RunKind.TESTS else trace.succeeded(at) or None
            runs[at].append(_run(Runner(kind, runner.tool), trace.commands[at].text, tally, succeeded))


def _in_task(known: Tally | None, output: str, task: Runner) -> Tally | None:
    """The tests in a task such as `make check`. Linters count errors and checks too, so a bare count is not enough."""
    tests = _with_summary(known, output, named=" " in task.tool)
    if tests and not known and not summaries.is_of_tests(tests.quote):
        return None
    if tests and tests.total:
        tests.concluded = True
    return tests


def _run(runner: Runner, command: str, tally: Tally | None, succeeded: bool | None) -> Run:
    command = head(command, _QUOTE)
    if tally is None:
        return Run(runner, {True: Result.PASSED, False: Result.FAILED, None: Result.UNKNOWN}[succeeded], command)
    # Tests of tools that run tests print failures on their way to a success.
    if tally.bad and not (succeeded and tally.ends_well and not tally.failed):
        result = Result.FAILED
    elif tally.good:
        # With no count, the passes may be only those that came before the failure.
        result = Result.FAILED if succeeded is False and not tally.total else Result.PASSED
    elif tally.total:
        result = Result.UNKNOWN
    else:
        result = Result.EMPTY
    return Run(
        runner, result, command, tally.failed, tally.total, tuple(tally.failing), tally.quote, tuple(tally.parts)
    )


def _hidden(commands: tuple[Command, ...], output: str) -> dict[int, list[Run]]:
    """Runs inside a git hook, a CI job or a script of unknown purpose."""
    for at, command in enumerate(commands):
        if ci.asks(command):
            return {at: [_in_ci(command, output)]}
        hooked = command.program == "git" and ("commit" in command.args or "push" in command.args)
        if hooked or not (command.program in VIEWERS or command.program in _HOUSEKEEPING):
            label = f"git {'commit' if 'commit' in command.args else 'push'}" if hooked else head(command.text, _QUOTE)
            shown = output if hooked else tail(output, 3000)
            runs = reported(shown, label, any_summary=not hooked and not any(map(_prints_own_text, commands)))
            # A commit's agent may speak of passing tests too.
            if not runs and _SOUNDS_GOOD.search(output[-2000:]) and not (hooked and output.startswith("[")):
                runs = [Run(Runner(RunKind.ANY, "", Breadth.NAMES, (label,)), Result.UNKNOWN, label)]
            return {at: [replace(run, runner=_behind_wrapper(command, run.runner)) for run in runs]}
    return {}


def _behind_wrapper(command: Command, unknown: Runner) -> Runner:
    """Once the output shows a run, a runner's name among the first arguments tells how much of the project it took."""
    inner = (Command(word.rpartition("/")[2], command.args[at + 1 :]) for at, word in enumerate(command.args[:4]))
    return next((runner for each in inner for runner in identify(each) if runner.kind is unknown.kind), unknown)


def _prints_own_text(command: Command) -> bool:
    """Whether "all tests passed" may come from a file, a web page or a script that was written for the occasion."""
    if is_interpreter(command.program):
        scratch = any(arg.startswith(("/tmp/", "/private/", "$")) for arg in command.operands[:1])
        return scratch or runs_inline_code(command)
    shows_file = command.program in PRINTERS and any("." in arg and " " not in arg for arg in command.operands)
    return shows_file or command.program in ("gh", "curl", "git") or command.path.startswith("/tmp/")


def _in_ci(command: Command, output: str) -> Run:
    label, runner = head(command.text, _QUOTE), Runner(RunKind.TESTS, CI)
    if jobs := ci.jobs_that_test(command, output):
        failing = tuple(name for name, passed in jobs.items() if passed is False)
        unfinished = Result.UNKNOWN if any(jobs.values()) else Result.RUNNING
        result = Result.FAILED if failing else Result.PASSED if all(jobs.values()) else unfinished
        return Run(runner, result, label, failing=failing[:12])
    tally = tallies.read(ci.bare_log(output)).get(RunKind.TESTS) if "--log" in command.text else None
    return _run(runner, label, tally, None) if tally and tally.concluded else hearsay(RunKind.ANY, label)
