"""Python 3.11.2, which Debian 12 ships, matches possessive and atomic groups wrongly. One character's `++` is sound."""

import ast
import re
from pathlib import Path

import pytest

import ait

_ESCAPE_OR_SET = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", re.S)
_BROKEN = re.compile(r"\(\?>|\)(?:[*+?]|\{\d*,?\d*\})\+")


def text_of(node):
    """What is put into a string, by an f-string or by `+`, may end in a group."""
    match node:
        case ast.Constant(value=str() as text):
            return text
        case ast.Constant(value=bytes() as data):
            return data.decode("latin-1")
        case ast.JoinedStr(values=parts):
            return "".join(text_of(part) or "()" for part in parts)
        case ast.BinOp(op=ast.Add(), left=left, right=right):
            return (text_of(left) or "()") + (text_of(right) or "()")
    return ""


def broken_lines(source):
    nodes = ast.walk(ast.parse(source))
    return sorted({node.lineno for node in nodes if _BROKEN.search(_ESCAPE_OR_SET.sub("x", text_of(node)))})


@pytest.mark.parametrize(
    "source", ['"(?:ab)*+"', '"(a){1,3}+"', 'b"(a)?+"', '"(?>a)"', 'f"{WORD}++"', 'f"(a){{2}}+"', 'WORD + "*+"']
)
def test_a_broken_group_is_found(source):
    assert broken_lines(source) == [1]


@pytest.mark.parametrize("source", [r'r"\d++"', r'r"\)*+"', '"[()*+]"', '"(a)+?"', r'r"\(?>"'])
def test_a_sound_pattern_passes(source):
    assert broken_lines(source) == []


def test_no_pattern_has_a_possessive_or_atomic_group():
    root = Path(ait.__file__).parent
    files = sorted(root.rglob("*.py"))
    assert [f"{path.relative_to(root)}:{line}" for path in files for line in broken_lines(path.read_bytes())] == []
