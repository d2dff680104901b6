"""Crush's screen."""

from ait.capture.screen.style import Style

# Its dialogs float over the conversation, with hatching after the title.
SCREEN = Style(floating=r"(?:.*│ +)?[A-Z][\w ]{2,30} ╱{3}")
