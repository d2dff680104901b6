"""opencode."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "opencode",
    programs=("opencode",),
    folders=("opencode-ai", "@opencode/cli", ".opencode/bin"),
    title=r"OpenCode$|OC \| ",
    marks=r"╹▀▀▀.*\n.*ctrl\+p|△ Permission required|▣  \w+ · ",
    rule_files=("AGENTS.md",),
    settings_folder=".opencode",
    session_variable="OPENCODE_SESSION_ID",
    tested_versions=("1.19.5", "2.2.5"),
)
