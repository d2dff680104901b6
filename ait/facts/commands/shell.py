"""A shell script as the list of simple commands in it, in source order."""

import shlex
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from ait.facts.commands.wrappers import unwrap
from ait.patterns import regex

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_SCRIPT = 256_000
MAX_COMMANDS = 500
_CHUNK, _PASSES = 1024, 8
_CACHED_SCRIPT = 400
_MAX_NESTING = 3
_SYNTAX = regex(r"""[;&|<>()`$'"\\#!{\n]""")
_ASSIGNMENT = regex(r"[A-Za-z_]\w*=")
_SHELLS = frozenset({"bash", "sh", "zsh", "dash"})
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&"}
_WORDS = frozenset({"word", "string", "raw_string", "concatenation"})
_NOT_RUN = frozenset({"function_definition", "comment", "heredoc_start", "heredoc_end", "test_command"})


class Command(Struct):
    program: str
    """Its bare name, past any wrapper such as `env`, `npx` or `python -m`."""
    args: tuple[str, ...] = ()
    path: str = ""
    """The program as it was typed."""
    env: tuple[str, ...] = ()
    """`NAME=value` settings made for it, or exported before it."""
    text: str = ""
    stdin: str = ""
    """Its here-document."""
    stdout: str = ""
    """The file that takes its output."""
    appends: bool = False
    then: str = ";"
    """The operator that follows it."""

    @property
    def operands(self) -> list[str]:
        return [arg for arg in self.args if not arg.startswith("-")]

    def has(self, *options: str) -> bool:
        """Whether any option is given. `-f` is also found in `-xfd`, and `--force` in `--force=yes`."""
        for arg in self.args:
            if arg.startswith("--"):
                if arg.partition("=")[0] in options:
                    return True
            elif arg.startswith("-") and (
                arg in options or (arg[1:].isalpha() and len(arg) <= 5 and _bundles(arg, options))
            ):
                return True
        return False


def _bundles(arg: str, options: tuple[str, ...]) -> bool:
    return any(len(option) == 2 and option[1] in arg for option in options)


def parse(script: str) -> tuple[Command, ...]:
    """The commands that `script` runs. Text inside quotes and here-documents is data, never a command."""
    return _parse_short(script) if len(script) <= _CACHED_SCRIPT else _parse(script[:MAX_SCRIPT])


def _parse(script: str, depth: int = 0) -> tuple[Command, ...]:
    typed = _walk(script) if _SYNTAX.search(script) else [Command("", tuple(script.split()), text=script.strip())]
    commands: list[Command] = []
    exported: tuple[str, ...] = ()
    for command in typed:
        words = unwrap(command.args)
        settings = tuple(word for word in command.args[: len(command.args) - len(words)] if _ASSIGNMENT.match(word))
        if words[:1] == ("export",):
            exported = (*exported, *words[1:])[-16:]
        if not words:
            continue
        command.path, command.args, command.env = words[0], words[1:], exported + settings
        command.program = words[0].rpartition("/")[2]
        if command.program in _SHELLS and command.has("-c") and command.operands and depth < _MAX_NESTING:
            inner = _parse(command.operands[-1], depth + 1)
            if inner:
                inner[-1].then = command.then
            commands += inner
        else:
            commands.append(command)
    return tuple(commands)


_parse_short = lru_cache(maxsize=256)(_parse)


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def _tree(source: bytes) -> "Node":
    if len(source) <= _CHUNK:
        return _parser().parse(source).root_node
    # On text that is no valid shell, the parser looks ahead again and again. Past a budget, the input seems to end.
    reads = iter(range(_PASSES * (len(source) // _CHUNK + 8), -1, -1))
    return _parser().parse(lambda at, _: source[at : at + _CHUNK] if next(reads, 0) else b"").root_node


def _walk(script: str) -> list[Command]:
    # The grammar hangs a redirection on the whole list before it, and what follows a here-document inside it,
    # so the tree's nesting is dropped and only the order of commands and operators is kept.
    commands: list[Command] = []
    source = script.encode(errors="replace")

    def text(node: "Node") -> str:
        return source[node.start_byte : node.end_byte].decode(errors="replace")

    stack: list[tuple[Node, Command | None]] = [(_tree(source), None)]
    while stack and len(commands) < MAX_COMMANDS:
        node, owner = stack.pop()
        kind = node.type
        if kind in ("command", "declaration_command"):
            words = tuple(_unquote(text(child)) for child in node.children if not child.type.endswith("redirect"))
            commands.append(Command("", words, text=text(node)))
        elif kind in _OPERATORS and commands:
            commands[-1].then = _OPERATORS[kind]
        elif kind == "file_redirect" and commands:
            _redirect(commands[-1], [text(child) for child in node.children])
        elif kind == "heredoc_body" and owner:
            owner.stdin = text(node)
        elif kind in _WORDS and owner:
            owner.args += (_unquote(text(node)),)
        elif kind not in _NOT_RUN:
            reader = commands[-1] if kind == "heredoc_redirect" and commands else None
            stack.extend((child, reader) for child in reversed(node.children))
    return commands


def _redirect(command: Command, parts: list[str]) -> None:
    # The grammar takes arguments after a redirection for more targets.
    command.args += tuple(map(_unquote, parts[3 if parts[0].isdigit() else 2 :]))
    match parts:
        case ["1", ">" | ">>" as how, target, *_] | [">" | ">>" | "&>" | "&>>" | ">|" as how, target, *_]:
            command.stdout, command.appends = _unquote(target), how.endswith(">>")


def _unquote(word: str) -> str:
    if len(word) > 1 and word[0] in "'\"" and word[-1] == word[0] and word[0] not in word[1:-1]:
        return word[1:-1]
    if len(word) > _CACHED_SCRIPT or not ("'" in word or '"' in word or "\\" in word) or "$(" in word:
        return word
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word


def vouched(commands: tuple[Command, ...], pipefail: bool) -> Iterator[bool]:
    """For each command, last first: whether exit code 0 of the whole script proves that it succeeded."""
    chained = True
    for place, command in enumerate(reversed(commands)):
        chained = chained and (command.then in ("&&", "|") or (place == 0 and command.then == ";"))
        yield chained and (pipefail or command.then != "|")
