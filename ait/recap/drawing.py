"""A recap's lines laid out for a width, in the styles of whoever shows them."""

from collections.abc import Iterable, Iterator, Mapping

from rich.console import Console
from rich.style import Style
from rich.text import Text

from ait.recap.lines import Line, Tone

LABEL_WIDTH = 9


def draw(lines: Iterable[Line], styles: Mapping[Tone, Style], width: int | None) -> Iterator[Text]:
    """One text for each row of the screen. With no width nothing is wrapped, as suits a pipe."""
    console = Console(markup=False, emoji=False, highlight=False)
    for line in lines:
        text = Text.assemble(*((words, styles[tone]) for words, tone in line.pieces))
        if line.is_heading:
            text = Text.assemble(("── ", styles[Tone.DIM]), text, " ")
            text.append("─" * ((width or 0) - text.cell_len), styles[Tone.DIM])
        label = (
            Text.assemble((line.label[0].ljust(LABEL_WIDTH - 1) + " ", styles[line.label[1]])) if line.label else Text()
        )
        for row in text.wrap(console, max(8, width - len(label))) if width else text.split("\n", allow_blank=True):
            drawn = Text.assemble(label, row)
            drawn.rstrip()
            yield drawn
            label = Text(" " * len(label))
