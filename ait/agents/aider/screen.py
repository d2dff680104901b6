"""Aider's screen."""

from ait.capture.screen.style import Style

SCREEN = Style(hides_prompt=True, line_prompt=r"(?:[\w-]+ ?){0,2}>(?: |$)")
