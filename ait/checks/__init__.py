"""Fact checks: what an agent says, compared with what it did. They need no model.

`checker` feeds a conversation to `ait.facts`, and reads the user's instructions and the agent's `closing` words with
the help of `language`. The `rules` judge each command, edit and closing in that `context`, and their findings wait
in `standing` until later news settles them.
"""

from ait.checks.checker import Checker

__all__ = ["Checker"]
