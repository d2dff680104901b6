"""An agent's screen in its own colours, fitted to a width. Colours are all that is kept of its escape sequences."""

import re
from functools import lru_cache

from rich.ansi import AnsiDecoder
from rich.color import Color
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from ait.text import plain
from ait.tui.drawing.lines import BLANK, cropped, wrapped

_COLOUR = re.compile(r"(\x1b\[[0-9;:]*m)")
_FILLER = re.compile(r"([ ─━═╌┄▄▀▔])\1{3,}")
_SIDES = "│┃▌▎║"
_SHORTEST_FILLER = 2


def screen_lines(screen: str, width: int, height: int, marked: int | None = None) -> tuple[list[Strip], int]:
    """All the lines, and how many of them it takes to show the screen from its line `marked` on."""
    style, rows = Style.null(), []
    for number, row in enumerate(screen.split("\n")):
        strips, style = _decoded(row, style, width)
        rows += [(strip, marked is not None and number >= marked) for strip in strips]
    while rows and rows[-1][0] is BLANK:
        rows.pop()
    # A full-screen agent leaves a gap between its last words and its prompt, which would be all that we showed.
    for index in reversed(range(1, len(rows))):
        if len(rows) > height and rows[index][0] is BLANK and rows[index - 1][0] is BLANK:
            del rows[index]
    if sum(is_marked for _, is_marked in rows) > height:
        rows = [(strip, is_marked) for strip, is_marked in rows if strip is not BLANK]
    return [strip for strip, _ in rows], sum(is_marked for _, is_marked in rows)


@lru_cache(maxsize=256)
def _decoded(row: str, style: Style, width: int) -> tuple[list[Strip], Style]:
    """Colours carry over from one line to the next, so a line is known by its text and the style that it starts in."""
    decoder = AnsiDecoder()
    decoder.style = style
    parts = _COLOUR.split(row)
    parts[::2] = map(plain, parts[::2])
    text = decoder.decode_line("".join(parts))
    text.spans = [span._replace(style=_on_our_ground(span.style)) for span in text.spans]
    text.expand_tabs(8)
    return _fitted(text, width) if text.plain.strip() else [BLANK], decoder.style


def _fitted(text: Text, width: int) -> list[Strip]:
    """Padding and ruled lines give way first. What is still too wide is wrapped, under its own indent."""
    if text[: len(text.plain.rstrip())].cell_len <= width:
        return [cropped(text, width)]
    text.rstrip()
    indent = len(text.plain) - len(text.plain.lstrip(f" {_SIDES}"))
    is_bare, deepest = indent == len(text.plain), width // 4
    for run in sorted(_FILLER.finditer(text.plain), key=lambda run: -run.start()):
        keep = _SHORTEST_FILLER if is_bare or run.end() > indent else deepest
        if (excess := min(text.cell_len - width, len(run[0]) - keep)) > 0:
            text = text[: run.end() - excess] + text[run.end() :]
    if text.cell_len <= width:
        return [cropped(text, width)]
    indent = min(indent, deepest)
    return wrapped(text[indent : len(text.plain.rstrip(f" {_SIDES}"))], width, text[:indent])


def _on_our_ground(style: Style | str) -> Style:
    """Where the agent asks for the terminal's default colours, it gets the theme's."""
    assert isinstance(style, Style)
    ink, ground = (None if colour is None or colour.is_default else colour for colour in (style.color, style.bgcolor))
    if ground and not ink:
        # The terminal's own text colour suited that ground, but the theme's may not.
        ink = Color.parse("#15151a" if sum(ground.get_truecolor()) > 420 else "#f2f2f5")
    return style.without_color + Style.from_color(ink, ground)
