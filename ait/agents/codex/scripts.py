"""The acts inside the JavaScript that newer Codex models pass to their one `exec` tool. Nothing is evaluated."""

import re
from collections.abc import Iterator
from itertools import pairwise

_TOKEN = re.compile(
    r"""//[^\n]*|/\*(?:[^*]|\*(?!/))*+(?:\*/)?"""
    r"""|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?|[\w$.]+|[^\s]""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_QUOTES = ('"', "'", "`")


def acts(script: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each `tools.name(...)` in the order written, with those of its arguments that are literal."""
    tokens = [token for token in _TOKEN.findall(script) if not token.startswith(("//", "/*"))]
    starts = [at for at, (token, then) in enumerate(pairwise(tokens)) if token.startswith("tools.") and then == "("]
    constants: dict[str, str] = {}
    for previous, start, stop in zip([0, *starts], starts, [*starts[1:], len(tokens)], strict=False):
        constants |= _bindings(tokens[previous:start], "=", constants)
        name, inside = tokens[start].removeprefix("tools."), _enclosed(tokens[start + 1 : stop])
        if name == "apply_patch":
            patches = (_value(token, constants) or "" for token in inside)
            yield name, {"input": "\n".join(patches)}
            continue
        # In `{cmd, workdir}`, each name stands for itself.
        arguments = {token: constants[token] for token in inside if token in constants}
        arguments |= _bindings(inside, ":", constants)
        if name == "exec_command" and "cmd" not in arguments:
            # A loop over a list of commands: the list is the best account of what ran.
            listed = (token for before, token in pairwise(tokens[previous:start]) if before in ("[", ","))
            arguments["cmd"] = "\n".join(text for token in listed if " " in (text := _value(token, {}) or ""))
        yield name, arguments


def _enclosed(tokens: list[str]) -> list[str]:
    depth = 0
    for at, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if not depth:
            return tokens[1:at]
    return tokens[1:]


def _bindings(tokens: list[str], sign: str, constants: dict[str, str]) -> dict[str, str]:
    """The literal values in `name = value` or `name: value`."""
    tokens = [token for token in tokens if token != "String.raw"]
    return {
        name.strip("\"'"): value
        for name, between, token in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if between == sign and (value := _value(token, constants)) is not None
    }


def _value(token: str, constants: dict[str, str]) -> str | None:
    if token.startswith(_QUOTES):
        return _ESCAPE.sub(_unescaped, token[1:-1])
    return token if token.isdecimal() else constants.get(token)


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1]:
        code = int(escape[1], 16)
        return "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)
    return _ESCAPED.get(escape[2], escape[2])
