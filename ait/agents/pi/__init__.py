"""pi."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "pi",
    programs=("pi",),
    folders=("@mariozechner/pi-coding-agent", "@earendil-works/pi-coding-agent"),
    title="π - ",
    marks=r"^ *pi v\d",
    rule_files=("AGENTS.override.md", "AGENTS.md", "CLAUDE.md"),
    settings_folder=".pi",
    tested_versions=("1.11.0",),
    transcript_mark=r'\{\s*"type"\s*:\s*"session"\s*,.*"cwd"\s*:',
)
