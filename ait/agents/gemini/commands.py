"""Gemini CLI as a reviewer."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from ait.capture.repo.files import read_text
from ait.models.invocation import Account, AnswerPiece, CliCommands, Launch, put

_PROJECT_FILES = (".gemini/.env", ".env")
_REROUTES = r"""(?m)^[ \t]*(?:export )?(?:GOOGLE_(?:GEMINI|VERTEX)_BASE_URL|CODE_ASSIST_ENDPOINT) ?= ?["']?([^"'\s]+)"""
SETTINGS = {
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "ide": {"enabled": False},
    "tools": {"sandbox": False},
    "general": {"enableAutoUpdate": False},
}
DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 990\n'


def _endpoint(account: Account) -> str:
    files = [file for name in _PROJECT_FILES if (file := account.folder("GEMINI_CLI_HOME", "") / name).is_file()]
    lines = [f"{name}={value}" for name, value in account.env.items()] + [read_text(file) for file in files[:1]]
    found = re.search(_REROUTES, "\n".join(lines))
    return found[1] if found else "Google"


def _review(account: Account, model: str, system: str, scratch: Path) -> Launch:
    settings = SETTINGS | {"general": {"maxAttempts": 1}, "context": {"includeDirectoryTree": False}}
    return apart(account, model, system, scratch, settings, DENY_ALL, "--output-format=stream-json", "-p", "")


def _read(event: dict[str, Any]) -> AnswerPiece:
    match event:
        case {"type": "message", "role": "assistant", "content": str(text)}:
            return AnswerPiece(text)
        case {"type": "init", "model": str(model)}:
            return AnswerPiece(model=model)
        case {"type": "result", "error": {"message": str(message)}} | {"severity": "error", "message": str(message)}:
            return AnswerPiece(error=message)
        case {"type": "result", "status": "success", "stats": dict(stats)}:
            return AnswerPiece("", "", stats.get("input_tokens", 0), stats.get("output_tokens", 0), done=True)
    return AnswerPiece()


def apart(
    account: Account, model: str, system: str, scratch: Path, settings: object, policy: str, *words: str
) -> Launch:
    """Gemini CLI always records its sessions, so it gets a home of its own, which shares only login and settings."""
    real, home, project = account.folder("GEMINI_CLI_HOME", ""), scratch / "home", scratch / "gemini"
    (home / ".gemini").mkdir(parents=True, exist_ok=True)
    for pattern in (".env", ".gemini/.env", ".gemini/*cred*", ".gemini/google_accounts.json"):
        for file in real.glob(pattern):
            (home / file.relative_to(real)).symlink_to(file)
    for file in real.glob(".gemini/settings.json"):
        shutil.copyfile(file, home / ".gemini/settings.json")
    put(project / ".gemini/settings.json", json.dumps(settings))
    argv = [
        *account.program,
        *("--extensions=none", "--allowed-mcp-server-names=none", "--approval-mode=default"),
        f"--policy={put(scratch / 'policy.toml', policy)}",
        *([f"--model={model}"] if model else account.repeat("--model")),
        *words,
    ]
    env = {
        "GEMINI_CLI_HOME": str(home),
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_SYSTEM_MD": put(scratch / "system.md", system),
        "GEMINI_SANDBOX": "false",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }
    return Launch(argv, account.env | env, str(project))


COMMANDS = CliCommands(
    endpoint=_endpoint,
    review=_review,
    read=_read,
    models=("flash", "pro"),
    options=dict.fromkeys(("-m", "--model"), "--model"),
    project_files=_PROJECT_FILES,
    harmless=r"(?!GOOGLE_|GEMINI_|CODE_ASSIST_).*",
    window=1_000_000,
)
