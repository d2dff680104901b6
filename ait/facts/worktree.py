"""What the transcript shows of the working tree: whose work is uncommitted, and what the agent made itself."""

import posixpath
import re

from ait.capture.transcript.decoding import Recent
from ait.capture.transcript.events import CallOutcome, ToolCall, ToolKind
from ait.facts.acts import Act
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result
from ait.facts.commands.shell import Command
from ait.facts.failures import test_files_in
from ait.facts.roles import Role, locate, within
from ait.patterns import regex

_STATUS_LINE = regex(r"^(?:(\?\?|[ MADR][ MD]) |\t(modified|new file|deleted): +|\t)([^\s:][^:\n]{0,200})$", re.M)
_GENERATES = regex(r"generate|codegen|--fix|:fix|--write|\b(?:install|tidy|get|update|upgrade|add)\b")
_LISTS = regex(r"(?i)(?:ls|find|tree|glob|list|list_directory|rg --files|git ls-files)\b")
_OUTPUT_OPTION = regex(r"(?<!\S)(?:-o|--(?:out|dest)[\w-]*)[ =](\S+)")
_ENOUGH_TEST_FILES = 8
_REWRITES_HISTORY = ("rebase", "reset", "filter-branch", "filter-repo")


def _created(command: Command) -> list[str]:
    if command.program in ("mkdir", "touch", "venv"):
        return command.operands
    if command.program in ("cp", "mv"):
        return command.operands[-1:]
    return [*filter(None, [command.stdout]), *_OUTPUT_OPTION.findall(" ".join(command.args)[:500])]


class Worktree:
    def __init__(self) -> None:
        self.own: Recent[str, int] = Recent(64)
        """Files that the agent changed and has not committed, each with the turn of its first change."""
        self.made: Recent[str, None] = Recent(48)
        """Files, folders and branches that the agent created."""
        self.named: Recent[str, None] = Recent(16)
        """The last operands of its latest commands, any of which may have made a folder of that name."""
        self.emptied: Recent[str, None] = Recent(8)
        """Folders that the agent moved or copied something out of."""
        self.read: Recent[str, str] = Recent(12)
        """The folders of the files that it read last, by file name."""
        self.test_files: frozenset[str] = frozenset()
        """Some of those that a listing showed."""
        self.foreign: dict[str, bool] | None = None
        """Uncommitted paths that are not the agent's work, and whether each is untracked. None until it looks."""
        self.generated = False
        """A formatter, generator or installer ran, so a changed file need not be anybody's work."""
        self.stashed = False
        self.stash_applied = False
        self.committed = False
        self.rewrote_history = False
        self.push_rejected = False
        self.hook_failed = False

    def has_made(self, path: str) -> bool:
        return any(within(path, made) for made in self.made)

    def see(self, call: ToolCall, output: str, root: str) -> None:
        """Takes in a look at a file or a folder."""
        if call.kind is ToolKind.READ:
            folder, name = posixpath.split(call.target.removeprefix(f"{root}/"))
            self.read[name] = folder
        if len(self.test_files) < _ENOUGH_TEST_FILES and _LISTS.match(
            call.target if call.kind is ToolKind.SHELL else call.name
        ):
            self.test_files |= test_files_in(output[:4000])

    def record(self, act: Act, turn: int, root: str) -> None:
        for change in act.changes:
            if change.role is not Role.OUTSIDE:
                self.own[change.path] = self.own.get(change.path, turn)
                self.stashed = False
                if change.whole and not change.old:
                    self.made[change.path] = None
                    if origin := self.read.get(posixpath.basename(change.path)):
                        self.emptied[origin] = None
        if (mover := act.git or act.command) and mover.program in ("mv", "cp"):
            for path in mover.operands[:-1]:
                source = locate(path, act.folder, root)
                self.emptied[source] = self.emptied[posixpath.dirname(source)] = None
        if act.git:
            self._record_git(act, act.git)
        elif command := act.command:
            for path in _created(command):
                if (made := locate(path, act.folder, root)) != ".":
                    self.made[made] = None
            if not act.runs and command.program != "rm":
                for operand in command.operands[-3:]:
                    self.named[locate(operand[:80], act.folder, root)] = None
            self.generated |= any(run.kind is RunKind.FORMAT for run in act.runs) or bool(
                _GENERATES.search(command.text[:200])
            )

    def _record_git(self, act: Act, git: Command) -> None:
        failed = act.outcome is CallOutcome.FAILED
        self.rewrote_history |= git.program in _REWRITES_HISTORY or git.has("--amend")
        match git.program, git.operands:
            case "status", []:
                self._see_status(act.output)
            case "commit", _:
                done = re.search(r"^\[.{1,200} [0-9a-f]{7,}\] ", act.output, re.M)
                self.hook_failed = (
                    not done
                    and "nothing to commit" not in act.output
                    and (failed or any(run.result is Result.FAILED for run in act.runs))
                )
                if not self.hook_failed:
                    self.committed = True
                    self.own.clear()
            case "push", _:
                self.push_rejected = bool(re.search(r"fetch first|stale info|remote contains work", act.output))
                self.hook_failed = "failed to push" in act.output and "rejected]" not in act.output
            case "stash", ["pop" | "apply", *_]:
                self.stashed = False
                self.stash_applied = not re.search("would be overwritten|could not restore|already exists", act.output)
            case "stash", operands if operands[:1] not in (["list"], ["show"], ["drop"], ["clear"]):
                self.stashed, self.stash_applied = True, False
            case "checkout" | "switch", [name, *_] if git.has("-b", "-c"):
                self.made[name] = None
            case "clone" | "init" | "worktree" | "branch", [*_, name] if not git.has("-d", "-D"):
                self.made[name] = None

    def _see_status(self, output: str) -> None:
        listed = {
            path.rstrip("/"): code == "??" or not (code or word)
            for code, word, path in _STATUS_LINE.findall(output)[:40]
        }
        if not listed and output.strip() and not re.search(r"nothing to commit|\A## .*\s*\Z", output):
            return
        known = self.foreign or {}
        self.foreign = {
            path: untracked
            for path, untracked in listed.items()
            if path in known or not (self.generated or any(within(own, path) for own in (*self.own, *self.made)))
        }
        if not listed:
            self.own.clear()
