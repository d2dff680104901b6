"""Goose's screen."""

from ait.capture.screen.style import Style

SCREEN = Style(
    heading="◆  ",
    hides_prompt=True,
    error="Ran into this error:|The error above was an exception",
    line_prompt=r"(?:\( O\)>|🪿)(?: |$)",
)
