"""Fact checks: what an agent says, compared with what it did. They need no model.

`checker` follows a conversation. It turns each tool call into `acts`, with the help of `commands` and `edits`, and each
turn's replies into a `summary`, with the help of `language`. The `rules` judge these against the `past`, which is
what is remembered of the past, and their findings wait in `standing` until a later step withdraws them.
"""

from ait.checks.checker import Checker

__all__ = ["Checker"]
