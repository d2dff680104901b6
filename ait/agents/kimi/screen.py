"""Kimi Code's screen."""

from ait.capture.screen.style import Style

STYLE = Style(hides_prompt=True)
