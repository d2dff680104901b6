"""One call to a model: its pieces are gathered into an answer, and anything less is an error."""

import os
from collections.abc import Callable
from contextlib import closing

from msgspec import Struct

from ait.models.choice import Choice
from ait.models.faults import Fault, ModelError, classify, describe
from ait.models.invocation import Report
from ait.text import plain

MAX_REPLY = 200_000


class Answer(Struct, frozen=True):
    text: str
    model: str
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """In US dollars, at list price. None if the price is not known."""
    complete: bool = True
    """False if the model stopped at its output limit or a content filter."""


def stream(
    choice: Choice, system: str, prompt: str, *, timeout: float, on_text: Callable[[str], object] = lambda _: None
) -> Answer:
    """Ask once, with `timeout` seconds for the whole reply. An interrupt or a signal cancels the call.

    `on_text` gets each piece raw, since an escape sequence may span two. The answer's text is plain.
    """
    if choice.cli:
        from ait.models.headless import reports
    else:
        from ait.models.api import reports

    reply = _Reply(choice)
    try:
        with closing(reports(choice, system, prompt, timeout)) as pieces:
            for report in pieces:
                if report.error and not reply.ended:
                    raise reply.failure(Fault.CUT if reply.size else classify(report.error), report.error)
                if new := reply.add(report):
                    on_text(new)
                if reply.size > MAX_REPLY:
                    reply.add(Report(limited=True))
                    break
    except TimeoutError:
        if not reply.ended:  # A CLI may linger after its answer.
            raise reply.failure(Fault.TIMEOUT, f"{timeout:g} s passed") from None
    return reply.answer()


class _Reply:
    """The reports so far."""

    def __init__(self, choice: Choice) -> None:
        self._choice = choice
        self._reports: list[Report] = []
        self._pieces: list[str] = []
        self.size = 0
        self.ended = False

    def add(self, report: Report) -> str:
        """Returns the text that is new to the reader."""
        new = report.text or ("" if self.size else report.whole)
        self._reports.append(report)
        self._pieces.append(new)
        if report.whole:
            self._pieces = [report.whole]
        self.size += len(new)
        self.ended |= report.done or report.limited
        return new

    @property
    def text(self) -> str:
        return plain("".join(self._pieces))

    def answer(self) -> Answer:
        if not self.text.strip():
            raise self.failure(Fault.EMPTY)
        if not self.ended:
            raise self.failure(Fault.CUT)
        reports = self._reports
        return Answer(
            self.text,
            next((report.model for report in reports if report.model), self._choice.label),
            max(report.input_tokens for report in reports),
            max(report.output_tokens for report in reports),
            max((report.cost for report in reports if report.cost is not None), default=None),
            complete=not any(report.limited for report in reports),
        )

    def failure(self, kind: Fault, complaint: str = "") -> ModelError:
        account = self._choice.account
        message = describe(kind, self._choice.label, complaint, account.env if account else os.environ)
        return ModelError(kind, message, self.text)
