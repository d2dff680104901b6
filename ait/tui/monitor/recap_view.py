"""The recap, in a monitor."""

from collections.abc import Sequence

from textual.strip import Strip

from ait.recap.drawing import draw
from ait.recap.sections import Section, sections
from ait.recap.values import Recap
from ait.tui import actions
from ait.tui.dialogs.reader import Reader
from ait.tui.drawing.lines import BLANK, OnDemand, cropped
from ait.tui.drawing.theme import Ink, tones

_WIDEST = 160


class RecapView(Reader):
    ACTIONS = actions.RECAP
    _sections: Sequence[Section] = ()

    def show(self, recap: Recap) -> None:
        self._sections = found = sections(recap, from_the_top=True)

        def draw_section(index: int, width: int, ink: Ink) -> Sequence[Strip]:
            rows = list(draw(found[index].lines(), tones(ink), min(width, _WIDEST)))
            gap = index + 1 == len(found) or not found[index + 1].follows_on
            return OnDemand(len(rows) + gap, lambda y: cropped(rows[y], width) if y < len(rows) else BLANK)

        self.fill(len(found), draw_section, lambda index: found[index].place)

    def do_next_part(self) -> None:
        later = range(self.section + 1, len(self._sections))
        self.go_to(next((index for index in later if self._sections[index].is_stop), self.section))

    def do_previous_part(self) -> None:
        earlier = range(min(self.section + (self.line > 0), len(self._sections)) - 1, -1, -1)
        self.go_to(next((index for index in earlier if self._sections[index].is_stop), 0))
