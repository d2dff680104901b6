"""Fitting things into a number of tokens, the most important first."""

from collections.abc import Callable, Sequence

from ait.shadow.review.evidence import excerpts
from ait.shadow.review.evidence.narration import MINOR, Forms
from ait.shadow.review.prompt import tokens

Render = Callable[[list[str]], str]
"""Makes the text from each thing's chosen form, which is empty for one that was left out."""


def pack(things: Sequence[Forms], room: int, render: Render, *, enough: int | None = None) -> list[str]:
    """The form of each thing, such that `render` fits in `room`. Among equals, later things come first.

    `MINOR` forms only fill up to `enough` tokens, so that spare room is not spent just because it is there.
    """
    offers = sorted(
        ((rank, index, text) for index, forms in enumerate(things) for rank, text in forms),
        key=lambda offer: (offer[0], -offer[1]),
    )
    chosen, costs = [""] * len(things), [0] * len(things)
    taken: list[tuple[int, str, int]] = []
    left = room
    for rank, index, text in offers:
        if enough is not None and rank >= MINOR:
            left, enough = left - max(room - enough, 0), None
        # Most offers can be turned down by their length, without the cost of counting.
        if text != chosen[index] and len(text) - len(chosen[index]) <= left * tokens.MOST_CHARACTERS // 2:
            extra = tokens.count(text) + 1 - costs[index]
            if extra <= left:
                taken.append((index, chosen[index], extra))
                chosen[index] = text
                costs[index] += extra
                left -= extra
    # `render` adds headings and notes of its own.
    while taken and (excess := tokens.count(render(chosen)) - room) > 0:
        while taken and excess > 0:
            index, chosen[index], extra = taken.pop()
            excess -= max(extra, 1)
    return chosen


def shorten(document: str, room: int) -> str:
    """A Markdown document in `room` tokens: its opening, headings and rules, then the rest from the top."""
    if tokens.head(document, room) == document:
        return document
    lines = [line for line in document.split("\n") if line.strip()][:2000]
    things = []
    for index, line in enumerate(lines):
        rank = (0 if index < 3 else 1 if line.startswith("#") or excerpts.is_rule(line) else 2) + index / len(lines)
        things.append([(rank, excerpts.clip(line, 400)), (max(rank, 2), excerpts.clip(line, 2 * room)), (3, line)])
    return excerpts.with_gaps(pack(things, room, excerpts.with_gaps))
