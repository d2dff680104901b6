"""An agent's screen in its own colours. Colours are all that is kept of its escape sequences."""

import re
from functools import lru_cache

from rich.ansi import AnsiDecoder
from rich.color import Color
from rich.style import Style
from textual.strip import Strip

from ait.monitor.rows import Row
from ait.text import one_line, plain
from ait.tui.drawing.lines import BLANK, Lines, cropped, set_titles
from ait.tui.drawing.theme import Ink

_COLOUR = re.compile(r"(\x1b\[[0-9;:]*m)")


class Preview(Lines):
    def __init__(self) -> None:
        super().__init__(self._draw_screen, id="preview", classes="panel")
        self._screen = ""

    def show(self, row: Row, captured: tuple[str, str] | None, *, typing: bool, stalled: bool) -> None:
        """`captured` is a pane's id and its screen."""
        agent, pane = row.agent, row.agent.pane
        self.set_class(typing, "typing")
        screen = "" if agent.suspended else captured[1] if captured and captured[0] == pane.id else None
        # The new agent's screen is milliseconds away. Until then the old one stays, under its own title.
        if screen is None and captured and not (typing or stalled):
            return
        if (screen or "") != self._screen:
            self._screen = screen or ""
            self.redraw()
        where = one_line(f"{pane.session}:{pane.window_index} {pane.window_name}", 40)
        where += f" on {one_line(agent.source)}" if agent.source else ""
        if typing:
            set_titles(self, f"TYPING: your keys go to {agent.name} in {where}")
            return
        context = row.context
        facts = [one_line(row.overview.model), context and f"context {context}"] if agent.session else ["no transcript"]
        set_titles(self, " · ".join(filter(None, [agent.name, where, agent.branch])), " · ".join(filter(None, facts)))

    def _draw_screen(self, width: int, ink: Ink) -> list[Strip]:
        # Always as many lines, since a change in their number would lay out the whole monitor again.
        lines = screen_lines(self._screen, width, self.size.height)
        return lines + [BLANK] * (self.size.height - len(lines))


def screen_lines(screen: str, width: int, height: int) -> list[Strip]:
    """As much of the bottom of the screen as fits."""
    style, lines = Style.null(), []
    for row in screen.split("\n"):
        strip, style = _decoded(row, style, width)
        lines.append(strip)
    while lines and lines[-1] is BLANK:
        lines.pop()
    # A full-screen agent leaves a gap between its last words and its prompt, which would be all that we showed.
    for index in reversed(range(1, len(lines))):
        if len(lines) > height and lines[index] is BLANK and lines[index - 1] is BLANK:
            del lines[index]
    return lines[-height:]


@lru_cache(maxsize=256)
def _decoded(row: str, style: Style, width: int) -> tuple[Strip, Style]:
    """Colours carry over from one line to the next, so a line is known by its text and the style that it starts in."""
    decoder = AnsiDecoder()
    decoder.style = style
    parts = _COLOUR.split(row)
    parts[::2] = map(plain, parts[::2])
    text = decoder.decode_line("".join(parts))
    text.spans = [span._replace(style=_on_our_ground(span.style)) for span in text.spans]
    text.expand_tabs(8)
    return cropped(text, width) if text.plain.strip() else BLANK, decoder.style


def _on_our_ground(style: Style | str) -> Style:
    """Where the agent asks for the terminal's default colours, it gets the theme's."""
    assert isinstance(style, Style)
    ink, ground = (None if colour is None or colour.is_default else colour for colour in (style.color, style.bgcolor))
    if ground and not ink:
        # The terminal's own text colour suited that ground, but the theme's may not.
        ink = Color.parse("#15151a" if sum(ground.get_truecolor()) > 420 else "#f2f2f5")
    return style.without_color + Style.from_color(ink, ground)
