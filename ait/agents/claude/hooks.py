"""Where Claude Code keeps its hooks, and what it calls our events."""

import os
from pathlib import Path

EVENTS = {"SessionStart": "start", "UserPromptSubmit": "prompt", "Stop": "stop", "SessionEnd": "end"}
TIMEOUT = 5
"""Seconds."""


def settings_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json"
