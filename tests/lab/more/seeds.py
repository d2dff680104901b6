"""Settings for the CLIs of this folder's `package.json`, as in `tests/lab/seeds.py`."""

import os

from tests.lab.seeds import PROJECT, seed_opencode, write
from tests.support.model_server import KEY

PREFIX = "/opt/agents/more"
# With these arguments, a CLI asks for no approval.
UNASKED = {"copilot": ["--allow-all-tools"], "opencode2": ["--auto"], "pi": [], "qwen": ["--approval-mode", "yolo"]}


def _path():
    """Only these CLIs see their Node, and the `opencode` that is version 2."""
    return {"PATH": f"{PREFIX}/node_modules/.bin:{PREFIX}/node/bin:{os.environ['PATH']}"}


def seed_copilot(home, url, trusted, _with_hooks):
    write(home / ".copilot/config.json", {"trustedFolders": [str(home / PROJECT)] if trusted else []})
    return _path() | {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": "mock-1",
    }


def seed_opencode2(home, url, trusted, with_hooks):
    return _path() | seed_opencode(home, url, trusted, with_hooks)


def seed_pi(home, url, _trusted, _with_hooks):
    provider = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": KEY, "models": [{"id": "mock-1"}]}
    write(home / ".pi/agent/models.json", {"providers": {"mock": provider}})
    write(home / ".pi/agent/settings.json", {"defaultProvider": "mock", "defaultModel": "mock-1"})
    return _path() | {"PI_OFFLINE": "1"}


def seed_qwen(home, url, _trusted, _with_hooks):
    write(
        home / ".qwen/settings.json",
        {
            "general": {"enableAutoUpdate": False},
            # Each would ask the model more after every turn.
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False, "enableAutoSkill": False},
            "ui": {"enableFollowupSuggestions": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "openai"}},
            "tools": {"approvalMode": "default"},
            "permissions": {"allow": ["Bash(python3 build.py)", "Bash(python3 -m unittest)"]},
        },
    )
    return _path() | {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "mock-1"}


SEEDERS = {"copilot": seed_copilot, "opencode2": seed_opencode2, "pi": seed_pi, "qwen": seed_qwen}
