"""Crush."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Crush",
    programs=("crush",),
    folders=("@charmland/crush",),
    title="crush ",
    marks="Charm™",
)
