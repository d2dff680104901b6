"""A recap's lines laid out for a width, in the styles of whoever shows them."""

from collections.abc import Iterable, Iterator, Mapping

from rich.style import Style
from rich.text import Text

from ait.patterns import regex
from ait.recap.folding import fold
from ait.recap.lines import Line
from ait.recap.tones import Tone

LABEL_WIDTH = 9
_NARROW = 50
"""Below this width, a closing message goes under its label."""
_MAY_BE_MARKDOWN = regex(r"[\n`*#>|~\[&\\]|^\W|^\d+[.)] ")


def draw(lines: Iterable[Line], styles: Mapping[Tone, Style], width: int | None) -> Iterator[Text]:
    """One text for each row of the screen. With no width nothing is wrapped, as suits a pipe."""
    for line in lines:
        text = Text.assemble(*((words, styles[tone]) for words, tone in line.pieces))
        label = Text(line.label[0].ljust(LABEL_WIDTH - 1) + " ", styles[line.label[1]]) if line.label else Text()
        if line.is_heading:
            text = Text.assemble(("── ", styles[Tone.DIM]), text)
            if width and width > text.cell_len + 1:
                text.append(" " + "─" * (width - text.cell_len - 1), styles[Tone.DIM])
        elif line.is_markdown and width and text.cell_len + len(label) > width and width < _NARROW:
            yield Text.assemble(label)
            label = Text(" ")
        room = width and max(8, width - len(label))
        if line.is_markdown and _MAY_BE_MARKDOWN.search(text.plain):
            from ait.recap.markdown import rendered  # Its parser takes longer to load than all the rest.

            rows = rendered(text.plain, room, styles)
        else:
            rows = fold(text, room - 2 if room and line.hangs and text.cell_len > room else room)
        later = " " * (len(label) + 2 * line.hangs)
        for number, row in enumerate(rows):
            drawn = Text.assemble(later if number else label, row)
            drawn.rstrip()
            yield drawn
