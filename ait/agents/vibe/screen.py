"""Mistral Vibe's screen."""

from ait.capture.screen.style import Style

SCREEN = Style(margin=1, overlays=False)
