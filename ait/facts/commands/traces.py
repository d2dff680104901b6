"""What a script's exit code, and the lines that it echoes, tell about each of its commands."""

import re
from functools import cached_property

from ait.capture.transcript.events import CallOutcome, ToolResult
from ait.facts.commands import tallies
from ait.facts.commands.reading import VIEWERS
from ait.facts.commands.shell import Command, vouched
from ait.patterns import regex

_STATUS = regex(r"\$\?|\$\{?(?:PIPESTATUS(?:\[0\])?|pipestatus\[1\])\}?")
_NO_NEWS = regex(r"(?:[$>] .*|\(.{0,30}no output\)|\?\s.*\[no test files\]|Shell cwd was reset.*)?")
_NUMBER = regex(r"\d{1,9}")
_MAX_ECHOES = 24
_EXIT_KILLED = (124, 130, 137, 143, 144)


class Trace:
    """`output` is the excerpt of the result."""

    def __init__(self, commands: tuple[Command, ...], result: ToolResult, output: str) -> None:
        self.commands, self.result, self.output = commands, result, output

    def succeeded(self, at: int) -> bool | None:
        """None where neither the exit code nor an echo tells."""
        commands = self.commands
        pipefail = any("pipefail" in command.args for command in commands[:at])
        last = self._end_of_pipe(at)
        decides = last == at or pipefail
        after = self._echoed.get(last + 1)
        if after and after.lastindex and (decides or "pipestatus" in commands[last + 1].text.lower()):
            return after[1] == "0"
        if not decides:
            return None
        exited_well = self.result.outcome is CallOutcome.OK and not self.result.exit_hidden
        if exited_well and [*vouched(commands, pipefail)][-1 - at]:
            return True
        chain = last
        while chain + 1 < len(commands) and commands[chain].then == "&&":
            if chain + 1 in self._echoed:
                return True
            chain += 1
        first = at
        while first and commands[first - 1].then == "&&":
            first -= 1
        if any(
            command.program not in VIEWERS
            for place, command in enumerate(commands[first : chain + 1], first)
            if not at <= place <= last
        ):
            return None
        if commands[chain].then == "||" and chain + 1 in self._echoed:
            return False
        # A kill or a time limit says nothing of what was running.
        stopped = self.result.exit_code in _EXIT_KILLED or (self.result.exit_code is None and not self.output)
        alone = last == len(commands) - 1 or all(other.program == "echo" for other in commands[last + 1 :])
        ends_script = alone and chain == len(commands) - 1
        return False if self.result.outcome is CallOutcome.FAILED and ends_script and not stopped else None

    def section(self, at: int) -> str:
        """The output between the echoed lines around a command."""
        start = max((line.end() for place, line in self._echoed.items() if place < at), default=0)
        end = min((line.start() for place, line in self._echoed.items() if place > at), default=len(self.output))
        return self.output[start:end]

    def filters(self, at: int) -> tuple[Command, ...]:
        """The commands that its output is piped through."""
        return self.commands[at + 1 : self._end_of_pipe(at) + 1]

    def lost_its_end(self, at: int) -> bool:
        """Whether `head` let through all the lines that it may, so that a failure could have followed them."""
        return self.is_cut(at, "head") and not tallies.ends_with_count(self._lines(at))

    def is_cut(self, at: int, *programs: str) -> bool:
        """Whether its output went to one of these, `head` or `tail`, and is as long as that allows."""
        cutter = next((other for other in self.filters(at)[:1] if other.program in programs), None)
        if cutter is None or cutter.has("-c"):
            return False
        limit = _NUMBER.search(" ".join(cutter.args))
        # Empty lines at either end may have been dropped from the transcript.
        return len(self._lines(at)) >= (int(limit[0]) if limit else 10) - 2 * (cutter.program == "tail")

    def was_silent(self, at: int) -> bool:
        """Whether it ran to its end and printed nothing, though its output was not sent elsewhere."""
        command, section = self.commands[at], self.section(at)
        hidden = command.stdout or command.then == "&" or self.result.truncated or (at and self._may_be_skipped(at))
        if hidden or len(section) > 4000 or self.result.outcome is CallOutcome.RUNNING:
            return False
        ended = self.result.outcome is CallOutcome.OK or any(other.program == "grep" for other in self.filters(at))
        return ended and all(_NO_NEWS.fullmatch(line.strip()) for line in section.splitlines())

    def _lines(self, at: int) -> list[str]:
        return self.section(at).strip("\n").split("\n")

    def _may_be_skipped(self, at: int) -> bool:
        before = self.commands[at - 1]
        return before.then == "||" or (before.then == "&&" and self.result.outcome is not CallOutcome.OK)

    def _end_of_pipe(self, at: int) -> int:
        while self.commands[at].then == "|" and at + 1 < len(self.commands):
            at += 1
        return at

    @cached_property
    def _echoed(self) -> dict[int, re.Match[str]]:
        """The line that each `echo` printed, where it can be told from others. Its group is an exit code."""
        echoes = {
            at: text
            for at, command in enumerate(self.commands)
            if command.program == "echo" and (text := _echo_text(command))
        }
        found: dict[int, re.Match[str]] = {}
        texts = [*echoes.values()][:_MAX_ECHOES]
        for text in dict.fromkeys(texts):
            pattern = r"(\d{1,3})".join(map(re.escape, _STATUS.split(text, maxsplit=1)))
            lines = _lines_like(pattern, text.partition("$")[0], self.output)
            places = [at for at, other in echoes.items() if other == text]
            if len(lines) == len(places):  # Otherwise a loop repeats it, or the output was cut.
                found.update(zip(places, lines, strict=True))
        return found


def _echo_text(echo: Command) -> str:
    words = " ".join(arg for arg in echo.args if arg != "-e")
    return "" if echo.stdout or echo.then == "|" else words.replace("\\n", "").strip()


def _lines_like(pattern: str, start: str, output: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?m)^ *{pattern} *$", output)) if start in output else []
