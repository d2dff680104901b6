"""Fact checks: the few things that are plainly wrong in what an agent did. They need no model.

`checker` feeds a conversation to `ait.facts`. The `rules` judge each command, edit and closing, and their findings
wait in `standing` until later acts settle them. Words, which `language` reads, only set how loud a finding is.
"""

from ait.checks.checker import Checker

__all__ = ["Checker"]
