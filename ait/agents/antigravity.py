"""Antigravity."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Antigravity",
    programs=("agy",),
    marks=r"Antigravity CLI \d",
)
