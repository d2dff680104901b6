"""Gemini CLI."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Gemini CLI",
    programs=("gemini",),
    folders=("@google/gemini-cli",),
    title="◇ +Ready|✦ +Working|✋ +Action Required|Gemini - ",
    marks=r"Gemini CLI v\d|GEMINI\.md files?\b|sandbox.* gemini-\d|workspace \(/directory\)",
    rule_files=("GEMINI.md",),
    settings_folder=".gemini",
    tested_versions=("0.72.0",),
)
