"""Kiro CLI's screen, which was Amazon Q's. Its classic interface prints line by line."""

from ait.capture.screen.style import Style

SCREEN = Style(hides_prompt=True, error=r"(?:Amazon Q|Kiro) is having trouble|Monthly request limit")
