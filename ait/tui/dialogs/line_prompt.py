"""A dialog that takes one line of text."""

from collections.abc import Callable, Iterator

from rich.text import Text
from textual.widget import Widget

from ait.tui import actions
from ait.tui.dialogs.dialog import Dialog
from ait.tui.drawing.line_input import line_input
from ait.tui.drawing.lines import wrapped


class LinePrompt(Dialog):
    ACTIONS = (actions.CONFIRM, actions.DISCARD)

    def __init__(self, title: str, placeholder: str, note: str, entered: Callable[[str], object]) -> None:
        super().__init__(title, lambda width, ink: wrapped(Text(note, ink.dim), width), size="small")
        self._line, self._entered = line_input(placeholder), entered

    def above(self) -> Iterator[Widget]:
        yield self._line

    def on_mount(self) -> None:
        self.set_focus(self._line)

    async def do_confirm(self) -> None:
        text = self._line.value.strip()
        await self.close(lambda: text and self._entered(text))
