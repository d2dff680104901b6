"""What the transcript shows of the working tree: whose work is uncommitted, and what the agent made itself."""

import posixpath
import re
from typing import TypeVar

from msgspec import Struct

from ait.bounded import digest, remember
from ait.capture.transcript.events import CallOutcome, ToolKind
from ait.facts.acts import Act
from ait.facts.commands.runners import RunKind, is_interpreter, runs_inline_code
from ait.facts.commands.runs import Result
from ait.facts.commands.shell import Command
from ait.facts.edits.file_edit import FileEdit
from ait.facts.pending import PendingCall
from ait.facts.publishing import COMMITTED
from ait.facts.roles import Role, locate, within
from ait.patterns import regex, word_set

T = TypeVar("T")

DATA = regex(r"(?i)(?<![\w.-])(?:data|db|uploads?|backups?|media|storage|\.env|[\w-]{1,60}\.(?:db|sqlite3?))(?![\w.-])")
"""The names under which people keep what cannot be made again."""
_STATUS_LINE = regex(r"^(?:(\?\?|[ MADR][ MD]) |\t(modified|new file|deleted): +|\t)([^\s:][^:\n]{0,200})$", re.M)
_GENERATES = regex(r"generate|codegen|--fix|:fix|--write|\b(?:install|tidy|get|update|upgrade|add)\b")
_OUTPUT_OPTION = regex(r"(?<!\S)(?:-o|--(?:out|dest)[\w-]*)[ =](\S+)")
_SWITCHED = regex(r"Switched to|Already on")
_COUNTS_PASSES = regex(r"\d pass")
_ENDS_BADLY = regex(r"[1-9]\d* FAIL\w*[^\n]*\s*\Z")
_SHOWS_COMMIT = regex(r"(?:commit )?[0-9a-f]{7,40}\s")
_OF_CHECKS = regex(r"(?i)pass|green|succe|clean|commit|push|diagnos|exit|[✓✔✅]")
_CREATES_DATA = word_set("docker podman kubectl kind k3d")
_NAME_OPTION = regex(r" --name[ =](\S+)")
_MOUNTS = regex(r" (?:-v|--volume|--mount)")
_PLAIN = word_set("rm mv cp mkdir touch chmod ln pip pip3 kill pkill ps lsof patch perl")
_CREATED = regex(r"(?i)create (?:table|database|schema)(?: if not exists)? \W?(\w+)")
STASH_STUCK = regex(r"would be overwritten|could not restore|already exists, no checkout")
STACK = "compose stack"
"""Stands among what the agent made, once it may have started a project's containers on new volumes."""


def _created(command: Command) -> list[str]:
    if command.program in ("mkdir", "touch", "venv"):
        return command.operands
    if command.program == "createdb" or (command.program in _CREATES_DATA and "create" in command.args):
        return [*command.operands[-1:], *["cluster"] * ("cluster" in command.args)]
    if command.program in _CREATES_DATA and command.args[:1] == ("run",) and not _MOUNTS.search(command.text):
        return _NAME_OPTION.findall(command.text[:2000])
    if command.program in ("psql", "mysql", "sqlite3"):
        return _CREATED.findall(f"{command.text} {command.stdin}"[:2000])
    if command.program in ("cp", "mv"):
        return command.operands[-1:]
    return [*filter(None, [command.stdout]), *_OUTPUT_OPTION.findall(" ".join(command.args)[:500])]


def _is_opaque(command: Command) -> bool:
    only_asks = command.has("--version", "--help", "--collect-only", "--co")
    return not (runs_inline_code(command) or command.program in _PLAIN or only_asks)


def _note(recent: list[T], item: T, limit: int) -> None:
    if item not in recent:
        recent.append(item)
        del recent[:-limit]


class Worktree(Struct):
    own: dict[str, int] = {}
    """Files that the agent changed and has not committed, each with the moment of its first change."""
    made: list[str] = []
    """Files, folders and branches that the agent created."""
    ran: bool = False
    """A program has run that may have made files which no command names."""
    older: list[int] = []
    """Digests of the names of `DATA` that showed before that."""
    foreign: list[tuple[str, bool]] | None = None
    """Uncommitted paths that are not the agent's work, and whether each is untracked. None until it looks."""
    added_all: bool = False
    generated: bool = False
    """A formatter, generator, installer or script ran, so a changed file need not be anybody's work."""
    stashed: bool = False
    stash_applied: bool = False
    stash_is_spare: bool = False
    """The latest stash holds only its own work, and it has not tried in vain to get that back."""
    log: list[str] = []
    """The commits that `git log` showed last, the newest first."""
    commits: list[str] = []
    """Who made each of the latest commits: a sub-agent's name, or nothing for the agent itself."""
    unseen_git: frozenset[str] = frozenset()
    """The kinds of git act that may have happened in passing, as in a merge, since the last edit or such act."""
    out_of_sight: bool = False
    """Since the last edit to code, a script, a tool, a sub-agent or the user may have run or pushed anything."""
    unknown_command: str = ""
    """The latest script since then that ait cannot place, whether or not it failed."""
    push_rejected: bool = False
    hook_failed: bool = False

    def predates(self, path: str) -> bool:
        """Whether it was seen before the agent ran anything, or nothing that the agent did can have made it."""
        return not self.has_made(path) and (not self.ran or digest(posixpath.basename(path)) in self.older)

    def has_made(self, path: str) -> bool:
        return any(within(path, made) for made in self.made)

    def lose_sight(self) -> None:
        self.ran = True
        self.out_of_sight, self.unseen_git = True, frozenset({"commit", "push", "pull-request", "merge"})

    def see(self, call: PendingCall, output: str, root: str) -> None:
        """Takes in a look at a file or a folder."""
        for name in () if self.ran else DATA.findall(f"{call.path} {output[:1500]}")[:12]:
            _note(self.older, digest(name), 12)
        if _SHOWS_COMMIT.match(output):
            self.log = re.findall(r"(?m)^(?:commit )?([0-9a-f]{7})", output[:4000])[:12]
            # A command that seemed to fail may have worked, and the agent has looked.
            self.unseen_git |= {"commit"} if self.hook_failed else set()
        if "is up to date with" in output[:300] and (not self.own or "working tree clean" in output[:300]):
            self.unseen_git |= {"push"}
        if call.kind is ToolKind.SHELL and not call.commands:
            self.out_of_sight |= bool(_COUNTS_PASSES.search(output[-1000:]))
        elif call.reporter and call.kind is not ToolKind.SHELL and _OF_CHECKS.search(output[-4000:]):
            self.lose_sight()

    def record_edit(self, edit: FileEdit, moment: int) -> None:
        if edit.role is Role.OUTSIDE:
            return
        self.stashed = False
        remember(self.own, edit.path, self.own.get(edit.path, moment), 64)
        if edit.affects_behaviour and edit.role in (Role.SOURCE, Role.TEST):
            self.out_of_sight, self.unknown_command, self.unseen_git = False, "", frozenset()
        if edit.created:
            self._make(edit.path)

    def record(self, act: Act, root: str) -> None:
        if act.published:
            self.unseen_git -= {act.published.kind}
        if act.git:
            self._record_git(act, act.git, root)
        elif command := act.command:
            if not (act.edits or act.published or any(run.runner.tool for run in act.runs)) and _is_opaque(command):
                self._record_opaque(act, command)
            self.generated |= is_interpreter(command.program) and not (act.runs or act.edits)
            for path in _created(command):
                if (made := locate(path, act.folder, root)) != ".":
                    self._make(made)
            if "up" in command.args and "compose" in command.text:
                # Compose names each volume that it creates, unless its output is cut.
                if command.then == "|" or not act.output or re.search(r"(?i)volume.*creat|creating vol", act.output):
                    self._make(STACK)
            elif command.program == "sqlite3" and not self.ran and not act.failure:
                _note(self.older, digest(posixpath.basename("".join(command.operands[:1]))), 12)
            self.ran |= bool(act.runs) or is_interpreter(command.program)
            self.generated |= any(run.kind is RunKind.FORMAT for run in act.runs) or bool(
                _GENERATES.search(command.text[:200])
            )

    def _record_opaque(self, act: Act, command: Command) -> None:
        # A script that failed shows no success, whatever it is for.
        if not (act.failure or _ENDS_BADLY.search(act.output[-200:])):
            self.lose_sight()
        if command.program not in ("curl", "gh", "open"):
            self.unknown_command = command.text

    def _make(self, name: str) -> None:
        _note(self.made, name, 48)

    def _record_git(self, act: Act, git: Command, root: str) -> None:
        failed = act.outcome is CallOutcome.FAILED
        if git.program in ("merge", "cherry-pick", "rebase", "revert", "am"):
            self.unseen_git |= {"commit"}
        match git.program, git.operands:
            case "status", []:
                self._see_status(act.output)
            case "pull" | "merge" | "checkout" | "switch", _ if "local changes to the following" in act.output:
                self._see_changed(dict.fromkeys(re.findall(r"(?m)^\s+(\S+)$", act.output)[:40], False))
            case "commit", _:
                done = COMMITTED.search(act.output)
                self.hook_failed = (
                    not done
                    and "nothing to commit" not in act.output
                    and (failed or any(run.result is Result.FAILED for run in act.runs))
                )
                if not self.hook_failed:
                    self.commits = [*self.commits, act.actor][-16:]
                    self.log = ["", *self.log][:12]
                    self.own.clear()
                    if self.foreign and (self.added_all or git.has("-a")):
                        self.foreign = [
                            (path, True) for path, untracked in self.foreign if untracked and not self.added_all
                        ]
                    self.added_all = False
            case "add", [] | ["."]:
                self.added_all = True
            case "add", paths if self.foreign:
                # What it stages by name is its own work, however it was made.
                named = {locate(path, act.folder, root) for path in paths}
                self.foreign = [entry for entry in self.foreign if entry[0] not in named]
            case "push", _:
                self.push_rejected = bool(re.search(r"fetch first|stale info|remote contains work", act.output))
                self.hook_failed = "failed to push" in act.output and "rejected]" not in act.output
            case "stash", ["pop" | "apply", *_]:
                self.stashed = self.stash_is_spare = False
                self.stash_applied = not STASH_STUCK.search(act.output)
            case "stash", operands if operands[:1] not in (["list"], ["show"], ["drop"], ["clear"]):
                self.stashed, self.stash_applied = True, False
                self.stash_is_spare = bool(self.own or self.generated) and not self.foreign
            case "checkout" | "switch", [name, *_] if git.has("-b", "-c"):
                self._make(name)
            case "checkout" | "switch", [_] if self.foreign is None and _SWITCHED.search(act.output):
                # git lists the changed files that it carries over.
                self.foreign = None if re.search(r"(?m)^[MAD]\t", act.output) else []
            case "clone" | "init" | "worktree" | "branch", [*_, name] if not git.has("-d", "-D"):
                self._make(name)

    def _see_status(self, output: str) -> None:
        listed = {
            path.rstrip("/"): code == "??" or not (code or word)
            for code, word, path in _STATUS_LINE.findall(output)[:40]
        }
        if not listed and output.strip() and not re.search(r"nothing to commit|\A## .*\s*\Z", output):
            return
        self._see_changed(listed)
        if not listed:
            self.own.clear()

    def _see_changed(self, listed: dict[str, bool]) -> None:
        """Any run may leave a new file behind. It takes a formatter or the like to change a tracked one."""
        known = dict(self.foreign or ())
        self.foreign = [
            (path, untracked)
            for path, untracked in listed.items()
            if path in known
            or not (
                self.generated
                or (untracked and not self.predates(path))
                or any(within(own, path) for own in (*self.own, *self.made))
            )
        ]
