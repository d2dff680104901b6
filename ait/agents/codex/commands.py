"""Codex as a reviewer."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from ait.capture.repo.files import read_text
from ait.errors import AitError
from ait.models.invocation import Account, AnswerPiece, CliCommands, Launch, put

_ACCOUNT_KEY = re.compile(r"\s*(model|model_providers?|\w+_base_url|oss_provider|forced_\w+|cli_auth_\w+)\s*[.=]")
# Set by -c, because --disable fails on a feature that the installed version does not know.
NEVER = "hooks plugins apps multi_agent multi_agent_v2 memories goals image_generation browser_use computer_use"
_NOT_IN_A_REVIEW = "shell_tool unified_exec view_image sleep_tool shell_snapshot unbounded_connection_retries"


def _endpoint(account: Account) -> str:
    if "--oss" in account.flags:
        return account.flag("--local-provider", "a local model server")
    layers = _layers(account)
    provider = _last(layers, "model_provider") or "openai"
    url = _last(layers, "model_providers", provider, "base_url")
    return url or (_last(layers, "openai_base_url") or "OpenAI" if provider == "openai" else provider)


def _review(account: Account, model: str, system: str, scratch: Path) -> Launch:
    settings = {
        "model_instructions_file": put(scratch / "system.md", system),
        "project_doc_max_bytes": 0,
        "include_environment_context": False,
        "include_permissions_instructions": False,
        "skills": {"include_instructions": False},
    }
    argv = [*account.program, "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules"]
    argv += read_only(account, model, f"{NEVER} {_NOT_IN_A_REVIEW}", settings)
    return Launch([*argv, "-"], account.env, str(scratch))


def _read(event: dict[str, Any]) -> AnswerPiece:
    match event:
        case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
            return AnswerPiece(text, whole=text)  # Of several messages, the last is the answer.
        case {"type": "turn.completed", "usage": dict(usage)}:
            return AnswerPiece("", "", usage.get("input_tokens", 0), usage.get("output_tokens", 0), done=True)
        case {"type": "turn.failed", "error": {"message": str(message)}}:
            return AnswerPiece(limited=True) if "max_output_tokens" in message else AnswerPiece(error=message)
    return AnswerPiece()


def read_only(account: Account, model: str, features_off: str, settings: dict[str, Any]) -> list[str]:
    servers = {name for layer in _layers(account) for name in layer.get("mcp_servers", ())}
    settings = settings | {
        "approval_policy": "never",
        "notify": [],
        "agents": {"enabled": False},
        "web_search": "disabled",
        "features": dict.fromkeys(features_off.split(), False),
        "mcp_servers": {name: {"enabled": False} for name in sorted(servers)},
    }
    return [
        "--sandbox=read-only",
        *account.repeat("--profile", "--oss", "--local-provider"),
        *([f"--model={model}"] if model else account.repeat("--model")),
        *(f"--config={override}" for override in _overrides(account)),
        *(f"--config={name}={toml(value)}" for name, value in settings.items()),
    ]


def home(account: Account) -> Path:
    return account.folder("CODEX_HOME", ".codex")


def _overrides(account: Account) -> list[str]:
    return list(filter(_ACCOUNT_KEY.match, account.flags.get("--config", ())))


def _layers(account: Account) -> list[dict[str, Any]]:
    """The user's settings, the profile's and the overrides, weakest first."""
    layers = []
    for file in (home(account) / "config.toml", home(account) / f"{account.flag('--profile')}.config.toml"):
        try:
            layers.append(tomllib.loads(read_text(file)) if file.exists() else {})
        except tomllib.TOMLDecodeError as error:
            raise AitError(f"{file} is not valid TOML: {error}.") from error
    for override in _overrides(account):
        try:
            layers.append(tomllib.loads(override))
        except tomllib.TOMLDecodeError:  # Codex takes such a value as a plain string.
            key, _, value = override.partition("=")
            layers.append(tomllib.loads(f"{key}={toml(value)}"))
    return layers


def _last(layers: list[dict[str, Any]], *path: str) -> str:
    values: list[Any] = layers
    for key in path:
        values = [value[key] for value in values if isinstance(value, dict) and key in value]
    return str(values[-1]) if values else ""


def toml(value: object) -> str:
    """JSON is TOML too, but for its tables."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{toml(key)}={toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


COMMANDS = CliCommands(
    endpoint=_endpoint,
    review=_review,
    read=_read,
    options={
        **dict.fromkeys(("-m", "--model"), "--model"),
        **dict.fromkeys(("-p", "--profile"), "--profile"),
        **dict.fromkeys(("-c", "--config"), "--config"),
        "--local-provider": "--local-provider",
    },
    switches=("--oss",),
    remote=("--remote", "--cloud"),
    project_files=(".codex/config.toml",),
    harmless=r"(?!.*(model_provider|base_url)).*",
    window=128_000,
)
