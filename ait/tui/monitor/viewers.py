"""Pagers over an agent's recap, its changes, its task and plan, and all the advice on it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from ait.capture.agent import Agent
from ait.monitor.board import Board
from ait.monitor.diff import Diff
from ait.monitor.rows import Row
from ait.monitor.sources import Source
from ait.recap.values import Recap
from ait.store import Advice
from ait.tui.app import AitApp
from ait.tui.background import in_thread
from ait.tui.dialogs.dialog import Draw, Pager
from ait.tui.drawing.advice import AdviceLines
from ait.tui.drawing.lines import OnDemand, cropped, wrapped
from ait.tui.drawing.theme import Ink
from ait.tui.failures import explain

T = TypeVar("T")
SHOWN_REVIEWS = 20


async def _page(
    app: AitApp, title: str, load: Callable[[], T], draw: Callable[[T, int, Ink], Sequence[Strip]], tail: bool = False
) -> None:
    """Open at once, and fill in when `load` is done."""
    current: Draw = lambda width, ink: wrapped(Text("Reading…", ink.dim), width)  # noqa: E731
    pager = Pager(title, lambda width, ink: current(width, ink), size="full", tail=tail)

    async def fill() -> None:
        nonlocal current
        try:
            current = partial(draw, await in_thread(load))
        except Exception as error:
            current = partial(_complaint, explain("filling a pager", error))
        pager.redraw()

    await app.push_screen(pager)
    app.in_background("filling a pager", fill)


def _complaint(message: str, width: int, ink: Ink) -> list[Strip]:
    return wrapped(Text(message, ink.warn), width)


async def view_recap(app: AitApp, board: Board, agent: Agent | None) -> None:
    """With no agent, everybody's."""

    def load() -> Recap:
        if agent:
            recap = board.source_of(agent).recap(agent)
            board.source_of(agent).mark_seen(agent)
        else:
            recap = board.recap()
        board.refresh()
        return recap

    await _page(app, f"Recap · {agent.project}" if agent else "Recap", load, _recap_lines)


def _recap_lines(recap: Recap, width: int, ink: Ink) -> Sequence[Strip]:
    from ait.recap.drawing import draw
    from ait.recap.lines import Tone, lines

    styles = {tone: Style.null() if tone is Tone.PLAIN else getattr(ink, tone) for tone in Tone}
    rows = list(draw(lines(recap, from_the_top=True), styles, width))
    return OnDemand(len(rows), lambda index: cropped(rows[index], width))


async def view_changes(app: AitApp, source: Source, agent: Agent) -> None:
    from ait.tui.monitor.diff_view import DiffView

    view = DiffView(f"Changes · {agent.project}")

    async def fill() -> None:
        try:
            diff = await in_thread(lambda: source.changes(agent))
        except Exception as error:
            diff = Diff("The changes could not be read.", unread=(explain("reading the changes", error),))
        if view.is_attached:
            view.show(diff)

    await app.push_screen(view)
    app.in_background("reading the changes", fill)


async def view_task(app: AitApp, source: Source, agent: Agent) -> None:
    from ait.tui.drawing.markdown import markdown

    await _page(app, f"Task and plan · {agent.task or agent.project}", lambda: source.task_and_plan(agent), markdown)


async def view_advice(app: AitApp, source: Source, row: Row) -> None:
    agent, lines = row.agent, AdviceLines()

    def draw(advice: Advice, width: int, ink: Ink) -> list[Strip]:
        drawn = lines.log(advice, advice.reviews, row.stale, width, ink)
        return drawn or wrapped(Text("There is no advice on this agent yet.", ink.dim), width)

    await _page(app, f"Advice · {agent.project}", lambda: source.advice(agent, SHOWN_REVIEWS), draw, tail=True)
