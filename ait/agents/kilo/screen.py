"""Kilo Code's screen, which is built on opencode's."""

from ait.agents.opencode.screen import STYLE

__all__ = ["STYLE"]
