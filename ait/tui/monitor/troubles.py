"""Under the header: each host or named server that is not answering, and why."""

from collections.abc import Mapping

from rich.text import Text
from textual.strip import Strip

from ait.monitor.feed import View
from ait.recap.tones import Tone
from ait.text import one_line
from ait.tui.drawing.lines import Lines, line, prose, wrapped
from ait.tui.drawing.theme import Ink, ink


class Troubles(Lines):
    DEFAULT_CSS = "Troubles#troubles { padding: 0 1; overflow: hidden hidden; scrollbar-gutter: auto; }"

    def __init__(self) -> None:
        super().__init__(self._draw_troubles, id="troubles")
        self.display = False
        self._shown: tuple[list[tuple[str, str, str]], int] = ([], 0)

    def show(self, views: Mapping[str, View]) -> None:
        troubles = [(name, _word(view), view.trouble) for name, view in views.items() if view.trouble]
        width, height = self.app.size
        if (shown := (troubles, max(2, height // 4))) != self._shown or (troubles and width != self.outer_size.width):
            self._shown, self.display = shown, bool(troubles)
            self.styles.height = len(self._draw_troubles(width - 2, ink(self.app.theme)))
            self.redraw()

    def _draw_troubles(self, width: int, ink: Ink) -> list[Strip]:
        troubles, room = self._shown
        texts = [
            Text.assemble(
                ink.chip(word, ink.dim if word == "no tmux" else ink.bad, len("no tmux")),
                (f" {one_line(name)} ", ink.strong),
                prose("" if word == "no tmux" else why, Tone.DIM, ink),
            )
            for name, word, why in troubles
        ]
        whole = [strip for text in texts for strip in wrapped(text, width)]
        if len(whole) <= room:
            return whole
        rest = f"and {len(texts) - room + 1} more. " if len(texts) >= room else ""
        return [
            line(text, width) for text in [*texts[: room - 1], prose(f"{rest}`ait doctor` says more.", Tone.DIM, ink)]
        ]


def _word(view: View) -> str:
    return "no tmux" if view.no_server else "stale" if view.rows else "failed"
