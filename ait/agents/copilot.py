"""Copilot CLI."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Copilot CLI",
    programs=("copilot",),
    folders=("@github/copilot",),
    verbs=(),
    title=".*GitHub Copilot$",
    marks=r"GitHub Copilot (?:CLI|v\d)|tell Copilot what|@ to mention files|/ commands · \? help",
)
