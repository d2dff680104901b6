"""Which files a tool call may have shown the content of. When in doubt, it names the file."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice

from ait.capture.repo import files
from ait.capture.repo.git import Git, GitError, Repo, locate, repo_around
from ait.capture.transcript.events import CallOutcome, ToolCall, ToolKind, ToolResult
from ait.facts.commands import reading, shell
from ait.facts.commands.shell import Command
from ait.patterns import regex
from ait.privacy.credential_options import without_credentials

_WORD = regex(r"""[^\s"'`()<>=:,|;&\0]+""")
# What looks like `cd` or a printer with its arguments, at the start of a line, a command or a quoted text.
_MENTION = regex(
    r"""(?m)(?:^|[;&({`"']|\|\|)[ \t]*+(?:(?:do|then|else|sudo) )?(?:[\w/]{0,30}/)?"""
    rf"""(cd|{"|".join(sorted(reading.PRINTERS))})(?=[\s"'(<])([^|;&\n]*)"""
)
_LONGEST_PATH = 4096
_INTERPRETER = regex(r"python[\d.]*$|(?:node|deno|bun|tsx|ts-node|ruby|perl|php|Rscript|lua|pwsh)$")
_READS_A_FILE = regex(r"(?i)open|read|load|slurp|get_contents|require|parse|Get-Content")
_MOST_MATCHES = 200


def in_call(call: ToolCall, result: ToolResult | None, cwd: str) -> set[str]:
    """The files whose content a call or its result may hold. `cwd` is for a call that names no folder."""
    cwd = call.cwd or cwd
    if call.kind in (ToolKind.ASK, ToolKind.DELEGATE) or (result and result.outcome is CallOutcome.REFUSED):
        return set()
    if call.edits and call.kind is not ToolKind.SHELL:
        return {os.path.join(cwd, edit.path) for edit in call.edits}
    output = result.output if result else ""
    if call.kind is ToolKind.READ:
        return {os.path.join(cwd, call.target), *in_output(output, cwd)}
    if call.kind is not ToolKind.SHELL:
        return in_text(call.target, cwd)
    quoted = in_output(output, cwd) if re.search(r"grep|\b(?:rg|ag|diff|show|log)\b", call.target) else set()
    if quoted and not reading.only_reads(call.target):  # A failing test names files too, without quoting them.
        quoted = set(filter(files.is_private, quoted))
    return in_command(call.target, cwd) | quoted


def in_command(script: str, cwd: str) -> set[str]:
    """The files that a shell command prints, and the private ones that it might."""
    return {match for path in set(_Trace(cwd).of_script(without_credentials(script))) for match in _expanded(path)}


def written(script: str, cwd: str) -> dict[str, list[str]]:
    """For each file that a shell command writes, the pieces of the command that hold what goes into it."""
    pieces: dict[str, list[str]] = defaultdict(list)
    piped: list[str] = []
    for command in shell.parse(script) if re.search(r">|\b(?:tee|sed|perl)\b", script) else ():
        content = [
            *piped,
            command.stdin.strip(),
            *(command.operands if command.program in ("echo", "printf") else ()),
        ]
        targets = [command.stdout, *(command.operands if command.program == "tee" else ())]
        if command.program in ("sed", "perl") and any(re.match(r"-[a-z]*i|--in-place", arg) for arg in command.args):
            content, targets = command.operands[:-1], command.operands[-1:]
        for target in targets if content else ():
            if target and not target.startswith("/dev/"):
                pieces[os.path.join(cwd, target)] += (piece for piece in content if len(piece) > 3)
        if command.program == "cd" and command.operands:
            cwd = os.path.join(cwd, command.operands[0])[:_LONGEST_PATH]
        piped = content if command.then == "|" else []
    return {path: found for path, found in pieces.items() if found}


def _expanded(path: str) -> list[str]:
    """With what the shell would make of `~`, `$HOME` and wildcards."""
    path = re.sub(r"^.*/(?:~|\$HOME|\$\{HOME\})(?=/)", lambda _: os.path.expanduser("~"), path)
    wild = path.isprintable() and 0 < len(re.findall(r"[*?]+", path)) <= 2
    return [path, *islice(glob.iglob(path), _MOST_MATCHES)] if wild else [path]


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
        elif command.program == "git" and {"show", "cat-file", "blame"} & {*command.args}:
            names += (arg.rpartition(":")[2] for arg in command.operands[1:])
        elif _INTERPRETER.match(command.program):
            yield from self._opened_by(command)
        for name in filter(None, names):
            yield from in_text(name, self._folder)
            if " " in name and name.isprintable():
                yield os.path.join(self._folder, name)
        if not _shows_no_content(command):
            yield from self._private(" ".join(command.args))

    def _opened_by(self, command: Command) -> Iterator[str]:
        """The files that an inline script names, also in pieces, as in `Path("config") / "local.yml"`."""
        code = " ".join((*command.args, command.stdin))[:20_000]
        if not (command.stdin or any(re.fullmatch(r"-[a-z]{0,3}[cepr]|--eval|eval", arg) for arg in command.args[:3])):
            return
        texts = re.findall(r"""["'`]([\w.@~/+-]{1,200})\\?["'`]""", code) if _READS_A_FILE.search(code) else []
        joined = (
            os.path.join(*texts[at : at + size]) for size in (1, 2, 3) for at in range(min(len(texts), _MOST_MATCHES))
        )
        for name in {*joined, *command.operands[1:], command.input_file}:
            path = os.path.join(self._folder, os.path.expanduser(name) if name.startswith("~/") else name)
            if path.isprintable() and os.path.isfile(path):
                yield path

    def _in_doubt(self, text: str) -> Iterator[str]:
        yield from self._private(text)
        for program, rest in _MENTION.findall(text):
            if program != "cd":
                yield from in_text(rest, self._folder)
            elif target := _WORD.search(rest):
                self._enter(target[0])

    def _private(self, text: str) -> Iterator[str]:
        for word in _WORD.findall(text):
            if _names_private_file(word):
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
    # A pattern that begins with a line's end is searched for several times faster than one that begins with `^`.
    found = re.findall(
        r"(?m)\n(?:(?:diff --git a/\S{1,300} b/|==> )(\S{1,300})|([\w.@/+-]{1,300}+)(?::|$))", f"\n{output}"
    )
    return {os.path.join(cwd, header or name) for header, name in found if header or "." in name or "/" in name}


def off_limits(cwd: str, paths: Collection[str]) -> set[str]:
    """Those of `paths` that are private, ignored, filtered, or links out of a repository; all, if git cannot tell."""
    barred = {path for path in paths if not path.isprintable()}  # Such a name may not even be a valid path.
    # Each is judged by the repository that it lies in, which may be below `cwd` or beside it.
    home, around = locate(cwd), cache(repo_around)
    by_repo: dict[Repo | None, set[str]] = defaultdict(set)
    for path in set(paths) - barred:
        named = os.path.normpath(os.path.join(cwd, path))
        repo = around(os.path.dirname(named))
        is_linked = home and named.startswith(f"{home.root}/") and not (repo and named.startswith(f"{repo.root}/"))
        by_repo[home if is_linked else repo or home].add(path)
    for repo, inside in by_repo.items():
        try:
            barred |= set(Git(repo.root).off_limits(inside) if repo else filter(_leads_to_private_file, inside))
        except GitError:
            barred |= inside
    return barred


def _leads_to_private_file(path: str) -> bool:
    return files.is_private(path) or files.is_private(os.path.realpath(path))


def _names_private_file(word: str) -> bool:
    return files.is_private(word) and not word.endswith(("process.env", "meta.env"))
