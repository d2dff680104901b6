"""Dialogs: a frame over a dimmed screen, with lines to read and keys in its footer."""

from collections.abc import Callable, Iterator, Sequence

from rich.text import Text
from textual._styles_cache import StylesCache
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.strip import Strip
from textual.widget import Widget

from ait.tui import actions
from ait.tui.actions import Action
from ait.tui.base import Page
from ait.tui.drawing.lines import BLANK, Lines, set_titles, wrapped
from ait.tui.drawing.theme import Ink

Draw = Callable[[int, Ink], Sequence[Strip]]


class Scrolling(Page):
    """A page whose movement keys scroll `view`."""

    view: Lines

    def do_up(self) -> None:
        self.view.move(-1)

    def do_down(self) -> None:
        self.view.move(1)

    def do_first(self) -> None:
        self.view.go_to(0)

    def do_last(self) -> None:
        self.view.go_to(self.view.max_scroll_y)

    def do_page_up(self) -> None:
        self.view.move(pages=-1)

    def do_page_down(self) -> None:
        self.view.move(pages=1)


class Dialog(Scrolling):
    def __init__(self, title: str, draw: Draw, *, size: str = "", tail: bool = False) -> None:
        """`size` is `small`, `full` or neither. Unless it is `full`, the dialog is as tall as its lines."""
        super().__init__()
        self._draw = draw
        self.frame = Vertical(id="dialog", classes=size)
        self.view = Lines(draw if size == "full" else self._draw_to_fit, tail=tail)
        set_titles(self.frame, title)

    def above(self) -> Iterator[Widget]:
        yield from ()

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.above()
            yield self.view
            yield self.footer()

    def on_resize(self) -> None:
        self.view.redraw()

    def _draw_to_fit(self, width: int, ink: Ink) -> Sequence[Strip]:
        lines = self._draw(width, ink)
        others = len(self.frame.children) - 1 + 2  # Each is one line high, and so is the border on either side.
        self.view.styles.height = max(1, min(len(lines), self.size.height - others))
        return lines

    async def close(self, then: Callable[[], object] | None = None) -> None:
        app = self.ait
        await app.pop_screen()
        # Textual memoises a method by its instance, which would keep the painted lines of a thousand closed widgets.
        StylesCache.get_inner_outer.cache_clear()
        if then:
            await app.reporting(then)

    async def do_discard(self) -> None:
        await self.close()


class Pager(Dialog):
    ACTIONS = actions.PAGER

    async def do_close(self) -> None:
        await self.close()


class Question(Dialog):
    def __init__(self, title: str, text: str, if_yes: Callable[[], object] | None) -> None:
        """With no `if_yes`, it only informs, and no letter closes it."""
        super().__init__(title, lambda width, _: [BLANK, *wrapped(Text(text), width), BLANK], size="small")
        self._if_yes = if_yes

    def offered(self) -> Sequence[Action]:
        return actions.QUESTION if self._if_yes else [actions.DISCARD]

    async def do_yes(self) -> None:
        await self.close(self._if_yes)

    async def do_no(self) -> None:
        await self.close()
