"""Kimi Code's screen."""

from ait.capture.screen.style import Style

SCREEN = Style(hides_prompt=True)
