"""Goose."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Goose",
    programs=("goose",),
    verbs=("session", "s", "run"),
    marks=r"^\( O\)>|goose is (?:running|ready)",
)
