"""A screen that is driven by a list of actions, with their keys in its footer."""

from collections.abc import Sequence
from typing import Any, ClassVar, cast

from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from ait.text import one_line
from ait.tui import actions
from ait.tui.actions import Action
from ait.tui.app import AitApp, InputScreen
from ait.tui.drawing.lines import Bar, Lines, joined, line
from ait.tui.drawing.theme import Ink


class Page(InputScreen):
    AUTO_FOCUS = ""
    ACTIONS: ClassVar[Sequence[Action]] = ()

    @property
    def ait(self) -> AitApp:
        return cast(AitApp, self.app)

    def offered(self) -> Sequence[Action]:
        """The actions in force now, with their default keys."""
        return self.ACTIONS

    def why_not(self, action: str) -> str | None:
        """Why an action cannot be used now."""
        return None

    def typed(self) -> None:
        """Called after each change to the line that is being typed."""

    def actions_now(self) -> list[Action]:
        return actions.rebound(self.offered(), self.ait.user_keys)

    def key_for(self, name: str) -> str:
        """How to write the key of one of the page's own actions."""
        return next(a.key_label for a in actions.rebound(self.ACTIONS, self.ait.user_keys) if a.name == name)

    def action_for(self, event: events.Key) -> Action | None:
        key = event.character if event.is_printable and event.key != "space" else event.key
        return next((action for action in self.actions_now() if key in action.keys), None)

    async def take(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Paste):
            self.pasted(event.text)
        else:
            await self.press(event)

    async def press(self, event: events.Key) -> None:
        editing = self.focused
        if editing and event.is_printable:
            cast(Any, editing).insert_text_at_cursor(event.character)
            self.typed()
        elif action := self.action_for(event):
            await self.carry_out(action.name)
        elif editing and (binding := self.active_bindings.get(event.key)) and binding.node is editing:
            await self.app.run_action(binding.binding.action, editing)
            self.typed()

    def pasted(self, text: str) -> None:
        if self.focused:
            cast(Any, self.focused).insert_text_at_cursor(one_line(text))
            self.typed()

    async def carry_out(self, action: str) -> None:
        if reason := self.why_not(action):
            self.ait.say(reason, "warning")
        else:
            await self.ait.reporting(f"carrying out `{action}`", getattr(self, f"do_{action}"))

    def redraw(self) -> None:
        for widget in self.walk_children(Widget):
            if isinstance(widget, Lines | Bar) and widget.display:
                widget.redraw()

    def footer(self) -> Bar:
        return Bar(self._draw_footer, id="footer")

    def _draw_footer(self, width: int, ink: Ink) -> Strip:
        entries = {}
        for action in self.actions_now():
            if action.footer and action.keys:
                key, word = (ink.faint, ink.faint) if self.why_not(action.name) else (ink.accent + ink.strong, ink.dim)
                entries[action.name] = Text.assemble((action.key_label, key), " ", (action.footer, word))
        while sum(entry.cell_len + 2 for entry in entries.values()) - 2 > width and len(entries) > 1:
            del entries[next(name for name in reversed(entries) if name != "help")]
        return line(joined(list(entries.values()), Text("  ")), width)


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
