"""Auggie."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Auggie",
    programs=("auggie",),
    folders=("@augmentcode/auggie",),
)
