"""What a piece of text means, which a command and a screen each show in colours of their own."""

from enum import StrEnum


class Tone(StrEnum):
    PLAIN = "plain"
    STRONG = "strong"
    DIM = "dim"
    ACCENT = "accent"
    GOOD = "good"
    WARN = "warn"
    BAD = "bad"
    BUSY = "busy"


CODE = Tone.BUSY
Piece = tuple[str, Tone]
