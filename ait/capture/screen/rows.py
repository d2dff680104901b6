"""A screen as rows of text, with the frames that agents draw taken off."""

import re
from collections.abc import Sequence
from enum import Enum

from msgspec import Struct

from ait.patterns import regex
from ait.text import plain

# What is live is at the bottom, and starts near the left. These bound the work on any input.
_MAX_ROWS = 200
_MAX_COLUMNS = 600

BULLETS = ("● ", "⏺ ", "• ", "✦ ")
"""What agents put before a reply."""

_PADDING = " \t│┃▌▎║⎢⎣"
# A corner and a line, perhaps with a title in it, or a row of half blocks that is too long to be part of a logo.
_EDGE = regex(r"[╭┌╔┏╰└╚┗][─━═].*[╮┐╗┓╯┘╝┛]$|[╭┌╔┏╰└╚┗─━═].*?[─━═]{7}|[▄▀▔]{12}|╹|╌╌ \w.*╌{7}")
_TMUX_STATUS = r"^\[[^\]]{1,40}\] ?\d+:.*\S\*"


class Edge(Enum):
    TOP = "╭┌╔┏"
    BOTTOM = "╰└╚┗╹"
    RULE = "─━═▔╌"
    BAND = "▄▀"


_EDGES = {glyph: edge for edge in Edge for glyph in edge.value}


class ScreenRow(Struct, frozen=True):
    text: str
    indent: int
    """The column at which `text` starts."""
    side: str = ""
    """The frame's left side, if it has one."""
    gap: bool = False
    """A row with no text comes before it."""
    apart: bool = False
    """A row with not even a frame's side comes before it, so that it begins a new block."""
    edge: Edge | None = None


def split(screen: str, sidebar: str = "") -> list[ScreenRow]:
    """The rows that hold something, without any side panel, scroll bar or status line of tmux."""
    lines = plain(screen).replace("\xa0", " ").rstrip().rsplit("\n", _MAX_ROWS)[-_MAX_ROWS:]
    if lines[-1].startswith("[") and re.search(_TMUX_STATUS, lines[-1][:_MAX_COLUMNS]):
        lines.pop()
    panels = (re.search(sidebar, line[:_MAX_COLUMNS]) for line in lines[-3:] if sidebar)
    width = next((panel.start() for panel in panels if panel), _MAX_COLUMNS)
    rows = []
    gap = apart = True
    for whole in lines:
        line = whole[:width].rstrip().rstrip(" █")
        if not (rest := line.lstrip(_PADDING)):
            gap, apart = True, apart or not line
            continue
        text, indent = rest.rstrip(_PADDING), len(line) - len(rest)
        edge = _EDGES[text[0]] if text[0] in _EDGES and _EDGE.match(text) else None
        rows.append(ScreenRow(text, indent, line[:indent].lstrip()[:1], gap, apart, edge))
        gap = apart = False
    return rows


def paragraph(rows: Sequence[ScreenRow], index: int) -> range:
    """The rows around `index` that no gap or edge parts from it."""
    start, stop = index, index + 1
    while start > 0 and not (rows[start].gap or rows[start - 1].edge):
        start -= 1
    while stop < len(rows) and not (rows[stop].gap or rows[stop].edge):
        stop += 1
    return range(start, stop)


def block_start(rows: Sequence[ScreenRow], index: int) -> int:
    """Where the bar down the left of the row begins."""
    while index > 0 and rows[index - 1].side and not rows[index].apart:
        index -= 1
    return index


def joined(rows: Sequence[ScreenRow]) -> str:
    return " ".join(row.text for row in rows)


def running_on(rows: Sequence[ScreenRow], index: int) -> str:
    """The row's text, with the rest of its paragraph."""
    return joined(rows[index : paragraph(rows, index).stop])


def in_reply(rows: Sequence[ScreenRow], index: int) -> bool:
    """Whether the row hangs under a reply's bullet, which makes it prose whatever it says."""
    indent = rows[index].indent
    for row in reversed(rows[:index]):
        if row.indent < indent and (row.edge or not row.side):
            return row.text.startswith(BULLETS) and indent > row.indent + 1
    return False
