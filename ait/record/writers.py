"""Whether a command that was running when a file was saved is what wrote it. The user may have saved it meanwhile."""

import math
import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ait.capture.agent import Session
from ait.capture.repo import files
from ait.capture.repo.authorship import Authorship, Evidence, SavedFile
from ait.capture.transcript import reading
from ait.capture.transcript.events import CallOutcome, Prompt, ToolCall, ToolKind, ToolResult
from ait.facts.commands import runners, shell
from ait.facts.commands.shell import Command
from ait.patterns import regex
from ait.record.effects import Writes, effect_of

_TAILS = (1 << 20, 16 << 20, None)
_KEPT_OUTPUT = 8000
_LAST_SECONDS = 5
"""A call's time takes in the wait for approval, so only so much before its end is surely the command's own."""
_BURST_FILES, _BURST_SECONDS = 3, 0.1
"""Nobody saves so many files so quickly by hand."""
_WORD = regex(r"""[^\s"'`()\[\]{}<>=:,|;&]+""")
_TELLS_OF_WRITING = regex(
    r"(?i)(?<![\w./-])(?:creat(?:e|ed|ing)(?! mode)|generat(?:ed|ing)|wrote|writ(?:e|ten|ing)|sav(?:ed|ing)"
    r"|applied edit)(?![\w/-]|\.\w)"
)
_BY_PRODUCT = regex(rf"{files.LOCK_FILE}|\.(?:snap|ambr|golden)$")
_MANIFEST = regex(r"/(?:(?:package|composer|deno)\.json|(?:pyproject|Cargo)\.toml|go\.mod|(?:Gem|Pip)file)$")


def announced(output: str) -> set[str]:
    """The words of those lines that tell of a file being written. A listing or a status names the user's files too."""
    return _words("\n".join(filter(_TELLS_OF_WRITING.search, output.split("\n"))))


def is_among(file: str, words: set[str]) -> bool:
    """From whichever folder it is named."""
    parts = file.split("/")
    return any("/".join(parts[at:]) in words for at in range(len(parts)))


def weigh(sessions: Sequence[Session], cwd: str, saved: Sequence[SavedFile], since: float) -> list[Evidence]:
    """For each of `saved`, by the calls of `sessions`. None of those that matter began before `since`."""
    calls = [call for session in sessions for call in _calls_since(session, cwd, since)]
    moments = sorted({time for file in saved for time in (file.time, *file.committed)})
    running: dict[float, list[_Call]] = {time: [] for time in moments}
    for call in calls:
        for time in call.during(moments):
            running[time].append(call)

    def evidence(file: SavedFile, unexplained: Sequence[float] = ()) -> Evidence:
        if any(call.names(file.path) for time in (file.time, *file.committed) for call in running[time]):
            return Evidence.SHOWN
        if any(Writes.RESTORES in call.effects for call in running[file.time]):
            return Evidence.POSSIBLE
        start, end = file.time - _BURST_SECONDS, file.time + _BURST_SECONDS
        around = bisect_right(unexplained, end) - bisect_left(unexplained, start)
        found = (call.evidence(file, in_burst=around >= _BURST_FILES) for call in running[file.time])
        return max(found, default=Evidence.POSSIBLE)  # The record knows of a call that we have not found.

    alone = [(file, evidence(file)) for file in saved]
    unexplained = sorted(file.time for file, found in alone if found is not Evidence.SHOWN)
    return [found if found is Evidence.SHOWN else evidence(file, unexplained) for file, found in alone]


class _Call:
    def __init__(self, call: ToolCall, began: float, cwd: str) -> None:
        self._call, self._began, self._folder = call, began, call.cwd or cwd
        self.ended = math.inf
        self.output = ""
        self.in_background = False

    def during(self, moments: list[float]) -> Iterator[float]:
        near = moments[bisect_left(moments, self._began - 2) : bisect_right(moments, self.ended + 1)]
        return filter(Authorship(spans=[(self._began, self.ended)]).was_running, near)

    def names(self, file: str) -> bool:
        return is_among(file, self._named)

    def evidence(self, file: SavedFile, *, in_burst: bool) -> Evidence:
        """Of a file that it does not name."""
        effects = self.effects
        if effects <= {Writes.NOTHING, Writes.NAMED}:
            return Evidence.SHOWN if self._fills(file.path) else Evidence.NONE
        is_ending = self.ended - file.time < _LAST_SECONDS and Writes.UNKNOWN in effects
        makes = Writes.GENERATES in effects and not self.in_background
        if _BY_PRODUCT.search(file.path) or self._fills(file.path) or (in_burst and (makes or is_ending)):
            return Evidence.SHOWN
        if is_among(file.path, self._printed):
            return Evidence.SHOWN
        installs = Writes.INSTALLS in effects and _MANIFEST.search(file.path)
        rewrites = Writes.REWRITES in effects and not self.in_background
        return Evidence.LIKELY if makes or is_ending or installs or rewrites else Evidence.POSSIBLE

    @cached_property
    def effects(self) -> set[Writes]:
        return {effect for _, effect in self._commands}

    @cached_property
    def _commands(self) -> list[tuple[Command, Writes]]:
        commands = shell.parse(self._call.target) if self._call.kind is ToolKind.SHELL else ()
        return [(command, effect_of(command)) for command in commands]

    @cached_property
    def _named(self) -> set[str]:
        """What a command only reads or tests, it does not write. A script that it runs speaks for it."""
        named = {edit.path for edit in self._call.edits}
        script = self._call.target if self._commands else ""
        for command, effect in self._commands:
            named.add(command.stdout)
            if effect in (Writes.NOTHING, Writes.RUNS):
                script = script.replace(command.text, "")
            builds = any(runner.kind is runners.RunKind.BUILD for runner in runners.identify(command))
            if (builds or effect in (Writes.UNKNOWN, Writes.GENERATES)) and not self.in_background:
                named |= _words(self._source_of(command))
        return {name.removeprefix("./") for name in named} | _words(script)

    def _source_of(self, command: Command) -> str:
        for name in command.operands[:1] if runners.is_interpreter(command.program) else [command.path]:
            with suppress(files.UnreadableError):
                return files.read_text(Path(self._folder, name)) if name.isprintable() else ""
        return ""

    @cached_property
    def _printed(self) -> set[str]:
        """A watcher tells of every file that anybody saves. A generator by itself lists only its own."""
        if self.in_background:
            return set()
        others = {command.program for command, effect in self._commands if effect is not Writes.GENERATES}
        return _words(self.output) if others <= {"cd", "head", "tail"} else announced(self.output)

    def _fills(self, file: str) -> bool:
        folders = Path(file).parents if self._targets else ()
        return any(is_among(str(folder), self._targets) for folder in folders if folder not in self._above)

    @cached_property
    def _targets(self) -> set[str]:
        """Folders that it copies or generates into."""
        return {
            word
            for command, effect in self._commands
            if effect is Writes.GENERATES or {command.program, *command.args[:1]} & {"cp", "mv", "rsync"}
            for word in _words(" ".join(command.args[1:]))
        }

    @cached_property
    def _above(self) -> set[Path]:
        folder = files.real(Path(self._folder))
        return {folder, *folder.parents}


def _words(text: str) -> set[str]:
    bare = (word.rstrip("./").lstrip("$~").removeprefix("./").removeprefix("../") for word in _WORD.findall(text))
    return set(filter(None, bare))


def _calls_since(session: Session, cwd: str, since: float) -> Iterator[_Call]:
    for tail in _TAILS if os.path.exists(session.path) else ():
        first, calls = _read(session, cwd, since, tail)
        if first <= since or tail is None or os.path.getsize(session.path) <= tail:
            yield from calls
            return


def _read(session: Session, cwd: str, since: float, tail: int | None) -> tuple[float, list[_Call]]:
    """The time of the first prompt or call of the agent itself, and the calls that can write."""
    first = math.inf
    calls: list[_Call] = []
    going: dict[str, _Call] = {}
    for event in reading.events(session, tail):
        if event.time is None:
            continue
        if isinstance(event, ToolCall):
            first = first if event.actor else min(first, event.time)
            if event.time >= since and (event.edits or event.kind is ToolKind.SHELL):
                calls.append(going.setdefault(event.id, _Call(event, event.time, cwd)))
        elif isinstance(event, ToolResult) and (call := going.get(event.call_id)):
            call.output = f"{call.output}\n{event.output}"[-_KEPT_OUTPUT:]
            call.in_background = event.outcome is CallOutcome.RUNNING
            if not call.in_background:
                going.pop(event.call_id).ended = -math.inf if event.outcome is CallOutcome.REFUSED else event.time
        elif isinstance(event, Prompt) and not event.queued:
            first = min(first, event.time)
            while going:
                going.popitem()[1].ended = event.time
    return first, calls
