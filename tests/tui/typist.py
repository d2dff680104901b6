"""Typing faster than Textual's pilot does, and reading what comes back."""

import asyncio

from textual import events

from ait.tui.dialogs.loading import Loading


def said(app):
    return [note.message for note in app._notifications]


async def burst(pilot, *keys, finished=True):
    """All keys at once, as a fast typist or ssh delivers them. With `finished`, wait for what they started too."""
    app = pilot.app
    for key in keys:
        app.post_message(events.Key(key, key if len(key) == 1 else " " if key == "space" else None))
    await _handled(app)
    while finished and (app.workers or isinstance(app.screen, Loading)):
        await app.workers.wait_for_complete()
        await _handled(app)


async def _handled(app):
    done = asyncio.Event()
    app.call_later(done.set)
    await done.wait()
