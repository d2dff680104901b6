"""Droid."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Droid",
    programs=("droid",),
    folders=("@factory/cli",),
)
