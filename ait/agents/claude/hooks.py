"""Where Claude Code keeps its hooks, and what it calls our events."""

import os
from pathlib import Path

from ait.hooks.settings import HookSettings


def _settings_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json"


HOOKS = HookSettings(
    _settings_file,
    {"SessionStart": "start", "UserPromptSubmit": "prompt", "Stop": "stop", "SessionEnd": "end"},
    timeout=5,  # Seconds.
)
