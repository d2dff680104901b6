"""One call to a model: its pieces are gathered into an answer, and anything less is an error."""

import os
from collections.abc import Callable
from contextlib import closing

from msgspec import Struct

from ait.models.choice import Choice
from ait.models.faults import Fault, ModelError, classify, describe
from ait.models.invocation import AnswerPiece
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
        from ait.models.headless import pieces
    else:
        from ait.models.api import pieces

    reply = _Reply(choice)
    try:
        with closing(pieces(choice, system, prompt, timeout)) as arriving:
            for piece in arriving:
                if piece.error and not reply.ended:
                    raise reply.failure(Fault.CUT if reply.size else classify(piece.error), piece.error)
                if new := reply.add(piece):
                    on_text(new)
                if reply.size > MAX_REPLY:
                    reply.add(AnswerPiece(limited=True))
                    break
    except TimeoutError:
        if not reply.ended:  # A CLI may linger after its answer.
            raise reply.failure(Fault.TIMEOUT, f"{timeout:g} s passed") from None
    return reply.answer()


class _Reply:
    """The pieces so far."""

    def __init__(self, choice: Choice) -> None:
        self._choice = choice
        self._pieces: list[AnswerPiece] = []
        self._texts: list[str] = []
        self.size = 0
        self.ended = False

    def add(self, piece: AnswerPiece) -> str:
        """Returns the text that is new to the reader."""
        new = piece.text or ("" if self.size else piece.whole)
        self._pieces.append(piece)
        self._texts.append(new)
        if piece.whole:
            self._texts = [piece.whole]
        self.size += len(new)
        self.ended |= piece.done or piece.limited
        return new

    @property
    def text(self) -> str:
        return plain("".join(self._texts))

    def answer(self) -> Answer:
        if not self.text.strip():
            raise self.failure(Fault.EMPTY)
        if not self.ended:
            raise self.failure(Fault.CUT)
        pieces = self._pieces
        return Answer(
            self.text,
            next((piece.model for piece in pieces if piece.model), self._choice.label),
            max(piece.input_tokens for piece in pieces),
            max(piece.output_tokens for piece in pieces),
            max((piece.cost for piece in pieces if piece.cost is not None), default=None),
            complete=not any(piece.limited for piece in pieces),
        )

    def failure(self, kind: Fault, complaint: str = "") -> ModelError:
        account = self._choice.account
        message = describe(kind, self._choice.label, complaint, account.env if account else os.environ)
        return ModelError(kind, message, self.text)
