"""Claude Code."""

from ait.capture.plugins import Profile

PROFILE = Profile(
    "Claude Code",
    programs=("claude", "claude-code"),
    folders=("@anthropic-ai/claude-code", "claude/versions", "Caskroom/claude-code"),
    title="✳ |. Claude Code",
    marks=(
        r"Claude Code v\d|Welcome to Claude Code|^ *(?:⏵⏵|⏸) .* on\b|^⏺ |⎿ +(?:Tip:|Interrupted|API Error)"
        r"|[Tt]ell Claude what|^ Bash command$"
        r"|^ Files here can run code without asking|^ (?i:tab to amend · esc to cancel|esc to cancel · tab to amend)"
        r"|^[✢✳✶✻✽] \w+(?:…| for \d).*\n(?:.*\n){0,4}[─╭]"
        r"|^(?:❯|│ >).*\n[─╰].*\n  (?:\? for shortcuts|esc to interrupt)"
    ),
    rule_files=("CLAUDE.md", ".claude/CLAUDE.md"),
    settings_folder=".claude",
    tested_versions=("2.1.358",),
)
