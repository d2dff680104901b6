"""One call to a model: its pieces are gathered into an answer, and anything less is an error."""

import os
import time
from collections.abc import Callable
from contextlib import closing

from msgspec import Struct

from ait.models import accounts, listings, versions
from ait.models.choice import Choice
from ait.models.faults import Fault, ModelError, classify, describe, wait_asked
from ait.models.invocation import AnswerPiece
from ait.models.thinking import ThinkingFilter, after_lone_end
from ait.text import plain

MAX_REPLY = 200_000
MAX_TRIES = 4


class Answer(Struct, frozen=True):
    text: str
    model: str
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """What is billed, in US dollars: 0 under a subscription. None if the price is not known."""
    complete: bool = True
    """False if the model stopped at its output limit or a content filter."""


def stream(
    choice: Choice, system: str, prompt: str, *, timeout: float, on_text: Callable[[str], object] = lambda _: None
) -> Answer:
    """Ask, with `timeout` seconds for the whole reply. An interrupt or a signal cancels the call.

    `on_text` gets each piece raw, since an escape sequence may span two. The answer's text is plain.
    """
    deadline, tries = time.monotonic() + timeout, 1
    while True:
        reply = _Reply(choice)
        try:
            return _ask(reply, system, prompt, deadline - time.monotonic(), on_text)
        except TimeoutError:
            raise reply.failure(Fault.TIMEOUT, f"{timeout:g} s passed") from None
        except ModelError as error:
            if error.kind in (Fault.OTHER, Fault.MISSING):  # An old CLI complains of an option or a setting.
                _check_version(choice)
            wait = reply.retry_after if error.kind in (Fault.RATE_LIMIT, Fault.SERVER) else None
            if wait is None or tries == MAX_TRIES or time.monotonic() + wait >= deadline:
                raise
            time.sleep(wait)
            tries += 1


def _ask(reply: "_Reply", system: str, prompt: str, timeout: float, on_text: Callable[[str], object]) -> Answer:
    if reply.choice.cli:
        from ait.models.headless import pieces
    elif reply.choice.shared:
        from ait.models.shared_api import pieces
    else:
        from ait.models.api import pieces

    try:
        with closing(pieces(reply.choice, system, prompt, timeout)) as arriving:
            for piece in arriving:
                if piece.error and not reply.ended:
                    reply.retry_after = wait_asked(piece.error) if piece.retry_after is None else piece.retry_after
                    raise reply.failure(Fault.CUT if reply.size else classify(piece.error), piece.error)
                if new := reply.add(piece):
                    on_text(new)
                if reply.size > MAX_REPLY:
                    reply.add(AnswerPiece(limited=True))
                    break
    except TimeoutError:
        if not reply.ended:  # A CLI may linger after its answer.
            raise
    return reply.answer()


def _check_version(choice: Choice) -> None:
    if choice.account is None or not (needed := accounts.commands(choice.cli).needs):
        return
    if words := versions.too_old(choice.cli, versions.installed(choice.account), needed):
        raise ModelError(Fault.TOO_OLD, words)


class _Reply:
    """The pieces so far."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice
        self._pieces: list[AnswerPiece] = []
        self._texts: list[str] = []
        self._thinking = ThinkingFilter()
        self.size = 0
        self.ended = False
        self.retry_after: float | None = None

    def add(self, piece: AnswerPiece) -> str:
        """Returns the text that is new to the reader."""
        raw = piece.text or ("" if self.size else piece.whole)
        self._pieces.append(piece)
        self._texts.append(new := self._thinking.feed(raw))
        if piece.whole:
            self._texts = [ThinkingFilter().feed(piece.whole)]
        self.size += len(raw)
        self.ended |= piece.done or piece.limited
        return new

    @property
    def text(self) -> str:
        return plain(after_lone_end("".join(self._texts)))

    def answer(self) -> Answer:
        pieces = self._pieces
        limited = any(piece.limited for piece in pieces)
        if not self.text.strip():
            thought = self._thinking.thought or any(piece.thinking for piece in pieces)
            raise self.failure(Fault.EMPTY if not thought else Fault.THINKING if self.ended else Fault.CUT)
        if not self.ended:
            raise self.failure(Fault.CUT)
        model = next((piece.model for piece in pieces if piece.model), "")
        tokens = max(piece.input_tokens for piece in pieces), max(piece.output_tokens for piece in pieces)
        return Answer(self.text, model or self.choice.label, *tokens, self._cost(model, *tokens), complete=not limited)

    def _cost(self, model: str, input_tokens: int, output_tokens: int) -> float | None:
        if self.choice.prepaid and not any(piece.billed for piece in self._pieces):
            return 0.0
        if reported := [piece.cost for piece in self._pieces if piece.cost is not None]:
            return max(reported)
        listing = listings.find(model or self.choice.model_called) if self.choice.cli and input_tokens else None
        if listing is None:
            return None
        return input_tokens * listing.input_cost_per_token + output_tokens * listing.output_cost_per_token

    def failure(self, kind: Fault, complaint: str = "") -> ModelError:
        account = self.choice.account
        message = describe(kind, self.choice.label, complaint, account.env if account else os.environ)
        began = self.size or any(piece.thinking for piece in self._pieces)
        return ModelError(kind, message, self.text, billed=bool(began) and not self.choice.prepaid)
