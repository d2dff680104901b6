"""How reviews and concerns look, in the monitors, the shadow and the picker."""

import time
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from ait.concerns import Concern, Priority
from ait.recap.tones import Tone
from ait.store import Advice, Receipt, Review, ReviewOutcome
from ait.text import counted, one_line, plain
from ait.tui.drawing.lines import BLANK, joined, line, prose, wrapped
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
    origin = one_line(concern.origin)
    if not (concern.check or concern.grounded):
        origin = " · ".join(filter(None, ["unverified", origin]))
    return Text.assemble(
        ink.chip(concern.priority, priority_tone(concern.priority, ink), 6),
        " ",
        joined([Text(one_line(concern.region), ink.strong), Text(origin, ink.dim)], Text(" · ", ink.faint)),
    )


def concern_body(concern: Concern, width: int, ink: Ink, margin: Text) -> list[Strip]:
    """The whole text, never cut."""
    mark = Text("✗ " if concern.check and concern.priority is not Priority.LOW else "", ink.bad)
    lines = wrapped(Text.assemble(mark, prose(concern.body, Tone.PLAIN, ink)), width, margin)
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


def _verdict_lines(review: Review, stale: bool, width: int, ink: Ink) -> list[Strip]:
    """The outcome, and why it is no all-clear if it is none."""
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
    if review.error:
        lines += wrapped(Text(plain(review.error), outcome_tone(review.outcome, ink)), width)
    return lines


def _answer_lines(review: Review, receipt_open: bool, width: int, ink: Ink) -> list[Strip]:
    from ait.tui.drawing.markdown import markdown

    lines = []
    if review.question:
        lines += wrapped(Text(one_line(review.question), ink.accent), width, Text("▏", ink.accent))
    if review.text.strip():
        lines += [BLANK, *markdown(review.text, width, ink)]
    elif review.outcome is ReviewOutcome.RUNNING:
        lines += wrapped(Text("Waiting for the model…", ink.dim), width)
    if review.unparsed:
        lines += [BLANK, *wrapped(Text("These lines could not be read as concerns:", ink.warn), width)]
        lines += wrapped(Text(plain("\n".join(review.unparsed))), width, Text("  "))
    if review.outcome is not ReviewOutcome.RUNNING and (review.receipt.calls or review.receipt.cached):
        lines += [BLANK, *_receipt_lines(review.receipt, receipt_open, width, ink)]
    return lines


def _receipt_lines(receipt: Receipt, is_open: bool, width: int, ink: Ink) -> list[Strip]:
    if not is_open:
        read = [f"read {what}" for what in receipt.read[:1]]
        return [line(Text(one_line("▸ " + " · ".join([*read, receipt.line()])), ink.faint), width)]
    lines = wrapped(Text(one_line(f"▾ {receipt.line()}"), ink.faint), width)
    for label, things in (("Read", receipt.read), ("Left out", receipt.left_out)):
        if things:
            lines += wrapped(Text(one_line(f"{label}: {'; '.join(things)}"), ink.dim), width, Text("  "))
    return lines


class AdviceLines:
    """Keeps each review's lines, so that a long history is free to redraw."""

    def __init__(self) -> None:
        self._drawn: dict[int, tuple[object, list[Strip]]] = {}

    def log(
        self, advice: Advice, reviews: Sequence[Review], stale: bool, width: int, ink: Ink, *, receipts: bool = True
    ) -> list[Strip]:
        """For a view that follows its end: the reviews in order, then the open concerns."""
        lines: list[Strip] = []
        for review, answer in zip(reviews, self._answers(reviews, receipts, width, ink), strict=True):
            # The earlier ones are plainly the past.
            verdict = _verdict_lines(review, stale and review is reviews[-1], width, ink)
            lines += [*([BLANK] if lines else []), *verdict, *answer]
        if not (count := concern_count(advice)):
            return lines
        rule = line(Text.assemble((f"{count} ", ink.dim), ("─" * (width - len(count) - 1), ink.faint)), width)
        return [*lines, *([BLANK] if lines else []), rule, *open_concerns(advice.concerns, width, ink)]

    def digest(self, advice: Advice, stale: bool, width: int, ink: Ink) -> list[Strip]:
        """For a small panel: the latest review's verdict, what is most serious, and then the review's words."""
        latest = advice.reviews[-1:]
        verdict = _verdict_lines(latest[0], stale, width, ink) if latest else []
        answer = next(iter(self._answers(latest, False, width, ink)), [])
        concerns = open_concerns(advice.concerns, width, ink)
        if latest and (latest[0].question or latest[0].outcome is ReviewOutcome.ANSWERED):
            return [*verdict, *answer, *([BLANK] if concerns else []), *concerns]  # It is what the user waits for.
        return [*verdict, *concerns, *answer]

    def _answers(self, reviews: Sequence[Review], receipts: bool, width: int, ink: Ink) -> list[list[Strip]]:
        drawn = {}
        for review in reviews:
            key, kept = (review, receipts, width, ink), self._drawn.get(review.id)
            drawn[review.id] = kept if kept and kept[0] == key else (key, _answer_lines(*key))
        self._drawn = drawn
        return [drawn[review.id][1] for review in reviews]
