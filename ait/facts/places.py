"""Where the paths in a script lie, following its `cd` commands and its plain variables."""

from functools import cached_property

from ait.facts.commands.shell import Command
from ait.facts.roles import locate
from ait.patterns import regex

_ASSIGNED = regex(r"""(?:^|[\s;&(])([A-Za-z_]\w{0,40})=["']?([~\w./@-]{1,300})["']?(?=[\s;&]|$)""")
_VARIABLE = regex(r"^\$\{?(\w+)\}?")
_TOP = regex(r"^\$(?:\(git rev-parse --show-toplevel\)|\{?CLAUDE_PROJECT_DIR\}?)")


class Places:
    def __init__(self, script: str, folder: str, root: str) -> None:
        self._script, self._root = script, root
        self._folder = self._before = folder
        self._outer: list[str] = []
        self._closed = 0

    def enter(self, command: Command) -> str:
        """The folder that it runs in. Each command of the script comes here in turn."""
        for _ in range(min(self._closed, len(self._outer))):
            self._folder = self._outer.pop()
        self._outer += [self._folder] * command.opens
        self._closed = command.closes
        if command.program == "popd" or (command.program == "cd" and command.args == ("-",)):
            self._folder, self._before = self._before, self._folder
        elif command.program in ("cd", "pushd") and command.operands:
            self._folder, self._before = self.locate(command.operands[0]), self._folder
        return self._folder

    def locate(self, path: str) -> str:
        if path.startswith("$"):
            path = _TOP.sub(lambda _: self._root or ".", path)
            path = _VARIABLE.sub(lambda name: self._variables.get(name[1], name[0]), path)
        if self._folder.startswith(("$", "~")) and not path.startswith(("/", "$", "~")):
            return f"{self._folder}/{path}"
        return locate(path, self._folder, self._root)

    @cached_property
    def _variables(self) -> dict[str, str]:
        return dict(_ASSIGNED.findall(self._script, 0, 4000))
