"""Kimi Code."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Kimi Code",
    programs=("kimi", "kimi-cli", "kimi code"),
    marks="Welcome to Kimi",
)
