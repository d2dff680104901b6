"""Aider."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Aider",
    programs=("aider",),
    marks=r"^Aider v\d|\(Y\)es/\(N\)o|^Tokens: .* sent, .* received",
)
