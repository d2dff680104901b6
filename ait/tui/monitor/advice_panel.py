"""The selected agent's advice, inside a monitor."""

from rich.text import Text
from textual.strip import Strip

from ait.concerns import Status
from ait.monitor.rows import Row
from ait.store import Advice, ReviewOutcome
from ait.text import one_line
from ait.tui.drawing.advice import AdviceLines, concern_count, open_concerns
from ait.tui.drawing.lines import BLANK, Lines, set_titles, wrapped
from ait.tui.drawing.theme import Ink


class AdvicePanel(Lines):
    def __init__(self) -> None:
        super().__init__(self._draw_advice, id="advice", classes="panel")
        self._drawer = AdviceLines()
        self._content = (Advice(), False, "", "")
        self._scrolled_for: object = None

    def show(self, row: Row, advice: Advice, warning: str, review_key: str) -> None:
        review = next(iter(advice.reviews), None)
        streaming = review is not None and review.outcome is ReviewOutcome.RUNNING
        if self._scrolled_for != (row.agent.key, streaming):
            self._scrolled_for, self.tail = (row.agent.key, streaming), streaming
            self.go_to(self.max_scroll_y if streaming else 0)
        stale = review is not None and row.has_moved_on_from(review)
        content = (advice, stale, warning or row.problem, _hint(row, review_key))
        if content != self._content:
            self._content = content
            self.redraw()
        title = " · ".join(filter(None, ["Advice", concern_count(advice), *_caveats(row)]))
        set_titles(self, title, one_line(review.receipt.model) if review else "")

    def _draw_advice(self, width: int, ink: Ink) -> list[Strip]:
        advice, stale, problem, hint = self._content
        lines = self._drawer.digest(advice, stale, width, ink)
        if forwarded := tuple(concern for concern in advice.handled if concern.status is Status.FORWARDED):
            heading = wrapped(Text("Forwarded, and not yet settled:", ink.warn), width)
            lines = [*lines, *([BLANK] if lines else []), *heading, *open_concerns(forwarded, width, ink)]
        if problem:
            return [*wrapped(Text(one_line(problem), ink.bad), width), *lines]
        return lines or [BLANK, *wrapped(Text(hint, ink.dim), width)]


def _caveats(row: Row) -> list[str]:
    """Why the advice is not the last word on the agent's work."""
    if row.reviewing:
        return ["reviewing"]
    if (review := row.badge.review) is None:
        return []
    is_whole = review.outcome.complete and review.outcome is not ReviewOutcome.PARTIAL
    return ["stale" if row.stale else "", "" if is_whole else review.outcome.label]


def _hint(row: Row, review_key: str) -> str:
    """What to say when there is no advice. It must not read as an all-clear unless the checks have run."""
    if row.reviewing:
        return "A review is about to start…"
    if row.advised:
        return ""
    if row.agent.session is None:
        checks = "With no transcript, the fact checks cannot run."
    else:
        checks = "Reading its transcript…" if row.recorded.overview is None else "No fact check is open."
    if row.agent.shadow:
        return f"{checks} Its shadow has not spoken yet."
    return f"{checks} Press {review_key} for a second opinion." if review_key else checks
