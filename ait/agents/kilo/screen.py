"""Kilo Code's screen, which is built on opencode's."""

from ait.agents.opencode.screen import SCREEN

__all__ = ["SCREEN"]
