"""Kilo Code."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Kilo Code",
    programs=("kilo", "kilocode"),
    folders=("@kilocode/cli",),
    verbs=("run", "attach"),
)
