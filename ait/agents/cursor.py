"""Cursor."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Cursor",
    programs=("cursor-agent",),
    folders=("cursor-agent/versions",),
    marks="^ *Cursor Agent$|→ (?:Add a follow-up|Plan, search, build)",
)
