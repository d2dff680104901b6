"""A shell script as the list of simple commands in it, in source order."""

import shlex
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import dropwhile
from typing import TYPE_CHECKING

from msgspec import Struct

from ait.facts.commands.wrappers import detaches, unwrap
from ait.patterns import regex

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_SCRIPT = 256_000
MAX_COMMANDS = 500
MAX_NESTING = 3
_CHUNK, _PASSES = 1024, 8
_CACHED_SCRIPT = 400
_MAX_PIPES = _MAX_ARGUMENTS = 500
_SYNTAX = regex(r"""[;&|<>()`$'"\\#!{\n]""")
_ASSIGNMENT = regex(r"[A-Za-z_]\w*=")
_SUBSTITUTES = regex(r"[$<>]\(|`")
_SCRIPT_OPTION = regex(r"-[a-z]{0,3}c[a-z]{0,3}")
_SHELLS = frozenset({"bash", "sh", "zsh", "dash"})
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&"}
_WORDS = frozenset({"word", "string", "raw_string", "concatenation"})
_NOT_RUN = frozenset({"function_definition", "comment", "heredoc_start", "heredoc_end", "test_command"})


class Command(Struct, omit_defaults=True, gc=False):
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
    input_file: str = ""
    """The file that `<` feeds it."""
    substitutions: tuple[str, ...] = ()
    """The scripts in its `$(…)`, `<(…)` and backquotes."""
    opens: int = 0
    closes: int = 0
    """How many subshells begin and end with it."""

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
    return _parse_short(script) if len(script) <= _CACHED_SCRIPT else _parse_long(script[:MAX_SCRIPT])


def _parse(script: str, depth: int = 0) -> tuple[Command, ...]:
    typed = _walk(script) if _SYNTAX.search(script) else [Command("", tuple(script.split()), text=script.strip())]
    commands: list[Command] = []
    exported: tuple[str, ...] = ()
    for command in typed:
        words = unwrap(command.args)
        wrapping = command.args[: len(command.args) - len(words)]
        settings = tuple(filter(_ASSIGNMENT.match, wrapping))
        if words[:1] == ("export",):
            exported = (*exported, *words[1:])[-16:]
        if not words:
            continue
        command.path, command.args, command.env = words[0], words[1:], exported + settings
        command.program = words[0].rpartition("/")[2]
        if wrapping and detaches(wrapping):
            command.then = "&"
        if command.program in _SHELLS and depth < MAX_NESTING and (inline := _inline_script(command)):
            inner = _parse(inline, depth + 1)
            if inner:
                inner[-1].then = command.then
                if command.stdout and not inner[-1].stdout:
                    inner[-1].stdout, inner[-1].appends = command.stdout, command.appends
            commands += inner
        else:
            commands.append(command)
    return tuple(commands[:MAX_COMMANDS])


def _inline_script(command: Command) -> str:
    """What follows `-c`. Any later operand is an argument of that script."""
    later = dropwhile(lambda arg: not _SCRIPT_OPTION.fullmatch(arg), command.args)
    return next((arg for arg in later if not arg.startswith("-")), "")


_parse_short = lru_cache(maxsize=256)(_parse)
_parse_long = lru_cache(maxsize=1)(_parse)


@cache
def _parser() -> "Parser":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


def _tree(source: bytes) -> "Node":
    # A pipeline that ends in an error takes memory by the square of its length. So past a budget the parser sees `&`
    # for `|`, which keeps every offset and leaves quotes and here-documents as they are.
    *early, late = source.split(b"|", _MAX_PIPES)
    source = b"|".join([*early, late.replace(b"|", b"&")])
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
    opened = 0
    while stack and len(commands) < MAX_COMMANDS:
        node, owner = stack.pop()
        kind = node.type
        if kind in ("(", "$("):
            opened += 1
        elif kind == ")" and opened:
            opened -= 1
        elif kind == ")" and commands:
            commands[-1].closes += 1
        elif kind in ("command", "declaration_command"):
            words = tuple([_unquote(text(child)) for child in node.children if not child.type.endswith("redirect")])
            commands.append(command := Command("", words, text=text(node), opens=opened))
            opened = 0
            if _SUBSTITUTES.search(command.text):
                command.substitutions = tuple(text(inner).lstrip("$<>")[1:-1] for inner in _substitutions(node))
        elif kind in _OPERATORS and commands:
            commands[-1].then = _OPERATORS.get(text(node), ";")
        elif kind == "file_redirect" and commands:
            _redirect(commands[-1], [text(child) for child in node.children])
        elif kind == "heredoc_body" and owner:
            owner.stdin = text(node)
        elif kind in _WORDS and owner:
            _add_arguments(owner, [text(node)])
        elif kind not in _NOT_RUN:
            reader = commands[-1] if kind == "heredoc_redirect" and commands else None
            stack.extend((child, reader) for child in reversed(node.children))
    return commands


def _substitutions(command: "Node") -> Iterator["Node"]:
    stack = [command]
    while stack:
        node = stack.pop()
        if node.type in ("command_substitution", "process_substitution"):
            yield node
        else:
            stack.extend(reversed(node.children))


def _redirect(command: Command, parts: list[str]) -> None:
    # The grammar takes arguments after a redirection for more targets.
    _add_arguments(command, parts[3 if parts[0].isdigit() else 2 :])
    match parts:
        case ["1", ">" | ">>" as how, target, *_] | [">" | ">>" | "&>" | "&>>" | ">|" as how, target, *_]:
            command.stdout, command.appends = _unquote(target), how.endswith(">>")
        case ["<", source, *_]:
            command.input_file = _unquote(source)


def _add_arguments(command: Command, words: list[str]) -> None:
    if len(command.args) < _MAX_ARGUMENTS:  # Each addition copies them all.
        command.args += tuple(map(_unquote, words))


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
