"""Cline."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Cline",
    programs=("cline",),
)
