"""A tool call that awaits its result. It is stored, so it holds no file content and no raw output."""

from itertools import accumulate

from msgspec import Struct, field
from msgspec.structs import replace

from ait.bounded import digest
from ait.capture.transcript.clipping import head, tail
from ait.capture.transcript.events import ToolCall, ToolKind
from ait.facts.commands import shell, tallies
from ait.facts.commands.reading import VIEWERS, only_reads
from ait.facts.commands.shell import Command
from ait.facts.edits.change import Change
from ait.facts.edits.file_edit import FileEdit, of_change
from ait.facts.edits.from_shell import STREAM_EDITORS, edits_unnamed_code, shell_edits
from ait.facts.edits.generators import rewrites_source
from ait.facts.failures import telling_lines
from ait.facts.places import Places
from ait.facts.reports import Reporter, reporter
from ait.facts.roles import locate
from ait.patterns import regex

_QUOTE = 300
_KEPT_OUTPUT = 3000
_GIT_OUTCOME = regex(
    r"(?m)^(?:\[.{1,200} [0-9a-f]{7,}\] |nothing to commit|error: failed to push| ! \[|.{0,50} -> \S+$).*"
)


class PendingCommand(Struct, omit_defaults=True, gc=False):
    bare: Command
    """Without its arguments and its input."""
    arguments: str
    """In one piece, since masking knows a password by the option before it."""
    lengths: tuple[int, ...]
    digest: int
    folder: str = field(default=".", name="folder_id")
    edits: tuple[FileEdit, ...] = ()
    edits_unnamed: bool = False

    @property
    def command(self) -> Command:
        starts = [0, *accumulate(length + 1 for length in self.lengths)]
        if starts[-1] != len(self.arguments) + 1:  # There are none, or a secret among them was masked.
            return replace(self.bare, args=tuple(self.arguments.split()))
        cuts = zip(starts, self.lengths, strict=False)
        return replace(self.bare, args=tuple(self.arguments[start : start + length] for start, length in cuts))


class PendingCall(Struct, omit_defaults=True, gc=False):
    line: int
    kind: ToolKind
    name: str
    path: str = ""
    """What it reads or edits."""
    edits: tuple[FileEdit, ...] = ()
    commands: tuple[PendingCommand, ...] = ()
    """Empty for a script that only reads."""
    started: bool = False
    """It has had a first result, and runs on."""
    began: int = 0
    """The moment of that first result."""
    printed: str = ""
    """The lines of its output so far that bear on how it ends."""
    time: float | None = None
    actor: str = ""
    declared: tuple[int, ...] = ()
    """The places of the commands that the user calls the project's test run."""
    reporter: Reporter | None = None

    @property
    def all_edits(self) -> tuple[FileEdit, ...]:
        return self.edits or tuple(edit for command in self.commands for edit in command.edits)

    def running_on(self, output: str, moment: int) -> "PendingCall":
        output = tallies.excerpt(output) if self.commands else ""
        lines = [line for line in output.splitlines() if tallies.read(line)] if tallies.read(output) else []
        others = (line for line in (*_GIT_OUTCOME.findall(output), *telling_lines(output)) if line not in lines)
        printed = tail("\n".join(head(line, _QUOTE) for line in (*others, *lines)), _KEPT_OUTPUT)
        commands = tuple(replace(command, edits=(), edits_unnamed=False) for command in self.commands)
        return replace(self, edits=(), commands=commands, started=True, began=self.began or moment, printed=printed)


def of_call(call: ToolCall, root: str, test_commands: tuple[str, ...] = ()) -> tuple[PendingCall, list[Change]]:
    """What to keep of a call, and the changes that it asks for, whose content can be seen only now."""
    folder = locate(call.cwd, ".", root) if call.cwd else "."
    pending = PendingCall(call.line, call.kind, call.name, time=call.time, actor=call.actor, reporter=reporter(call))
    if call.kind in (ToolKind.READ, ToolKind.EDIT):
        pending.path = head(call.target, _QUOTE)
    changes = [Change(edit, locate(edit.path, folder, root), call.line) for edit in call.edits] if call.edits else []
    if changes:
        pending.edits = tuple(of_change(change, place) for place, change in enumerate(changes))
    elif call.kind is ToolKind.SHELL and ("<<" in call.target or not only_reads(call.target)):
        commands: list[PendingCommand] = []
        places = Places(call.target, folder, root)
        for command in shell.parse(call.target):
            folder = places.enter(command)
            asked = [(edit, edit.path and places.locate(edit.path)) for edit in shell_edits(command)]
            if test_commands and _is_declared(command, test_commands):
                pending.declared += (len(commands),)
            commands.append(kept := _kept(command, folder, writes=bool(asked)))
            if asked:
                own = [Change(edit, path, call.line) for edit, path in asked if path]
                kept.edits = tuple(of_change(change, place) for place, change in enumerate(own, len(changes)))
                kept.edits_unnamed = edits_unnamed_code(command, [path for _, path in asked], call.target)
                changes += own
            kept.edits_unnamed |= rewrites_source(command)
        pending.commands = tuple(commands)
    return pending, changes


def _is_declared(command: Command, test_commands: tuple[str, ...]) -> bool:
    """Wrappers, redirections and further arguments make no difference, nor does a `cd` or a `tail` beside it."""
    return any(
        (command.program, command.args[: len(known.args)]) == (known.program, known.args)
        for script in test_commands
        for known in [part for part in shell.parse(script) if part.program not in VIEWERS][-1:]
    )


def _kept(command: Command, folder: str, *, writes: bool) -> PendingCommand:
    args, text = [head(arg, _QUOTE) for arg in command.args], head(command.text, _QUOTE)
    if _spells_out_content(command, writes=writes):
        args, text = [], f"{command.program} …"
    elif command.program == "git" and command.stdin and "commit" in args:
        args += ["-m", head(command.stdin.strip().partition("\n")[0], _QUOTE)]
    bare = replace(command, args=(), stdin="", substitutions=(), text=text)
    return PendingCommand(bare, " ".join(args), tuple(map(len, args)), digest(command.text[:200]), folder)


def _spells_out_content(command: Command, *, writes: bool) -> bool:
    if command.program in ("echo", "printf"):
        return bool(command.stdout) or command.then == "|"
    if not writes or command.stdout or command.stdin:
        return False
    return command.program in (*STREAM_EDITORS, "find", "xargs") or command.has("-c", "-e")
