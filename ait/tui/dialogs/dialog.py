"""Dialogs: a frame over a dimmed screen, with lines to read and keys in its footer."""

from collections.abc import Callable, Iterator, Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widget import Widget

from ait.tui import actions
from ait.tui.drawing.lines import BLANK, Lines, set_titles, wrapped
from ait.tui.drawing.theme import Ink
from ait.tui.page import Scrolling

Draw = Callable[[int, Ink], Sequence[Strip]]


def paragraph(text: str) -> Draw:
    return lambda width, _: [BLANK, *wrapped(Text(text), width), BLANK]


class Dialog(Scrolling, ModalScreen[None], inherit_bindings=False):
    def __init__(self, title: str, draw: Draw, *, size: str = "") -> None:
        """`size` is `small`, `full` or neither. Unless it is `full`, the dialog is as tall as its lines."""
        super().__init__(classes="opaque" if size == "full" else "")
        self._draw = draw
        self.frame = Vertical(id="dialog", classes=size)
        self.view = Lines(draw if size == "full" else self._draw_to_fit)
        self._keys = self.footer()
        set_titles(self.frame, title)

    def above(self) -> Iterator[Widget]:
        yield from ()

    def compose(self) -> ComposeResult:
        with self.frame:
            yield from self.above()
            yield self.view
            yield self._keys

    def on_resize(self) -> None:
        self.view.redraw()

    def _draw_to_fit(self, width: int, ink: Ink) -> Sequence[Strip]:
        lines = self._draw(width, ink)
        others = len(self.frame.children) - 1 + 2  # Each is one line high, and so is the border on either side.
        self.view.styles.height = max(1, min(len(lines), self.size.height - others))
        return lines

    async def close(self, then: Callable[[], object] | None = None) -> None:
        app = self.ait
        closing = self.dismiss()
        # Textual keeps the painted lines of up to a thousand closed widgets. A refresh drops them.
        for widget in (*self.walk_children(Widget, with_self=True), self.view.vertical_scrollbar):
            widget.refresh()
        await closing
        if then:
            await app.reporting("closing a dialog", then)

    async def do_discard(self) -> None:
        await self.close()

    do_close = do_no = do_discard


class Pager(Dialog):
    ACTIONS = actions.PAGER


class Notice(Dialog):
    """Says why a dialog did not open. As a toast, it would let the keys meant for that dialog become commands."""

    ACTIONS = actions.NOTICE

    def __init__(self, title: str, text: str) -> None:
        super().__init__(title, paragraph(text), size="small")


class Interruption(Dialog):
    """Stops a user who may be in mid-sentence: no letter closes it, nor does Enter."""

    ACTIONS = (actions.DISCARD,)

    def __init__(self, title: str, text: str) -> None:
        super().__init__(title, paragraph(text), size="small")


class Question(Dialog):
    ACTIONS = actions.QUESTION

    def __init__(self, title: str, text: str, if_yes: Callable[[], object]) -> None:
        super().__init__(title, paragraph(text), size="small")
        self._if_yes = if_yes

    async def do_yes(self) -> None:
        await self.close(self._if_yes)
