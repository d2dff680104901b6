"""Where Gemini CLI keeps its hooks, and what it calls our events."""

import os
from pathlib import Path

from ait.hooks.settings import HookSettings


def _settings_file() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini" / "settings.json"


HOOKS = HookSettings(
    _settings_file,
    {"SessionStart": "start", "BeforeAgent": "prompt", "AfterAgent": "stop", "SessionEnd": "end"},
    timeout=5000,  # Milliseconds.
)
