"""Codex."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Codex",
    programs=("codex",),
    folders=("@openai/codex", "Caskroom/codex"),
    title=r"\[ [!.] \] Action Required",
    marks=(
        r"OpenAI Codex|Welcome to Codex|Ask Codex to|tell Codex what|^  Implement this plan\?$|⏎ send"
        r"|^› .*\n(?:.*\n){1,4}  (?:\d+% context left|(?i:gpt)-\d)"
    ),
    rule_files=("AGENTS.md",),
    settings_folder=".codex",
    # One daemon runs every pane's commands. Its TMUX_PANE and its parent are those of the first Codex started.
    session_variable="CODEX_THREAD_ID",
    tested_versions=("0.177.4",),
)
