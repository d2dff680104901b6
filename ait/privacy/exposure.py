"""Which files a tool call may have shown the content of. When in doubt, it names the file."""

import os
import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from ait.capture.repo import files
from ait.capture.repo.git import Git, GitError, locate
from ait.capture.transcript.events import CallOutcome, ToolCall, ToolKind, ToolResult
from ait.facts.commands import reading, shell
from ait.facts.commands.shell import Command
from ait.patterns import regex

_WORD = regex(r"""[^\s"'`()<>=:,|;&\0]+""")
# What looks like `cd` or a printer with its arguments, at the start of a line, a command or a quoted text.
_MENTION = regex(
    r"""(?m)(?:^|[;&({`"']|\|\|)[ \t]*+(?:(?:do|then|else|sudo) )?(?:[\w/]{0,30}/)?"""
    rf"""(cd|{"|".join(sorted(reading.PRINTERS))})(?=[\s"'(<])([^|;&\n]*)"""
)
_LONGEST_PATH = 4096


def in_call(call: ToolCall, result: ToolResult | None, cwd: str) -> set[str]:
    """The files whose content a call or its result may hold. `cwd` is for a call that names no folder."""
    cwd = call.cwd or cwd
    if call.kind in (ToolKind.ASK, ToolKind.DELEGATE) or (result and result.outcome is CallOutcome.REFUSED):
        return set()
    if call.edits and call.kind is not ToolKind.SHELL:
        return {os.path.join(cwd, edit.path) for edit in call.edits}
    quoted = in_output(result.output, cwd) if result else set()
    if call.kind is ToolKind.READ:
        return {os.path.join(cwd, call.target), *quoted}
    if call.kind is not ToolKind.SHELL:
        return in_text(call.target, cwd)
    if not re.search(r"grep|\b(?:rg|ag|diff|show|log)\b", call.target):
        quoted = set()
    elif not reading.only_reads(call.target):  # A failing test names files too, without quoting them.
        quoted = set(filter(files.is_private, quoted))
    return in_command(call.target, cwd) | quoted


def in_command(script: str, cwd: str) -> set[str]:
    """The files that a shell command prints, and the private ones that it might."""
    return set(_Trace(cwd).of_script(script))


def in_text(text: str, cwd: str) -> set[str]:
    """For the input of a tool that we do not know, where any word may be a file."""
    return {os.path.join(cwd, word) for word in _WORD.findall(text) if not word.startswith("-")}


class _Trace:
    """Follows a script from folder to folder."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def of_script(self, script: str, depth: int = 0) -> Iterator[str]:
        """All that is not a command with a known effect is in doubt: inline scripts, loops' lists, broken syntax."""
        understood = seen = 0
        piped = False
        for command in shell.parse(script) if depth <= shell.MAX_NESTING else ():
            start = script.find(command.text, seen)
            if start >= 0:
                yield from self._in_doubt(script[understood:start])
                seen = start + len(command.text)
                understood = seen if _is_understood(command) else start
            for inner in command.substitutions:
                yield from _Trace(self._folder).of_script(inner, depth + 1)
            yield from self._of_command(command, piped=piped)
            if command.program in ("cd", "pushd") and command.operands and understood == seen:
                self._enter(command.operands[0])
            piped = command.then == "|"
        yield from self._in_doubt(script[understood:])

    def _of_command(self, command: Command, *, piped: bool) -> Iterator[str]:
        names = [command.input_file] if command.program in reading.VIEWERS else []
        if command.program in reading.PRINTERS and not piped:
            names += command.args
            # What it writes to a file is that file's content.
            names += [command.stdout] if command.stdout != "/dev/null" else []
        elif command.program == "tee" and command.stdin:
            names += command.operands
        for name in filter(None, names):
            yield from in_text(name, self._folder)
            if " " in name and name.isprintable():
                yield os.path.join(self._folder, name)
        if not _shows_no_content(command):
            yield from self._private(" ".join(command.args))

    def _in_doubt(self, text: str) -> Iterator[str]:
        yield from self._private(text)
        for program, rest in _MENTION.findall(text):
            if program != "cd":
                yield from in_text(rest, self._folder)
            elif target := _WORD.search(rest):
                self._enter(target[0])

    def _private(self, text: str) -> Iterator[str]:
        for before, word in pairwise(["", *_WORD.findall(text)]):
            if before != "--env-file" and _names_private_file(word):
                yield os.path.join(self._folder, word)

    def _enter(self, folder: str) -> None:
        self._folder = os.path.join(self._folder, folder)[:_LONGEST_PATH]


def _is_understood(command: Command) -> bool:
    known = command.program in reading.PRINTERS or _shows_no_content(command)
    return known and not command.substitutions


def _shows_no_content(command: Command) -> bool:
    """A name that goes down a pipe may be opened at its other end."""
    passes_on = command.then == "|" or any(arg.startswith(("/dev/std", "/dev/tty", "/dev/fd")) for arg in command.args)
    return reading.only_handles_files(command) and not passes_on


def in_output(output: str, cwd: str) -> set[str]:
    """The files that a search or a diff quotes, by the names that it prints beside their lines."""
    found = re.findall(r"(?m)^(?:diff --git a/\S{1,300} b/|==> )(\S{1,300})|^([\w.@/+-]{1,300}+)(?::|$)", output)
    return {os.path.join(cwd, header or prefix) for header, prefix in found if header or "." in prefix}


def off_limits(cwd: str, paths: Collection[str]) -> set[str]:
    """Those of `paths` that are private, ignored, or links out of the repository. All of them if git cannot tell."""
    barred = {path for path in paths if not path.isprintable()}  # Such a name may not even be a valid path.
    valid = set(paths) - barred
    if valid and (repo := locate(cwd)):
        try:
            return barred | set(Git(repo.root).off_limits(valid))
        except GitError:
            return set(paths)
    return barred | {
        path
        for path in valid
        if files.is_private(path) or (os.path.islink(path) and files.is_private(os.path.realpath(path)))
    }


def _names_private_file(word: str) -> bool:
    return files.is_private(word) and not word.endswith(("process.env", "meta.env"))
