"""Mistral Vibe's screen."""

from ait.capture.screen.style import Style

STYLE = Style(margin=1, overlays=False)
