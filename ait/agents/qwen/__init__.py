"""Qwen Code."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Qwen Code",
    programs=("qwen",),
    folders=("@qwen-code/qwen-code",),
    title=r"(?:\S{1,2} )?Qwen - ",
    marks=r">_ Qwen Code|QWEN\.md files?\b",
    rule_files=("QWEN.md", "AGENTS.md"),
    settings_folder=".qwen",
    tested_versions=("0.24.4",),
    transcript_mark=r'\{\s*"(?:uuid|backgroundTurn)".*"(?:provenance|systemPayload|parts)"\s*:',
)
