"""Where Gemini CLI keeps its hooks, and what it calls our events."""

import os
from pathlib import Path

EVENTS = {"SessionStart": "start", "BeforeAgent": "prompt", "AfterAgent": "stop", "SessionEnd": "end"}
TIMEOUT = 5000
"""Milliseconds."""


def settings_file() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini" / "settings.json"
