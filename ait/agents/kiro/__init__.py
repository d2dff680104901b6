"""Kiro CLI."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Kiro CLI",
    programs=("kiro-cli", "kiro-cli-chat", "qchat"),
    verbs=("chat",),
    marks=r"Allow this action\? Use 't' to trust",
)
