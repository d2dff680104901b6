"""Gemini CLI as a reviewer and as a shadow."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from ait.capture.repo.files import read_text
from ait.models.invocation import SHADOW_COMMANDS, Account, AnswerPiece, CliCommands, Launch, Shadowing, put

_PROJECT_FILES = (".gemini/.env", ".env")
_REROUTES = r"""(?m)^[ \t]*(?:export )?(?:GOOGLE_(?:GEMINI|VERTEX)_BASE_URL|CODE_ASSIST_ENDPOINT) ?= ?["']?([^"'\s]+)"""
_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "ide": {"enabled": False},
    "tools": {"sandbox": False},
    "general": {"enableAutoUpdate": False},
}
_DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 990\n'
_ALLOW_READING = f"""
[[rule]]
toolName = ["read_file", "grep_search", "glob", "list_directory"]
decision = "allow"
priority = 995

[[rule]]
toolName = "run_shell_command"
commandRegex = '({"|".join(SHADOW_COMMANDS)})[ \\w=-]*"'
decision = "allow"
priority = 995

[[rule]]
toolName = "read_file"
argsPattern = '[/"]\\.env'
decision = "deny"
priority = 999
"""


def _endpoint(account: Account) -> str:
    files = [file for name in _PROJECT_FILES if (file := account.folder("GEMINI_CLI_HOME", "") / name).is_file()]
    lines = [f"{name}={value}" for name, value in account.env.items()] + [read_text(file) for file in files[:1]]
    found = re.search(_REROUTES, "\n".join(lines))
    return found[1] if found else "Google"


def _review(account: Account, model: str, system: str, scratch: Path) -> Launch:
    settings = _SETTINGS | {"general": {"maxAttempts": 1}, "context": {"includeDirectoryTree": False}}
    return _apart(account, model, system, scratch, settings, _DENY_ALL, "--output-format=stream-json", "-p", "")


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


def _shadow(account: Account, model: str, job: Shadowing) -> Launch:
    # The project is only an added folder, whose settings are not read. Trusting it spares the user a dialog.
    put(job.scratch / "home/.gemini/trustedFolders.json", json.dumps({job.project: "TRUST_FOLDER"}))
    settings = _SETTINGS | {"context": {"includeDirectories": [job.project]}}
    return _apart(
        account, model, job.instructions, job.scratch, settings, _DENY_ALL + _ALLOW_READING, "-i", job.opening
    )


def _apart(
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
    shadow=_shadow,
    models=("flash", "pro"),
    options=dict.fromkeys(("-m", "--model"), "--model"),
    project_files=_PROJECT_FILES,
    reroutes=_REROUTES,
)
