"""The acts inside the JavaScript that newer Codex models pass to their one `exec` tool. Nothing is run."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

import msgspec
import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from ait.capture.transcript.decoding import decode

_JSON_STRING = msgspec.json.Decoder(str)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_STRINGS = ("string", "template_string")
_QUOTED = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_MEMBER = re.compile(rf'\s*"?(\w+)"?:\s*(?:({_QUOTED})|(\d+)|true|false)\s*(?:,|(?=\}}))')
_ONE_CALL = re.compile(
    rf"(?://.*\n)?(?:const (?P<constant>\w+) = (?P<value>{_QUOTED});\s*)?(?:const \w+ ?= ?|text\()?"
    r"await tools\.(?P<tool>\w+)\((?:(?P=constant)\)|(?P<object>\{))"
)
_OBJECT_END = re.compile(r"\s*\}\)")

ScriptAct = tuple[str, dict[str, str]]


def acts(script: str) -> Iterable[ScriptAct]:
    """Each `tools.name(...)` in the order written, with those of its arguments that the text alone gives."""
    return [act] if (act := _only_act(script)) else parsed_acts(script)


def _only_act(script: str) -> ScriptAct | None:
    """Most scripts open with their one call and spell out its arguments. Parsing them takes ten times as long."""
    if (call := _ONE_CALL.match(script)) is None:
        return None
    at, arguments = call.end(), {}
    if call["object"]:
        while member := _MEMBER.match(script, at):
            at = member.end()
            if member[2] or member[3]:
                arguments[member[1]] = member[3] or _unquoted(member[2])
        if not _OBJECT_END.match(script, at):
            return None
    else:
        arguments["input"] = _unquoted(call["value"])
    if script.find("tools", at) >= 0 or (call["tool"] == "exec_command" and "cmd" not in arguments):
        return None
    return call["tool"], arguments


def parsed_acts(script: str) -> Iterator[ScriptAct]:
    values = _Values(room=4 * len(script))
    listed: list[Node] = []
    source = script.encode(errors="replace")
    for node in _walk(Parser(_javascript()).parse(source).root_node, source.rfind(b"tools")):
        if (kind := node.type) == "variable_declarator":
            values.bind(node.child_by_field_name("name"), node.child_by_field_name("value"))
        elif kind == "assignment_expression":
            values.bind(node.child_by_field_name("left"), node.child_by_field_name("right"))
        elif kind == "array":
            listed += (item for item in node.named_children if item.type in _STRINGS)
        elif (call := _method_call(node)) and call[0].type == "identifier" and _text(call[0]) == "tools":
            _, name, given = call
            arguments = values.arguments(given[0]) if given else {}
            if name == "exec_command" and "cmd" not in arguments:
                # A loop over a list of commands: the list is the best account of what ran.
                arguments["cmd"] = "\n".join(text for text in map(_string, listed) if " " in text)
            listed = []
            yield name, arguments


class _Values:
    """What a script's expressions come to, as far as they are made of literals."""

    def __init__(self, room: int) -> None:
        self._named: dict[str, str | None] = {}
        self._room = room
        """How much more text may be put together. A few lines can double a string without end."""

    def bind(self, name: Node | None, value: Node | None) -> None:
        if name and value and name.type == "identifier":
            self._named[_text(name)] = self._of(value)

    def arguments(self, node: Node) -> dict[str, str]:
        found = {} if node.type == "object" else {"input": self._of(node)}
        for member in node.named_children if node.type == "object" else ():
            if member.type == "shorthand_property_identifier":
                found[_text(member)] = self._named.get(_text(member))
            elif (key := member.child_by_field_name("key")) and (value := member.child_by_field_name("value")):
                found[_text(key).strip("\"'")] = self._of(value)
        return {name: value for name, value in found.items() if value is not None}

    def _of(self, node: Node) -> str | None:
        if (call := _method_call(node)) and call[0].type == "array" and call[1] == "join":
            return self._joined(self._single(call[2][0]) if call[2] else ",", _operands(call[0]))
        terms = []
        while node.type == "binary_expression" and any(child.type == "+" for child in node.children):
            node, *rest = _operands(node)
            terms += rest
        return self._joined("", [node, *reversed(terms)]) if terms else self._single(node)

    def _joined(self, separator: str | None, nodes: list[Node]) -> str | None:
        """As in a template, a piece that only a run would give stands as `${its source}`."""
        texts = [self._single(node) for node in nodes] if self._room >= 0 else []
        if separator is None or not any(texts):
            return None
        pieces = [f"${{{_text(node)}}}" if text is None else text for node, text in zip(nodes, texts, strict=True)]
        self._room -= sum(map(len, pieces)) + len(separator) * len(pieces)
        return separator.join(pieces) if self._room >= 0 else None

    def _single(self, node: Node) -> str | None:
        if node.type in _STRINGS:
            return _string(node)
        if node.type == "identifier":
            return self._named.get(_text(node))
        if node.type == "call_expression" and _text(node.children[0]) == "String.raw":
            return _text(node.children[-1])[1:-1]
        return _text(node) if node.type == "number" else None


@cache
def _javascript() -> Language:
    return Language(tree_sitter_javascript.language())


def _walk(root: Node, last_start: int) -> Iterator[Node]:
    stack = [root]
    while stack and (node := stack.pop()).start_byte <= last_start:
        yield node
        if node.named_child_count and node.type != "string":
            stack += reversed(node.named_children)


def _method_call(node: Node) -> tuple[Node, str, list[Node]] | None:
    """The three parts of `owner.name(arguments)`."""
    if node.type != "call_expression" or (function := node.child_by_field_name("function")) is None:
        return None
    owner, name = function.child_by_field_name("object"), function.child_by_field_name("property")
    given = node.children[-1]
    return (owner, _text(name), _operands(given) if given.type == "arguments" else [given]) if owner and name else None


def _operands(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra]


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _string(node: Node) -> str:
    return _unquoted(_text(node))


def _unquoted(text: str) -> str:
    # Most strings are JSON too, and a patch has an escape for each line.
    plain = decode(_JSON_STRING, text) if text.startswith('"') else None
    return _ESCAPE.sub(_unescaped, text[1:-1]) if plain is None else plain


def _unescaped(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2]:
        code = int(digits, 16)
        return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)
    return _ESCAPED.get(escape[3], escape[3])
