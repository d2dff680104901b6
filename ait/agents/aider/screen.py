"""Aider's screen."""

from ait.capture.screen.style import Style

STYLE = Style(hides_prompt=True, line_prompt=r"(?:[\w-]+ ?){0,2}>(?: |$)")
