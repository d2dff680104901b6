"""How reviews and concerns look, in the monitors, the shadow and the picker."""

import time
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from ait.concerns import Concern, Priority
from ait.store import Advice, Review, ReviewOutcome
from ait.text import counted, one_line, plain
from ait.tui.drawing.lines import BLANK, joined, line, wrapped
from ait.tui.drawing.theme import Ink

STALE = "The agent has moved on since this review."


def priority_tone(priority: Priority, ink: Ink) -> Style:
    return {Priority.HIGH: ink.bad, Priority.MEDIUM: ink.warn, Priority.LOW: ink.dim}[priority]


def outcome_tone(outcome: ReviewOutcome, ink: Ink) -> Style:
    tones = {
        ReviewOutcome.RUNNING: ink.busy,
        ReviewOutcome.CLEAN: ink.good,
        ReviewOutcome.ANSWERED: ink.accent,
        ReviewOutcome.FAILED: ink.bad,
    }
    return tones.get(outcome, ink.dim if outcome in (ReviewOutcome.CANCELLED, ReviewOutcome.NO_MODEL) else ink.warn)


def concern_heading(concern: Concern, ink: Ink) -> Text:
    origin = "fact check" if concern.check else "" if concern.grounded else "unverified"
    return Text.assemble(
        ink.chip(concern.priority, priority_tone(concern.priority, ink), 6),
        " ",
        joined([Text(one_line(concern.region), ink.strong), Text(origin, ink.dim)], Text(" · ", ink.faint)),
    )


def concern_body(concern: Concern, width: int, ink: Ink, margin: Text) -> list[Strip]:
    """The whole text, never cut."""
    mark = Text("✗ " if concern.check and concern.priority is not Priority.LOW else "", ink.bad)
    lines = wrapped(Text.assemble(mark, one_line(concern.body)), width, margin)
    if concern.evidence:
        quote = Text(f"“{one_line(concern.evidence)}”", ink.dim)
        lines += wrapped(quote, width, margin)
    return lines


@lru_cache(maxsize=8)
def open_concerns(concerns: tuple[Concern, ...], width: int, ink: Ink) -> list[Strip]:
    lines = []
    for concern in concerns:
        lines += [*wrapped(concern_heading(concern, ink), width), *concern_body(concern, width, ink, Text("  "))]
    return lines


def concern_count(advice: Advice) -> str:
    counts = Counter(concern.status.replace("-", " ") for concern in advice.handled) + Counter(
        suppressed=advice.suppressed
    )
    words = [counted(len(advice.concerns), "open concern")] if advice.concerns else []
    return " · ".join(words + [f"{number} {word}" for word, number in counts.items()])


def review_lines(review: Review, stale: bool, width: int, ink: Ink) -> list[Strip]:
    from ait.tui.drawing.markdown import markdown

    chip = ink.chip(review.outcome.label, ink.dim if stale else outcome_tone(review.outcome, ink))
    heading = [chip, ink.chip("stale", ink.warn) if stale else "", Text(review.skill, ink.strong)]
    clock = Text(time.strftime("%H:%M", time.localtime(review.started)) if review.started else "", ink.faint)
    lines = [
        line(
            joined([*heading, Text(f"· {one_line(review.trigger)}" if review.trigger else "", ink.dim)], Text(" ")),
            width,
            clock,
        )
    ]
    if review.question:
        lines += wrapped(Text(one_line(review.question), ink.accent), width, Text("▏", ink.accent))
    if review.text.strip():
        lines += [BLANK, *markdown(review.text, width, ink)]
    elif review.outcome is ReviewOutcome.RUNNING:
        lines += wrapped(Text("Waiting for the model…", ink.dim), width)
    if review.unparsed:
        lines += [BLANK, *wrapped(Text("These lines could not be read as concerns:", ink.warn), width)]
        lines += wrapped(Text(plain("\n".join(review.unparsed))), width, Text("  "))
    if review.error:
        lines += wrapped(Text(plain(review.error), outcome_tone(review.outcome, ink)), width)
    receipt = review.receipt
    if review.outcome is not ReviewOutcome.RUNNING and (receipt.calls or receipt.cached):
        notes = [
            f"{verb} {', '.join(what)}"
            for verb, what in (("read", receipt.read), ("left out", receipt.left_out))
            if what
        ]
        lines += [BLANK, *wrapped(Text(one_line(" · ".join([receipt.line(), *notes])), ink.faint), width)]
    return lines


class AdviceLines:
    """Keeps each review's lines, so that a long history is free to redraw."""

    def __init__(self) -> None:
        self._drawn: dict[int, tuple[object, list[Strip]]] = {}

    def log(self, advice: Advice, reviews: Sequence[Review], stale: bool, width: int, ink: Ink) -> list[Strip]:
        """For a view that follows its end: the reviews in order, then the open concerns."""
        lines = self._reviews(reviews, stale, width, ink)
        if not (count := concern_count(advice)):
            return lines
        rule = line(Text.assemble((f"{count} ", ink.dim), ("─" * (width - len(count) - 1), ink.faint)), width)
        return [*lines, *([BLANK] if lines else []), rule, *open_concerns(advice.concerns, width, ink)]

    def digest(self, advice: Advice, stale: bool, width: int, ink: Ink) -> list[Strip]:
        """For a small panel: what is most serious comes first, and the review after it."""
        concerns, reviews = open_concerns(advice.concerns, width, ink), self._reviews(advice.reviews, stale, width, ink)
        return [*concerns, *([BLANK] if concerns and reviews else []), *reviews]

    def _reviews(self, reviews: Sequence[Review], stale: bool, width: int, ink: Ink) -> list[Strip]:
        """`stale` is about the last one. The earlier ones are plainly the past."""
        drawn, lines = {}, []
        for review in reviews:
            key = (review, stale and review is reviews[-1], width, ink)
            kept = self._drawn.get(review.id)
            drawn[review.id] = kept if kept and kept[0] == key else (key, review_lines(*key))
            lines += [BLANK, *drawn[review.id][1]]
        self._drawn = drawn
        return lines[1:]
