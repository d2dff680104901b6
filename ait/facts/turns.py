"""One turn of a conversation: what was asked, done and said. It is stored for good, so each field has a default."""

from msgspec import Struct

from ait.capture.transcript.events import Ending
from ait.concerns import Concern


class TurnFile(Struct, frozen=True):
    """All of a turn's edits to one file. The counts leave out blank lines, and what the transcript lacks."""

    path: str = ""
    """Relative to the agent's folder, if it lies there."""
    added: int = 0
    removed: int = 0


class TurnRun(Struct, frozen=True):
    """`kind` and `result` are plain text, so that a value from another release still opens."""

    kind: str = ""
    """A value of `RunKind`, such as `tests` or `lint`."""
    result: str = "unknown"
    """A value of `Result`, such as `passed` or `failed`."""
    command: str = ""
    line: int = 0
    whole: bool = False
    """No path or filter narrowed it."""
    failed: int = 0
    total: int | None = None
    quote: str = ""
    """The runner's own summary line."""


class Turn(Struct, frozen=True):
    """From one prompt to the next. Work that comes before any prompt is a turn too."""

    number: int = 1
    line: int = 0
    """Where it opens in the transcript."""
    last_line: int = 0
    began: float | None = None
    ended: float | None = None
    ending: Ending | None = None
    """None while it goes on, and if it stopped with neither a mark nor a last reply."""
    prompt: str = ""
    """With whatever the user typed while it was under way."""
    closing: str = ""
    """What the agent said after its work."""
    files: tuple[TurnFile, ...] = ()
    runs: tuple[TurnRun, ...] = ()
    concerns: tuple[Concern, ...] = ()
    """Those first raised in it that stood at its end."""
