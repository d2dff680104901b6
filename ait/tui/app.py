"""The application around ait's screens: keys in order, messages, background work, and faults that end nothing."""

import asyncio
import inspect
import os
import sys
from collections.abc import Awaitable, Callable

from textual import events
from textual.app import App
from textual.notifications import SeverityLevel
from textual.screen import Screen

from ait.config import Settings
from ait.errors import AitError
from ait.monitor import garbage
from ait.text import plain
from ait.tui import actions
from ait.tui.drawing.theme import THEMES
from ait.tui.failures import explain
from ait.tui.terminal import TerminalDriver

QUIT_WAIT_SECONDS = 2.0
_CHANGES = "changes"


class InputScreen(Screen[None], inherit_bindings=False):
    """A screen that is handed each key and paste, and finishes with one before it gets the next."""

    async def take(self, event: events.Key | events.Paste) -> None:
        raise NotImplementedError


class AitApp(App[None], inherit_bindings=False):
    # Textual's palette searches in the background, so a burst of keys can make it run the wrong command.
    ENABLE_COMMAND_PALETTE = False
    TITLE = "ait"
    CSS_PATH = "ait.tcss"

    def __init__(self, settings: Settings, first_screen: Callable[[], InputScreen]) -> None:
        # A shell that exports these would pin us to the size that its terminal once had.
        for name in ("COLUMNS", "LINES"):
            os.environ.pop(name, None)
        super().__init__(driver_class=TerminalDriver)
        self.settings = settings
        self.user_keys = actions.user_keys(settings.keys)
        self.deciding = asyncio.Lock()
        """Held while the picker's decisions are carried out, so that the next picker shows their result."""
        self._first_screen = first_screen
        self._fatal_fault = ""
        # After a crash Textual would print every frame's local variables, and some of those hold keys.
        self.error_console.quiet = True
        self.animation_level = "none"
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = THEMES[settings.theme].name

    def run_to_end(self) -> None:
        """Run until the user quits. A crash is raised as an `AitError`."""
        self.run()
        if self._fatal_fault or self.return_code:
            raise AitError(self._fatal_fault or "The screen failed.")

    def bell(self) -> None:
        # Textual rings while it handles a fatal exception. No other public method gets to see that exception.
        if self.return_code and (error := sys.exception()):
            self._fatal_fault = self._fatal_fault or explain("running a screen", error)
        super().bell()

    def on_ready(self) -> None:
        garbage.collect_from_now_on()

    def get_default_screen(self) -> InputScreen:
        return self._first_screen()

    async def on_event(self, event: events.Event) -> None:
        # Not Textual's bindings. A key reaches those through each widget's own queue, so the later keys of a burst
        # overtake the one that opens a dialog. A priority binding skips the queues, and so overtakes typed text.
        if isinstance(event, events.Key | events.Paste) and isinstance(screen := self.screen, InputScreen):
            await self.reporting("handling a key", lambda: screen.take(event))
        else:
            await super().on_event(event)

    def say(self, message: str, severity: SeverityLevel = "information") -> None:
        # A toast that is cleared leaves an empty container in the rack, and those would pile up all day.
        for container in self.screen.query("ToastRack > *"):
            if container.is_mounted and not container.children:
                container.remove()
        self.notify(plain(message), severity=severity, markup=False, timeout=10 if severity == "error" else 4)

    async def reporting(self, doing: str, work: Callable[[], object]) -> None:
        """Do `work`, and show any failure as a message. `doing` names it in the log."""
        try:
            if inspect.isawaitable(result := work()):
                await result
        except Exception as error:
            self.say(explain(doing, error), "error")

    def in_background(self, doing: str, work: Callable[[], Awaitable[object]], *, changes: bool = False) -> None:
        """Do `work` without holding up the keys. If it `changes` anything, quitting waits a little for it."""
        self.run_worker(self.reporting(doing, work), group=_CHANGES if changes else "default")

    async def finish_and_exit(self) -> None:
        if unfinished := [asyncio.ensure_future(work.wait()) for work in self.workers if work.group == _CHANGES]:
            for late in (await asyncio.wait(unfinished, timeout=QUIT_WAIT_SECONDS))[1]:
                late.cancel()
        self.exit()
