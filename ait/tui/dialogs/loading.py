"""Opens a dialog whose content must first be fetched. The keys that are typed meanwhile are kept for it."""

import asyncio
from collections.abc import Awaitable, Callable

from textual import events

from ait.tui import actions
from ait.tui.app import AitApp
from ait.tui.dialogs.dialog import Dialog, Notice, paragraph
from ait.tui.failures import explain

UNNOTICED_SECONDS = 0.1
"""A dialog that is ready this soon opens with nothing shown before it."""


async def open_when_ready(app: AitApp, title: str, prepare: Callable[[], Awaitable[Dialog]]) -> None:
    async def dialog_or_failure() -> Dialog:
        try:
            return await prepare()
        except Exception as error:
            return Notice(title, explain("opening a dialog", error))

    preparing = asyncio.ensure_future(dialog_or_failure())
    await asyncio.wait([preparing], timeout=UNNOTICED_SECONDS)
    if preparing.done():
        await app.push_screen(preparing.result())
        return
    loading = Loading(title)
    await app.push_screen(loading)

    async def hand_over() -> None:
        # In the app's own queue, so that no new key comes between the kept ones.
        app.call_later(loading.give_way_to, await preparing)

    app.in_background("opening a dialog", hand_over)


class Loading(Dialog):
    ACTIONS = (actions.DISCARD,)

    def __init__(self, title: str) -> None:
        super().__init__(title, paragraph("Reading…"), size="small")
        self._kept: list[events.Key | events.Paste] = []
        self._shown_at = 0.0

    def on_mount(self, event: events.Mount) -> None:
        self._shown_at = event.time

    async def take(self, event: events.Key | events.Paste) -> None:
        # An Esc that was typed before this appeared belongs to the burst, and must not undo the keys ahead of it.
        if isinstance(event, events.Key) and event.time > self._shown_at and self.action_for(event):
            await self.close()
        else:
            self._kept.append(event)

    async def give_way_to(self, dialog: Dialog) -> None:
        app = self.ait
        if app.screen is self:
            await self.close()
            await app.push_screen(dialog)
            for event in self._kept:
                await app.on_event(event)
