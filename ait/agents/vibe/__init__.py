"""Mistral Vibe."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Mistral Vibe",
    programs=("vibe",),
    marks=r"Mistral Vibe v\d",
)
