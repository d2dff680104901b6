"""What a review, or the scheduler that runs it, tells whoever shows it."""

from collections.abc import Callable

from msgspec import Struct

from ait.store import Review


class Started(Struct, frozen=True):
    review: Review


class Delta(Struct, frozen=True):
    """More of the running review's Markdown: plain, and without the concern block."""

    text: str


class Finished(Struct, frozen=True):
    """Ends every review, whatever its outcome. Its text replaces what was streamed."""

    review: Review


class Changed(Struct, frozen=True):
    """The stored advice differs from before, or the agent has moved on."""


class Notice(Struct, frozen=True):
    text: str
    warning: bool = False


Message = Started | Delta | Finished | Changed | Notice
Listener = Callable[[Message], None]
