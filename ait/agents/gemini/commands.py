"""Gemini CLI as a reviewer."""

import json
import re
from pathlib import Path
from typing import Any

from ait.capture.repo.files import read_text
from ait.models.invocation import Account, AnswerPiece, CliCommands, Launch, put
from ait.models.project_settings import OF_THE_RUNTIME, at, read_or_empty

_VARIABLE_FILES = (".gemini/.env", ".env")
_HARMLESS_SETTINGS = (
    r"\$schema|general|output|ui|ide|privacy|model|context|contextManagement|tools|mcp|mcpServers|useWriteTodos"
    r"|skills|hooks|hooksConfig|telemetry|policyPaths|experimental\.(enableAgents|plan|worktrees|skills|jitContext)"
    r"|security\.(folderTrust|disableYoloMode|enablePermanentToolApproval|environmentVariableRedaction)"
    r"|advanced\.(autoConfigureMemory|bugCommand)|theme|contextFileName|fileFiltering|(core|exclude)Tools|checkpointing"
)
_HARMLESS_VARIABLES = r"GEMINI_(MODEL|SANDBOX|SYSTEM_MD)|GOOGLE_(CLIENT|OAUTH|MAPS|ANALYTICS|REDIRECT|CALLBACK)_\w+"
# A variable outside the names that Gemini CLI and Google's libraries read is the project's own.
_ITS_VARIABLES = rf"(GEMINI|GOOGLE|GCLOUD|GCE|CLOUDSDK|CLOUD_SHELL|CODE_ASSIST)\w*|{OF_THE_RUNTIME}"
_HARMLESS = rf"{_HARMLESS_SETTINGS}|{_HARMLESS_VARIABLES}|(?!({_ITS_VARIABLES})$)[A-Z_][A-Z0-9_]*"
_REROUTES = r"""(?m)^[ \t]*(?:export )?(?:GOOGLE_(?:GEMINI|VERTEX)_BASE_URL|CODE_ASSIST_ENDPOINT) ?= ?["']?([^"'\s]+)"""
_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "context": {"includeDirectoryTree": False},
    "ide": {"enabled": False},
    "tools": {"sandbox": False},
    "general": {"enableAutoUpdate": False},
}
_DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 990\n'


def _endpoint(account: Account) -> str:
    files = [file for name in _VARIABLE_FILES if (file := account.folder("GEMINI_CLI_HOME", "") / name).is_file()]
    lines = [f"{name}={value}" for name, value in account.env.items()] + [read_text(file) for file in files[:1]]
    found = re.search(_REROUTES, "\n".join(lines))
    return found[1] if found else "Google"


def _own_settings(account: Account) -> dict[str, Any]:
    return read_or_empty(account.folder("GEMINI_CLI_HOME", "") / ".gemini/settings.json")


def _has_google_login(account: Account) -> bool:
    return bool(at(_own_settings(account), "security", "auth", "selectedType") == "oauth-personal")


def _shared(settings: dict[str, Any]) -> dict[str, Any]:
    """No folder to read, no tool or policy, no paid credits once the quota is used up, and no priority tier."""
    granting = ("context", "tools", "mcp", "mcpServers", "policyPaths", "adminPolicyPaths")
    kept = {name: value for name, value in settings.items() if name not in granting}
    vertex = {name: value for name, value in (at(settings, "billing", "vertexAi") or {}).items() if value != "priority"}
    return kept | {"billing": {"overageStrategy": "never", "vertexAi": vertex}}


def _review(account: Account, model: str, system: str, scratch: Path) -> Launch:
    words = ("--allowed-mcp-server-names=none", "--output-format=stream-json", "-p", "")
    return apart(account, model, system, scratch, {"general": {"maxAttempts": 1}}, "", *words)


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
    account: Account, model: str, system: str, scratch: Path, settings: dict[str, Any], allowed: str, *words: str
) -> Launch:
    """Gemini CLI always records its sessions, so it gets a home of its own, which shares only login and settings."""
    real, home, project = account.folder("GEMINI_CLI_HOME", ""), scratch / "home", scratch / "gemini"
    (home / ".gemini").mkdir(parents=True, exist_ok=True)
    for pattern in (".env", ".gemini/.env", ".gemini/*cred*", ".gemini/google_accounts.json"):
        for file in real.glob(pattern):
            (home / file.relative_to(real)).symlink_to(file)
    put(home / ".gemini/settings.json", json.dumps(_shared(_own_settings(account))))
    put(project / ".gemini/settings.json", json.dumps(_SETTINGS | settings))
    argv = [
        *account.program,
        *("--extensions=none", "--approval-mode=default"),
        f"--policy={put(scratch / 'policy.toml', _DENY_ALL + allowed)}",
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
    prepaid=_has_google_login,
    models=("flash", "pro"),
    options=dict.fromkeys(("-m", "--model"), "--model"),
    project_files=(*_VARIABLE_FILES, ".gemini/settings.json"),
    harmless=_HARMLESS,
    window=1_000_000,
)
