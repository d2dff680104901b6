"""Amp."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Amp",
    programs=("amp",),
    folders=("@sourcegraph/amp", "@ampcode/cli"),
    verbs=("threads", "t"),
    marks="Welcome to Amp",
)
