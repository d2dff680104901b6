"""The bottom of the selected agent's screen. It knows whether all of a dialog there has been shown."""

import math
import time

from textual.strip import Strip

from ait.capture.screen.open_dialog import OpenDialog, open_dialog
from ait.monitor.rows import Row
from ait.text import one_line
from ait.tui.drawing.lines import BLANK, Lines, set_titles
from ait.tui.drawing.theme import Ink
from ait.tui.monitor.screen_lines import screen_lines


class Preview(Lines):
    def __init__(self) -> None:
        super().__init__(self._draw_screen, id="preview", classes="panel")
        self.key = ""
        """The agent whose screen it holds."""
        self.dialog = OpenDialog()
        self.shown_whole_at = math.inf
        """When all of the dialog had been drawn, at once or page by page, on the monotonic clock."""
        self.is_too_tall = False
        self.replaced_at = float("-inf")
        """When the dialog before this one was last on view, on the monotonic clock."""
        self._last_dialog = ("", "", self.replaced_at)
        self._screen = ""
        self._lift = 0
        self._titles = ("", "")
        self._notice = ("", "")
        self._is_typing = False

    def show(self, row: Row, captured: tuple[str, str] | None, *, typing: bool, stalled: bool) -> None:
        """`captured` is a pane's id and its screen."""
        agent, pane = row.agent, row.agent.pane
        self.set_class(typing, "typing")
        screen = "" if agent.suspended else captured[1] if captured and captured[0] == pane.id else None
        # The new agent's screen is milliseconds away. Until then the old one stays, under its own title.
        if screen is None and captured and not (typing or stalled):
            return
        key, was_lifted, self._is_typing = agent.key if screen else "", self._lift, typing
        self._lift *= typing
        if (key, screen or "", self._lift) != (self.key, self._screen, was_lifted):
            self._take(key, agent.name, screen or "")
        where = one_line(f"{pane.session}:{pane.window_index} {pane.window_name}", 40)
        where += f" on {one_line(agent.source)}" if agent.source else ""
        context = row.context
        facts = [one_line(row.overview.model), context and f"context {context}"] if agent.session else ["no transcript"]
        if typing:
            self._titles = (f"TYPING: your keys go to {agent.name} in {where}", "")
        else:
            title = " · ".join(filter(None, [agent.name, where, agent.branch]))
            self._titles, self._notice = (title, " · ".join(filter(None, facts))), ("", "")
        self._show_titles()

    def notice(self, title: str = "", subtitle: str = "") -> None:
        """For the rest of typing mode. A toast would cover the dialog."""
        self._notice = (title, subtitle)
        self._show_titles()

    def turn_pages(self, pages: int) -> None:
        """Up, through a dialog that is too tall."""
        self._lift = max(0, self._lift + pages * max(1, self.size.height - 1))
        self.redraw()

    def turn_to_end(self) -> None:
        self.turn_pages(-self._lift)

    def _take(self, key: str, agent: str, screen: str) -> None:
        dialog = open_dialog(agent, screen)
        if (key, dialog.mark.subject) != (self.key, self.dialog.mark.subject):
            self.shown_whole_at, self._lift = math.inf, 0
        if key == self.key and self.dialog.mark.subject:
            self._last_dialog = (key, self.dialog.mark.subject, time.monotonic())
        last_key, last_subject, until = self._last_dialog
        if key == last_key and dialog.mark.subject not in ("", last_subject):
            self.replaced_at = until
        self.key, self.dialog, self._screen = key, dialog, screen
        self.redraw()

    def _show_titles(self) -> None:
        more = "The dialog goes on above" + (": pgup shows it" if self._is_typing else "")
        subtitle = self._notice[1] or (
            more if self.is_too_tall and self.shown_whole_at == math.inf else self._titles[1]
        )
        set_titles(self, self._notice[0] or self._titles[0], subtitle)

    def _draw_screen(self, width: int, ink: Ink) -> list[Strip]:
        height = self.size.height
        lines, needed = screen_lines(self._screen, width, height, self.dialog.line)
        self.is_too_tall, self._lift = needed > height, min(self._lift, max(0, needed - height))
        if self.key and self.display and needed <= height + self._lift:
            self.shown_whole_at = min(self.shown_whole_at, time.monotonic())
        self._show_titles()
        lines = lines[: len(lines) - self._lift][-height:]
        # Always as many lines, since a change in their number would lay out the whole monitor again.
        return lines + [BLANK] * (height - len(lines))
