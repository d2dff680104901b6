"""A tool call as the single things that it does: each simple command, and each edit."""

from collections.abc import Iterator

from msgspec import Struct

from ait.capture.transcript.events import CallOutcome, ToolCall, ToolKind, ToolResult
from ait.facts.commands import runs, shell, tallies
from ait.facts.commands.runs import Run
from ait.facts.commands.shell import Command
from ait.facts.edits.change import Change
from ait.facts.edits.from_shell import shell_edits
from ait.facts.failures import Failure, failure_of
from ait.facts.roles import is_scratch, locate
from ait.patterns import regex

# A script that only looks at files. Most are such, and they need no parser.
_LOOK = r"""(?:rg|grep|sed -n|nl|cat|ls|head|tail|wc|sort|find|pwd|git (?:diff|log|show|grep))\b"""
_PLAIN_ARGUMENTS = r"""(?:[^;&>|\n'"`$\\]++|'[^']*+'|"(?:[^"$`\\]++|\\.)*+"|(?<=2)>(?:&1|/dev/null))*+"""
_ONLY_LOOKS = regex(rf"(?:{_LOOK}{_PLAIN_ARGUMENTS}(?:(?:\|\|?|&&|;) *|\Z))++\Z")
# These are repeated on purpose, until something is ready.
_WAITS = ("gh", "curl", "wget", "kubectl", "ping", "nc")
_GIT_OPTIONS_WITH_VALUE = ("-C", "-c")


class Act(Struct):
    line: int
    outcome: CallOutcome | None
    """That of the whole call. None while it awaits approval or its result."""
    command: Command | None = None
    git: Command | None = None
    """For a git command: the subcommand as the program, with its own arguments."""
    changes: tuple[Change, ...] = ()
    runs: tuple[Run, ...] = ()
    folder: str = "."
    """Where it ran, located in the project."""
    output: str = ""
    """An excerpt of what the whole call printed."""
    failure: Failure | None = None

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

    def takes_out(self, path: str, text: str) -> bool:
        """Whether `text`, which the agent put into this file, is gone after it."""
        return self.restores(path) or any(change.path == path and change.takes_out(text) for change in self.changes)


def of_call(call: ToolCall, result: ToolResult | None, root: str) -> Iterator[Act]:
    outcome = result.outcome if result else None
    folder = locate(call.cwd, ".", root) if call.cwd else "."
    if call.edits:
        if outcome is CallOutcome.OK:
            for edit in call.edits:
                yield Act(call.line, outcome, changes=(Change(edit, locate(edit.path, folder, root)),))
    elif call.kind is ToolKind.SHELL and not _ONLY_LOOKS.match(call.target):
        yield from _of_script(call, result, folder, root)


def _of_script(call: ToolCall, result: ToolResult | None, folder: str, root: str) -> Iterator[Act]:
    commands = shell.parse(call.target)
    outcome = result.outcome if result else None
    output = tallies.excerpt(result.output) if result else ""
    found = runs.judge(commands, result, output) if result else {}
    for at, command in enumerate(commands):
        if command.program in ("cd", "pushd") and command.operands:
            folder = locate(command.operands[0], folder, root)
        changes = (
            tuple(Change(edit, locate(edit.path, folder, root)) for edit in shell_edits(command)) if result else ()
        )
        if command.program in runs.VIEWERS and not changes:
            continue
        git, where = _git(command, folder, root) if command.program == "git" else (None, folder)
        ran = tuple(found.get(at, ()))
        exited_badly = outcome is CallOutcome.FAILED and at == len(commands) - 1 and command.program not in _WAITS
        failure = None if outcome is CallOutcome.RUNNING else failure_of(output, ran, exited_badly)
        yield Act(call.line, outcome, command, git, changes, ran, where, output, failure)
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
