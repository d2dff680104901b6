"""The short facts on an agent's row, each in the colour of what it means."""

from collections.abc import Sequence

from rich.style import Style
from rich.text import Text

from ait.facts.turns import TestStatus
from ait.monitor.rows import Row
from ait.recap.wording import overlap_in_words
from ait.store import ReviewOutcome
from ait.text import one_line
from ait.tui.drawing.advice import outcome_tone
from ait.tui.drawing.theme import Ink

_TIGHT = 48


def state_tone(row: Row, ink: Ink) -> Style:
    if row.word != "done":
        return {"waiting": ink.warn, "error": ink.bad, "working": ink.busy}.get(row.word, ink.dim)
    if row.in_trouble:
        return ink.bad
    is_checked = row.is_over and not row.problem
    is_sound = row.overview.tests.status in (TestStatus.PASSED, TestStatus.NO_CODE)
    return ink.good if is_checked and is_sound else ink.accent


def count_tone(word: str, rows: Sequence[Row], ink: Ink) -> Style:
    """That of the worst among the rows with this word."""
    tones = [state_tone(row, ink) for row in rows if row.word == word]
    return next((tone for tone in (ink.bad, ink.accent) if tone in tones), tones[0])


def source_mark(row: Row, width: int) -> str:
    """Its host or its socket, where the list has several sources."""
    name = row.agent.source.rpartition("/")[2].rpartition("@")[2]
    return f"{one_line(name, max(8, width // 5))}:" if name else ""


def warning_marks(row: Row, ink: Ink) -> list[Text]:
    forwarded = f"{row.badge.forwarded} forwarded" if row.badge.forwarded else ""
    return [Text(words, ink.warn) for words in (forwarded, overlap_in_words(row.overlaps)) if words]


def tests_mark(row: Row, ink: Ink) -> Text:
    tones = {TestStatus.PASSED: ink.good, TestStatus.NO_CODE: ink.faint}
    return Text(row.tests, ink.bad if row.fails else tones.get(row.overview.tests.status, ink.warn))


def concerns_mark(row: Row, ink: Ink) -> Text:
    count = row.badge.high + row.badge.medium
    if row.problem and not count:
        return Text("unchecked", ink.warn)
    return Text(f"✗ {count}" if count else "", ink.strong + (ink.bad if row.badge.high else ink.warn))


def review_mark(row: Row, width: int, ink: Ink) -> Text:
    """The latest review's outcome in a word, so that failed and stale never look like clean."""
    sign, word, badge = "◐" if row.agent.shadow else "○", row.review_word, row.badge
    outcome = ReviewOutcome.RUNNING if row.reviewing else badge.review.outcome if badge.review else None
    if outcome is ReviewOutcome.NO_MODEL and not row.agent.shadow:
        word = outcome.label  # A shadow says so in its pane.
    if word == "concerns" and not (badge.standing or badge.low):
        return Text(f"{sign} reviewed", ink.dim)  # The user has dealt with them all.
    if word == "concerns" and (badge.high or badge.medium) and width < _TIGHT:
        return Text(sign, ink.accent)  # The count beside it says as much.
    if not (word and outcome):
        return Text(sign if row.agent.shadow else "", ink.accent)
    return Text(f"{sign} {word}", ink.dim if word == "stale" else outcome_tone(outcome, ink))


def place(row: Row, longest_name: int) -> str:
    return f"{one_line(row.agent.pane.session, longest_name)}:{row.agent.pane.window_index}"


def whereabouts(row: Row, width: int, room: int) -> str:
    """Its model, context and place. What does not fit in `room` is dropped, except for the place."""
    model = one_line(row.overview.model.rpartition("/")[2].removeprefix("claude-"), 16)
    known = filter(None, [model, row.context]) if row.agent.session else ["no transcript"]
    facts = [*known, place(row, max(4, width // 6))]
    while len(facts) > 1 and len(" · ".join(facts)) > room:
        del facts[0]
    return " · ".join(facts)
