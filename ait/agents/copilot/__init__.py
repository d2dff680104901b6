"""Copilot CLI."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Copilot CLI",
    programs=("copilot",),
    folders=("@github/copilot",),
    verbs=(),
    title=".*GitHub Copilot$",
    marks=r"GitHub Copilot (?:CLI|v\d)|tell Copilot what|@ to mention files|/ commands · \? help",
    rule_files=(".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    settings_folder=".copilot",
    transcript_mark=r'.*"type"\s*:\s*"(?:session\.(?:start|resume)|(?:user|assistant)\.message)"',
    tested_versions=("1.0.102",),
)
