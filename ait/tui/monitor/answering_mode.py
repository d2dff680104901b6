"""Typing mode on a dialog: keys go only to the dialog that the user has been shown, and the mode ends with it."""

import asyncio
import time
from collections.abc import Callable

from textual import events

from ait.capture.agent import Agent, State
from ait.capture.screen.open_dialog import DialogMark
from ait.monitor.answering import REPAINT_SECONDS
from ait.monitor.board import Board
from ait.monitor.rows import Row
from ait.monitor.sources import Keystroke
from ait.tui.app import AitApp
from ait.tui.background import in_thread
from ait.tui.monitor.preview import Preview
from ait.tui.monitor.typing_mode import TypingMode

NOTICING_SECONDS = 0.5
"""A key that comes sooner after one dialog has replaced another was meant for the old one."""
PAUSE_SECONDS = 0.8
"""Once the dialog has gone, keys are dropped until there is such a pause. They would otherwise be commands."""
_PAGES = {"pageup": 1, "pagedown": -1}


def is_on_dialog(row: Row, preview: Preview) -> bool:
    return row.agent.verdict.state is State.WAITING or (
        preview.key == row.agent.key and preview.dialog.line is not None
    )


class AnsweringMode(TypingMode):
    def __init__(self, app: AitApp, board: Board, agent: Agent, preview: Preview, end: Callable[[], None]) -> None:
        super().__init__(app, board, agent)
        self._preview, self._end = preview, end
        self._mark: DialogMark | None = None
        """The dialog that the first key was meant for."""
        self._has_sent = self._has_entered = False
        self._ending: asyncio.TimerHandle | None = None
        self._doubting: asyncio.TimerHandle | None = None
        """The dialog has gone from the screen, which may only be half drawn."""
        self._has_left = False
        self._typed_at = 0.0
        """A key can wait in the queue while the dialog is drawn, and was then still typed blind."""

    def follow(self, row: Row) -> None:
        preview = self._preview
        if self._ending or preview.key != row.agent.key:
            return
        is_replaced = self._mark is not None and self._mark.subject != preview.dialog.mark.subject
        if is_replaced or not is_on_dialog(row, preview):
            if self._doubting is None:
                self._board.source_of(self._agent).refresh_preview()
                outcome = "ANSWERED" if self._mark else "THE DIALOG HAS CLOSED"
                self._doubting = asyncio.get_running_loop().call_later(REPAINT_SECONDS, self._wind_up, outcome)
        elif self._doubting and not self._has_entered:
            self._doubting.cancel()
            self._doubting = None

    def leave(self) -> None:
        self._has_left = True
        if self._ending:
            self._ending.cancel()

    def paste(self, text: str) -> None:
        self._typed_at = time.monotonic()
        super().paste(text)

    def press(self, event: events.Key) -> None:
        self._typed_at = event.time
        if self._ending:
            self._end_after_a_pause()
        elif event.key in _PAGES and self._preview.is_too_tall:
            self._preview.notice()
            self._preview.turn_pages(_PAGES[event.key])
        else:
            super().press(event)

    def send_key(self, key: str, named: bool) -> None:
        preview = self._preview
        is_new = time.monotonic() - preview.replaced_at < NOTICING_SECONDS
        is_unseen = preview.key != self._agent.key or self._typed_at < preview.shown_whole_at
        if self._ending or (self._doubting and self._has_entered):
            self._end_after_a_pause()
        elif self._mark is None and (is_unseen or is_new):
            how = "pgup shows the rest" if preview.is_too_tall else "read it, then answer"
            preview.notice(subtitle=f"Not sent: {how}")
        else:
            self._mark = self._mark or preview.dialog.mark
            self._has_entered = named and key == "Enter"
            preview.notice()
            preview.turn_to_end()
            super().send_key(key, named)

    async def _deliver(self, keys: list[Keystroke]) -> None:
        self._queued = []
        assert self._mark
        mark = DialogMark(self._mark.subject) if self._has_sent else self._mark
        sent = await in_thread(lambda: self._board.source_of(self._agent).answer(self._agent, keys, mark))
        self._has_sent |= sent > 0
        self._board.refresh()
        if sent < len(keys):
            self._queued = []
            self._wind_up("ANSWERED" if self._has_sent else "NOT SENT")
        if not self._has_sent:
            self._ait.say("Your key was not sent, since the dialog had changed.", "warning")

    def _wind_up(self, outcome: str) -> None:
        if not self._has_left:
            self._preview.notice(f"{outcome}: back to the monitor in a moment")
            self._end_after_a_pause()

    def _end_after_a_pause(self) -> None:
        if self._ending:
            self._ending.cancel()
        self._ending = asyncio.get_running_loop().call_later(PAUSE_SECONDS, self._end)
