"""opencode."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "opencode",
    programs=("opencode",),
    folders=("opencode-ai", ".opencode/bin"),
    title=r"OpenCode$|OC \| ",
    marks=r"╹▀▀▀.*\n.*ctrl\+p|△ Permission required|▣  \w+ · ",
    rule_files=("AGENTS.md",),
    settings_folder=".opencode",
)
