"""Widgets that hold ready-made lines and repaint only those that change: a tenth of the cost of the stock ones."""

from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from ait.recap.prose import with_code
from ait.recap.tones import Tone
from ait.text import plain
from ait.tui.drawing.theme import Ink, ink, tones
from ait.tui.failures import explain

# Outside text is never markup, and never turns `:name:` into an emoji.
_CONSOLE = Console(markup=False, emoji=False, highlight=False, color_system="truecolor", legacy_windows=False)
BLANK = Strip([])
_titles: WeakKeyDictionary[Widget, tuple[str, str]] = WeakKeyDictionary()


def wrapped(renderable: RenderableType, width: int, margin: Text | None = None) -> list[Strip]:
    """`renderable` laid out in `width` columns, with `margin` before each line."""
    before = list(cropped(margin, margin.cell_len)) if margin else []
    options = _CONSOLE.options.update_width(max(1, width - (margin.cell_len if margin else 0)))
    return [Strip([*before, *line]) for line in _CONSOLE.render_lines(renderable, options, pad=False)]


def line(left: Text, width: int, right: Text | None = None) -> Strip:
    """One line of exactly `width` columns. `left` is cut to make room for `right`."""
    text = left.copy()
    right = right or Text()
    text.truncate(max(1, width - right.cell_len - bool(right)), overflow="ellipsis")
    text = Text.assemble(text, " " * max(0, width - text.cell_len - right.cell_len), right)
    return cropped(text, width)


def cropped(text: Text, width: int) -> Strip:
    # Assembling turns the text's own style into a span, which is all that `render` looks at.
    return Strip(Text.assemble(text).render(_CONSOLE)).adjust_cell_length(width)


def prose(text: str, tone: Tone, ink: Ink) -> Text:
    """A message on one line, whose code is coloured in place of its backticks."""
    return Text.assemble(*((words, tones(ink)[each]) for words, each in with_code(text, tone)))


def joined(parts: Sequence[Text | str], separator: Text) -> Text:
    # Not `separator.join`, which would give the separator's style to the whole.
    return Text.assemble(*[piece for part in parts if part for piece in (separator, part)][1:])


class OnDemand(Sequence[Strip]):
    """Lines that are drawn only when they come into view."""

    def __init__(self, count: int, draw: Callable[[int], Strip]) -> None:
        self._count, self._draw = count, draw

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._draw(index)


class Lines(ScrollView, can_focus=False):
    """Scrolls over lines that `draw` makes for a width. It draws again when the width or the theme changes."""

    DEFAULT_CSS = "Lines { overflow: hidden auto; scrollbar-size-vertical: 1; scrollbar-gutter: stable; }"

    def __init__(
        self,
        draw: Callable[[int, Ink], Sequence[Strip]],
        *,
        id: str | None = None,
        classes: str = "",
        tail: bool = False,
    ) -> None:
        """With `tail`, it keeps the last line in view until the user scrolls away."""
        super().__init__(id=id, classes=classes)
        self._draw = draw
        self.tail = tail
        self._following = tail
        self._lines: Sequence[Strip] = ()
        self._drawn_for = Size(0, 0)
        self._ground = Style.null()

    def on_resize(self) -> None:
        if self._drawn_for != self.size:
            self.redraw()
        self._follow()

    def render_lines(self, crop: Region) -> list[Strip]:
        # The resize event comes a frame late, and that frame would be empty.
        if self._drawn_for != self.size:
            self.redraw()
        self._ground = self.rich_style  # Costly, so not asked for each line.
        return super().render_lines(crop)

    def redraw(self) -> None:
        width = self.scrollable_content_region.width
        if width <= 0:
            return
        self._drawn_for = self.size
        before, self._lines = self._lines, self._drawn(width, ink(self.app.theme))
        # Each change of it lays out and paints the whole screen, and while all lines fit there is nothing to scroll.
        self.virtual_size = Size(0, len(self._lines) if len(self._lines) > self.size.height else 0)
        if len(before) != len(self._lines):
            self.refresh()
        else:
            top = self.scroll_offset.y
            for row in range(top, min(len(before), top + self.size.height)):
                if before[row] is not self._lines[row] and before[row] != self._lines[row]:
                    self.refresh_line(row)
        self._follow()

    def _drawn(self, width: int, ink: Ink) -> Sequence[Strip]:
        try:
            return self._draw(width, ink)
        except Exception as error:
            return wrapped(Text(explain("drawing", error), ink.bad), width)

    def _follow(self) -> None:
        if self._following:
            self.go_to(len(self._lines))

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._following = self.tail and new_value >= self.max_scroll_y

    def go_to(self, row: float) -> None:
        self.scroll_to(y=row, animate=False, immediate=True, force=True)
        self._following = self.tail and row >= self.max_scroll_y

    def move(self, rows: int = 0, pages: int = 0) -> None:
        self.go_to(self.scroll_y + rows + pages * max(1, self.size.height - 1))

    def reveal(self, row: int, height: int) -> None:
        """Scroll as little as brings these lines into view. If they do not fit, their start is shown."""
        region = Region(0, row, 1, min(height, self.scrollable_content_region.height))
        self.scroll_to_region(region, animate=False, immediate=True, force=True, x_axis=False)

    def render_line(self, y: int) -> Strip:
        row = y + self.scroll_offset.y
        strip = self._lines[row] if row < len(self._lines) else BLANK
        return strip.adjust_cell_length(self.size.width).apply_style(self._ground)


class Bar(Widget):
    """One line, such as a header or a footer."""

    DEFAULT_CSS = "Bar { height: 1; padding: 0 1; }"

    def __init__(self, draw: Callable[[int, Ink], Strip], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw = draw
        self._shown: list[Segment] = []

    def redraw(self) -> None:
        if self.size.width and list(self._draw(self.size.width, ink(self.app.theme))) != self._shown:
            self.refresh()

    def render_line(self, y: int) -> Strip:
        strip = self._draw(self.size.width, ink(self.app.theme))
        self._shown = list(strip)
        return strip.apply_style(self.rich_style)


def set_titles(widget: Widget, title: str, subtitle: str = "") -> None:
    """Titles sit in the border. As Text they are not read as markup, and only a change repaints."""
    if _titles.get(widget) != (title, subtitle):
        _titles[widget] = (title, subtitle)
        widget.border_title, widget.border_subtitle = Text(plain(title)), Text(plain(subtitle))
