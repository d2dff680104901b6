"""Pagers over an agent's changes, its task and plan, and all the advice on it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from rich.cells import chop_cells
from rich.text import Text
from textual.strip import Strip

from ait.capture.agent import Agent
from ait.capture.repo.files import split_front_matter
from ait.errors import AitError
from ait.monitor.rows import Row
from ait.store import Advice, Store
from ait.text import plain
from ait.tui.base import AitApp, in_thread
from ait.tui.dialogs.dialog import Draw, Pager
from ait.tui.drawing.advice import AdviceLines
from ait.tui.drawing.lines import OnDemand, cropped, wrapped
from ait.tui.drawing.markdown import markdown
from ait.tui.drawing.theme import Ink

T = TypeVar("T")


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
        except AitError as error:
            current = partial(_complaint, str(error))
        pager.redraw()

    await app.push_screen(pager)
    app.in_background(fill)


def _complaint(message: str, width: int, ink: Ink) -> list[Strip]:
    return wrapped(Text(plain(message), ink.warn), width)


async def view_changes(app: AitApp, agent: Agent) -> None:
    def load() -> list[str]:
        from ait.capture.repo import changes

        found = changes.collect(agent.cwd, agent.process.started if agent.process else None)
        notes = [
            *(f"Commit: {subject}" for subject in found.commits),
            *(f"Left out: {item}" for item in found.left_out),
        ]
        files = (f"\n▸ {file.heading}\n{file.patch}" for file in found.files)
        return plain("\n".join([found.overview, *notes, *files])).expandtabs(4).split("\n")

    await _page(app, f"Changes · {agent.project}", load, _diff_lines)


def _diff_lines(rows: list[str], width: int, ink: Ink) -> Sequence[Strip]:
    tones = {"+": ink.good, "-": ink.bad, "@": ink.busy, " ": ink.dim, "▸": ink.accent + ink.strong}
    pieces = [(row[:1], piece) for row in rows for piece in (chop_cells(row, width) if len(row) * 2 > width else [row])]

    def draw(index: int) -> Strip:
        mark, piece = pieces[index]
        return cropped(Text(piece, tones.get(mark, ink.strong)), width)

    return OnDemand(len(pieces), draw)


async def view_task(app: AitApp, agent: Agent) -> None:
    def load() -> str:
        from ait.shadow.review.evidence import context, steps
        from ait.shadow.review.evidence.conversation import read_conversation

        conversation = read_conversation(agent)
        found = context.fetch(agent, conversation)
        parts = [
            f"# {kind} · {document.name}\n\n{split_front_matter(document.text)[1]}"
            for kind, document in (("Task", found.task), ("Plan", found.plan))
            if document
        ]
        asked = [step.text for step in conversation.steps if step.kind is steps.StepKind.USER]
        if asked and not found.task:
            parts.insert(0, "# What you asked\n\n" + "\n\n---\n\n".join(asked))
        return "\n\n".join([*parts, *(f"Left out: {item}" for item in found.left_out)]) or "No task or plan was found."

    await _page(app, f"Task and plan · {agent.task or agent.project}", load, markdown)


async def view_advice(app: AitApp, store: Store, row: Row) -> None:
    agent, lines = row.agent, AdviceLines()

    def draw(advice: Advice, width: int, ink: Ink) -> list[Strip]:
        drawn = lines.log(advice, advice.reviews, row.stale, width, ink)
        return drawn or wrapped(Text("There is no advice on this agent yet.", ink.dim), width)

    await _page(app, f"Advice · {agent.project}", lambda: store.advice(agent.key, agent.session_id), draw, tail=True)
