"""One file's patch with line numbers and syntax colour. Only the stretches that come into view are coloured."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from pathlib import PurePath
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.style import Style
from rich.syntax import ANSISyntaxTheme, Syntax
from rich.text import Text
from textual.strip import Strip

from ait.patterns import regex
from ait.text import plain
from ait.tui.drawing.lines import OnDemand, cropped
from ait.tui.drawing.theme import Ink

_HUNK = regex(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@ ?(.*)")
_STRETCH = 200
"""So many lines are coloured together, so that a string or a comment can span them."""
_LONGEST_COLOURED = 500
_LANGUAGES = {"h": "c", "hpp": "cpp", "cc": "cpp", "yml": "yaml", "mjs": "js", "cjs": "js", "pyi": "py", "kt": "kotlin"}
"""Endings that are not also a name for their language."""


class _Line(NamedTuple):
    sign: str
    text: str
    old: int | None = None
    new: int | None = None


def patch_lines(path: str, patch: str, width: int, ink: Ink) -> OnDemand:
    lines = list(_numbered(plain(patch)))
    digits = len(str(max((max(line.old or 0, line.new or 0) for line in lines), default=0)))
    is_narrow = width < 60
    room = max(2, width - (digits + 1) * (1 if is_narrow else 2) - 1)
    pieces = [(number, *span) for number, line in enumerate(lines) for span in _spans(line.text, room)]
    starts = [0] * len(lines)
    for number, line in enumerate(lines[1:], 1):
        starts[number] = number if line.sign == "@" or number - starts[number - 1] == _STRETCH else starts[number - 1]

    @lru_cache(maxsize=64)
    def stretch(first: int) -> list[Text]:
        return _coloured(path, lines[first : first + starts[first : first + _STRETCH].count(first)], ink)

    def draw(index: int) -> Strip:
        number, start, end = pieces[index]
        line = lines[number]
        numbers = [line.new or line.old] if is_narrow else [line.old, line.new]
        gutter = "".join(f"{'' if start else each or '':>{digits}} " for each in numbers)
        if line.sign not in "+- ":
            return cropped(Text(f"{gutter}{' ' if start else '⋯'}{line.text[start:end]}", ink.faint), width)
        tone = {"+": ink.good, "-": ink.bad}.get(line.sign)
        code = stretch(starts[number])[number - starts[number]][start:end]
        strip = cropped(Text.assemble((gutter, ink.faint), (" " if start else line.sign, tone or ""), code), width)
        return strip.apply_style(ink.tint(tone, 0.13)) if tone else strip

    return OnDemand(len(pieces), draw)


def _numbered(patch: str) -> Iterator[_Line]:
    old = new = 0
    for row in patch.split("\n") if patch else ():
        sign, text = row[:1] or " ", row[1:].expandtabs(4)
        if sign in "+- ":
            yield _Line(sign, text, None if sign == "+" else old, None if sign == "-" else new)
            old, new = old + (sign != "+"), new + (sign != "-")
        elif hunk := _HUNK.match(row):
            old, new = int(hunk[1]), int(hunk[2])
            if max(old, new) > 1:  # At the top of a file, nothing has been skipped.
                yield _Line("@", f" {hunk[3]}".expandtabs(4))
        else:
            yield _Line("\\", text)


def _spans(text: str, room: int) -> list[tuple[int, int]]:
    """Where a line is folded."""
    if text.isascii():
        return [(start, start + room) for start in range(0, len(text) or 1, room)]
    parts = chop_cells(text, room) if cell_len(text) > room else [text]
    return list(pairwise(accumulate(map(len, parts), initial=0)))


def _coloured(path: str, lines: list[_Line], ink: Ink) -> list[Text]:
    """The old and the new text are read apart, since a mixture of the two is not a program."""
    texts = [Text(line.text) for line in lines]
    file = PurePath(path)
    painter = _painter((file.suffix[1:] or file.name).lower(), ink)
    for signs in ("- ", "+ "):
        side = [n for n, line in enumerate(lines) if line.sign in signs and len(line.text) <= _LONGEST_COLOURED]
        painted = painter.highlight("\n".join(lines[n].text for n in side)).split("\n", allow_blank=True)
        for number, text in zip(side, painted, strict=False):
            if text.plain == lines[number].text:  # A lexer may drop or add characters.
                texts[number] = text
    return texts


@cache
def _painter(ending: str, ink: Ink) -> Syntax:
    styles: dict[tuple[str, ...], Style] = {
        ("Comment",): ink.dim + Style(italic=True),
        ("Generic", "Heading"): ink.strong,
        ("Generic", "Subheading"): ink.strong,
        **dict.fromkeys([("Keyword",), ("Operator", "Word"), ("Name", "Decorator")], ink.accent),
        **dict.fromkeys([("Name", kind) for kind in ("Function", "Class", "Builtin", "Tag")], ink.busy),
        ("Literal",): ink.warn,
    }
    lexer = Syntax("", _LANGUAGES.get(ending, ending)).lexer
    return Syntax("", lexer or "text", theme=ANSISyntaxTheme(styles))
