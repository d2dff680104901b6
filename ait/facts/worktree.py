"""What the transcript shows of the working tree: whose work is uncommitted, and what the agent made itself."""

import posixpath
import re
from typing import TypeVar

from msgspec import Struct

from ait.bounded import digest, remember
from ait.capture.transcript.events import CallOutcome, ToolKind
from ait.facts.acts import Act
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result
from ait.facts.commands.shell import Command
from ait.facts.edits.file_edit import FileEdit
from ait.facts.failures import test_files_in
from ait.facts.pending import PendingCall
from ait.facts.roles import Role, locate, within
from ait.patterns import regex

T = TypeVar("T")

_STATUS_LINE = regex(r"^(?:(\?\?|[ MADR][ MD]) |\t(modified|new file|deleted): +|\t)([^\s:][^:\n]{0,200})$", re.M)
_GENERATES = regex(r"generate|codegen|--fix|:fix|--write|\b(?:install|tidy|get|update|upgrade|add)\b")
_OUTPUT_OPTION = regex(r"(?<!\S)(?:-o|--(?:out|dest)[\w-]*)[ =](\S+)")
_ENOUGH_TEST_FILES = 8
_REWRITES_HISTORY = ("rebase", "reset", "filter-branch", "filter-repo")


def _created(command: Command) -> list[str]:
    if command.program in ("mkdir", "touch", "venv"):
        return command.operands
    if command.program in ("cp", "mv"):
        return command.operands[-1:]
    return [*filter(None, [command.stdout]), *_OUTPUT_OPTION.findall(" ".join(command.args)[:500])]


def _note(recent: list[T], item: T, limit: int) -> None:
    if item not in recent:
        recent.append(item)
        del recent[:-limit]


class Worktree(Struct):
    own: dict[str, int] = {}
    """Files that the agent changed and has not committed, each with the moment of its first change."""
    made: list[str] = []
    """Files, folders and branches that the agent created."""
    operands: list[int] = []
    """Digests of the last operands of its latest commands."""
    emptied: list[str] = []
    """Folders that the agent moved or copied something out of."""
    read: dict[int, str] = {}
    """The folders of the files that it read last, by the digest of the file's name."""
    test_files: frozenset[str] = frozenset()
    """Some of those that a listing showed."""
    foreign: list[tuple[str, bool]] | None = None
    """Uncommitted paths that are not the agent's work, and whether each is untracked. None until it looks."""
    generated: bool = False
    """A formatter, generator or installer ran, so a changed file need not be anybody's work."""
    stashed: bool = False
    stash_applied: bool = False
    committed: bool = False
    rewrote_history: bool = False
    push_rejected: bool = False
    hook_failed: bool = False

    def may_have_made(self, path: str) -> bool:
        """Any recent command that named it may have made a folder of that name."""
        return digest(path) in self.operands

    def has_made(self, path: str) -> bool:
        return any(within(path, made) for made in self.made)

    def see(self, call: PendingCall, output: str, root: str) -> None:
        """Takes in a look at a file or a folder."""
        if call.kind is ToolKind.READ:
            folder, name = posixpath.split(call.path.removeprefix(f"{root}/"))
            remember(self.read, digest(name), folder, 12)
        if call.lists_files and len(self.test_files) < _ENOUGH_TEST_FILES:
            self.test_files |= test_files_in(output[:4000])

    def record_edit(self, edit: FileEdit, moment: int) -> None:
        if edit.role is Role.OUTSIDE:
            return
        remember(self.own, edit.path, self.own.get(edit.path, moment), 64)
        self.stashed = False
        if edit.created:
            self._make(edit.path)
            if origin := self.read.get(digest(posixpath.basename(edit.path))):
                _note(self.emptied, origin, 8)

    def record(self, act: Act, root: str) -> None:
        if (mover := act.git or act.command) and mover.program in ("mv", "cp"):
            for path in mover.operands[:-1]:
                source = locate(path, act.folder, root)
                _note(self.emptied, source, 8)
                _note(self.emptied, posixpath.dirname(source), 8)
        if act.git:
            self._record_git(act, act.git)
        elif command := act.command:
            for path in _created(command):
                if (made := locate(path, act.folder, root)) != ".":
                    self._make(made)
            if not act.runs and command.program != "rm":
                for operand in command.operands[-3:]:
                    _note(self.operands, digest(locate(operand[:80], act.folder, root)), 16)
            self.generated |= any(run.kind is RunKind.FORMAT for run in act.runs) or bool(
                _GENERATES.search(command.text[:200])
            )

    def _make(self, name: str) -> None:
        _note(self.made, name, 48)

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
                self._make(name)
            case "clone" | "init" | "worktree" | "branch", [*_, name] if not git.has("-d", "-D"):
                self._make(name)

    def _see_status(self, output: str) -> None:
        listed = {
            path.rstrip("/"): code == "??" or not (code or word)
            for code, word, path in _STATUS_LINE.findall(output)[:40]
        }
        if not listed and output.strip() and not re.search(r"nothing to commit|\A## .*\s*\Z", output):
            return
        known = dict(self.foreign or ())
        self.foreign = [
            (path, untracked)
            for path, untracked in listed.items()
            if path in known or not (self.generated or any(within(own, path) for own in (*self.own, *self.made)))
        ]
        if not listed:
            self.own.clear()
