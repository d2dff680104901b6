"""Pagers over an agent's recap, its changes, its task and plan, and all the advice on it."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from rich.text import Text
from textual.strip import Strip

from ait.capture.agent import Agent
from ait.monitor.board import Board
from ait.monitor.diff import with_overlaps
from ait.monitor.feed import Feed
from ait.monitor.rows import Row
from ait.monitor.sources import Source
from ait.recap.values import Recap
from ait.store import Advice
from ait.tui.app import AitApp
from ait.tui.background import in_thread
from ait.tui.dialogs.reader import Reader
from ait.tui.drawing.advice import AdviceLines
from ait.tui.drawing.lines import BLANK, wrapped
from ait.tui.drawing.theme import Ink
from ait.tui.failures import explain

T = TypeVar("T")
SHOWN_REVIEWS = 20


async def _open(app: AitApp, reader: Reader, load: Callable[[], T], show: Callable[[T], None]) -> None:
    """Open at once, and fill in when `load` is done."""

    async def fill(loading: Awaitable[T]) -> None:
        try:
            loaded = await loading
        except Exception as error:
            message = explain("filling a pager", error)
            reader.fill(1, lambda _, width, ink: wrapped(Text(message, ink.warn), width))
        else:
            if reader in app.screen_stack:
                show(loaded)

    reader.fill(1, lambda _, width, ink: wrapped(Text("Reading…", ink.dim), width))
    opening = app.push_screen(reader)
    loading = asyncio.ensure_future(in_thread(load))
    await opening
    app.in_background("filling a pager", partial(fill, loading))


async def view_recap(app: AitApp, board: Board, agent: Agent | None) -> None:
    """With no agent, everybody's."""
    from ait.tui.monitor.recap_view import RecapView

    def load() -> Recap:
        if agent:
            recap = board.source_of(agent).recap(agent)
            board.source_of(agent).mark_seen(agent)
        else:
            recap = board.recap()
        board.refresh()
        return recap

    view = RecapView(f"Recap · {agent.project}" if agent else "Recap")
    await _open(app, view, load, view.show)


async def view_changes(app: AitApp, source: Feed, agent: Agent) -> None:
    from ait.tui.monitor.diff_view import DiffView

    overlaps = next((row.overlaps for row in source.view().rows or () if row.agent.key == agent.key), ())
    view = DiffView(f"Changes · {agent.project}")
    await _open(app, view, lambda: with_overlaps(source.changes(agent), overlaps), view.show)


async def view_task(app: AitApp, source: Source, agent: Agent) -> None:
    from ait.tui.drawing.markdown import block_lines, blocks

    def show(text: str) -> None:
        parts = blocks(text) or [""]
        view.fill(len(parts), lambda index, width, ink: [*block_lines(parts[index], width, ink), BLANK])

    view = Reader(f"Task and plan · {agent.task or agent.project}")
    await _open(app, view, lambda: source.task_and_plan(agent), show)


async def view_advice(app: AitApp, source: Source, row: Row) -> None:
    agent, lines = row.agent, AdviceLines()

    def draw(advice: Advice, _: int, width: int, ink: Ink) -> list[Strip]:
        drawn = lines.log(advice, advice.reviews, row.stale, width, ink)
        return drawn or wrapped(Text("There is no advice on this agent yet.", ink.dim), width)

    def show(advice: Advice) -> None:
        view.fill(1, partial(draw, advice))
        view.do_last()

    view = Reader(f"Advice · {agent.project}")
    await _open(app, view, lambda: source.advice(agent, SHOWN_REVIEWS), show)
