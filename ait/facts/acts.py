"""A tool call as the single things that it does: each simple command, and each edit."""

from collections.abc import Iterator

from msgspec import Struct

from ait.capture.transcript.events import CallOutcome, ToolKind, ToolResult
from ait.facts.commands import runs, tallies
from ait.facts.commands.reading import VIEWERS
from ait.facts.commands.runs import Run
from ait.facts.commands.shell import Command
from ait.facts.commands.traces import Trace
from ait.facts.edits.file_edit import FileEdit
from ait.facts.failures import Failure, failure_of
from ait.facts.pending import PendingCall
from ait.facts.publishing import published
from ait.facts.roles import is_scratch, locate
from ait.facts.turns import TurnGit
from ait.patterns import regex

# These are repeated on purpose, until something is ready.
_WAITS = ("gh", "curl", "wget", "kubectl", "ping", "nc")
# The tools with which an MCP server edits code. Their arguments are not on record.
_EDITS_CODE = regex(r"(?:replace|insert|rename)_(?:\w+_)?symbol|replace_(?:regex|content|lines)")
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c")


class Act(Struct, gc=False):
    line: int
    outcome: CallOutcome | None
    """That of the whole call. None while it awaits approval or its result."""
    command: Command | None = None
    git: Command | None = None
    """For a git command: the subcommand as the program, with its own arguments."""
    edits: tuple[FileEdit, ...] = ()
    runs: tuple[Run, ...] = ()
    folder: str = "."
    """Where it ran, located in the project."""
    output: str = ""
    """An excerpt of what the whole call printed."""
    failure: Failure | None = None
    digest: int = 0
    """Of the command as it was typed, to know it again even where its text was masked."""
    actor: str = ""
    """The sub-agent that did it. Empty if the agent itself did."""
    published: TurnGit | None = None
    """The commit, push or pull request that it made or tried."""
    edits_unnamed: bool = False
    """It changes files that its text does not name, as `git apply` or `sed -i` in a loop does."""
    began: int = 0
    """The moment at which it started, if its outcome came later."""

    def restores(self, path: str) -> bool:
        """Whether it puts this file back, from git or from a copy."""
        git = self.git
        if self.command and self.command.program in ("cp", "mv") and len(names := self.command.operands) == 2:
            copy, original = names
            is_backup = is_scratch(copy) or copy.startswith(f"{original}.") or copy.endswith((".bak", ".orig"))
            return is_backup and path.endswith(original)
        if git is None or git.program not in ("checkout", "restore", "reset"):
            return False
        return git.has("--hard") or (
            git.program != "reset" and any(path.endswith(name) or name == "." for name in git.operands)
        )


def of_call(call: PendingCall, result: ToolResult | None, root: str) -> Iterator[Act]:
    if result and result.outcome is CallOutcome.OK:
        yield from (Act(call.line, result.outcome, edits=(edit,), actor=call.actor) for edit in call.edits)
        if call.kind is ToolKind.OTHER and _EDITS_CODE.search(call.name):
            yield Act(call.line, result.outcome, actor=call.actor, edits_unnamed=True)
    for act in _of_script(call, result, root) if call.commands else ():
        # What a long command does was taken in with its first result. Only how it ended is news.
        if not call.started or act.runs or act.failure or act.published:
            yield act


def _of_script(call: PendingCall, result: ToolResult | None, root: str) -> Iterator[Act]:
    commands = tuple(kept.command for kept in call.commands)
    outcome = result.outcome if result else None
    output = tallies.excerpt(result.output) if result else ""
    found = runs.judge(commands, result, output, call.declared) if result else {}
    trace = Trace(commands, result, output) if result else None
    for at, (command, kept) in enumerate(zip(commands, call.commands, strict=True)):
        edits = kept.edits if result else ()
        unnamed = bool(result) and kept.edits_unnamed
        if outcome is CallOutcome.FAILED and len(commands) == 1 and command.program != "rm":
            edits, unnamed = (), False
        if command.program in VIEWERS and not (edits or unnamed):
            continue
        git, folder = _git(command, kept.folder, root) if command.program == "git" else (None, kept.folder)
        ran = tuple(found.get(at, ()))
        exited_badly = outcome is CallOutcome.FAILED and at == len(commands) - 1 and command.program not in _WAITS
        failure = None if outcome is CallOutcome.RUNNING else failure_of(output, ran, exited_badly)
        made = published(trace, at, git, call.line) if trace and command.program in ("git", "gh", "glab") else None
        act = Act(call.line, outcome, command, git, edits, ran, folder, output, failure, kept.digest, call.actor, made)
        act.edits_unnamed, act.began = unnamed, call.began
        yield act
        if command.then == "&&" and any(run.result is runs.Result.FAILED for run in ran) and not _reached(found, at):
            return


def _reached(found: dict[int, list[Run]], at: int) -> bool:
    return any(place > at and ran for place, ran in found.items())


def _git(command: Command, folder: str, root: str) -> tuple[Command | None, str]:
    args = command.args
    while args and args[0].startswith("-"):
        if args[0] == "-C" and len(args) > 1:
            folder = locate(args[1], folder, root)
        args = args[2 if args[0] in _GIT_OPTIONS_WITH_VALUE else 1 :]
    return (Command(args[0], args[1:]) if args else None), folder
