"""What all of ait's screens share: keys in order, a footer, themes and background work."""

import asyncio
import gc
import inspect
import os
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from typing import Any, ClassVar, TypeVar, cast

from rich.text import Text
from textual import events
from textual.app import App
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from ait.config import Settings
from ait.errors import AitError
from ait.text import one_line, plain
from ait.tui import actions
from ait.tui.actions import Action
from ait.tui.drawing.lines import Bar, Lines, joined, line
from ait.tui.drawing.theme import THEMES, Ink

T = TypeVar("T")


async def in_thread(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but quitting does not wait for a stalled tmux or git."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


class Page(Screen[None], inherit_bindings=False):
    """A screen that is driven by a list of actions."""

    AUTO_FOCUS = ""
    ACTIONS: ClassVar[Sequence[Action]] = ()

    @property
    def ait(self) -> "AitApp":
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

    async def press(self, event: events.Key) -> None:
        key = event.character if event.is_printable and event.key != "space" else event.key
        editing = self.focused
        if editing and event.is_printable:
            cast(Any, editing).insert_text_at_cursor(event.character)
            self.typed()
        elif action := next((action for action in self.actions_now() if key in action.keys), None):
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
            await self.ait.reporting(getattr(self, f"do_{action}"))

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

    def do_quit(self) -> None:
        self.app.exit()

    def do_switch_theme(self) -> None:
        self.app.theme = THEMES["light" if self.app.current_theme.dark else "dark"].name
        self.redraw()

    async def do_help(self) -> None:
        from ait.tui.dialogs.help import show_help

        await show_help(self)

    async def do_palette(self) -> None:
        from ait.tui.dialogs.help import show_palette

        await show_palette(self)


class AitApp(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    TITLE = "ait"
    CSS_PATH = "ait.tcss"

    def __init__(self, settings: Settings, page: Callable[[], Page]) -> None:
        # A shell that exports these would pin us to the size that its terminal once had.
        for name in ("COLUMNS", "LINES"):
            os.environ.pop(name, None)
        super().__init__()
        self.settings = settings
        self.user_keys = actions.user_keys(settings.keys)
        self._page = page
        self.animation_level = "none"
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = THEMES[settings.theme].name

    def on_ready(self) -> None:
        # The collector was off while we started. What is loaded by now stays, so it need never be looked through.
        gc.freeze()
        # Widgets form cycles, so a closed dialog is freed only by a full collection, and those must come often.
        gc.set_threshold(2000, 5, 5)
        gc.enable()

    def _print_error_renderables(self) -> None:
        # Textual would print every frame's local variables, and some of those hold keys.
        if self._exception:
            print(plain("".join(traceback.format_exception(self._exception))), file=sys.stderr)

    def get_default_screen(self) -> Page:
        return self._page()

    async def on_event(self, event: events.Event) -> None:
        # Textual passes keys through each widget's own queue, so the later keys of a burst can overtake the one that
        # opens a dialog. Here each key is finished before the next is looked at.
        if isinstance(event, events.Key) and isinstance(self.screen, Page):
            await self.screen.press(event)
        elif isinstance(event, events.Paste) and isinstance(self.screen, Page):
            self.screen.pasted(event.text)
        else:
            await super().on_event(event)

    def say(self, message: str, severity: Any = "information") -> None:
        # When Textual clears a toast it leaves the holder behind, and those would pile up all day.
        for holder in self.screen.query("ToastHolder"):
            if holder.is_mounted and not holder.children:
                holder.remove()
        self.notify(plain(message), severity=severity, markup=False, timeout=10 if severity == "error" else 4)

    async def reporting(self, work: Callable[[], object]) -> None:
        """Do `work`, and show an expected failure as a message."""
        try:
            if inspect.isawaitable(result := work()):
                await result
        except AitError as error:
            self.say(str(error), "error")

    def in_background(self, work: Callable[[], Awaitable[None]]) -> None:
        """Do `work` without holding up the keys."""
        self.run_worker(self.reporting(work))
