"""Codex as a reviewer."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from ait.models.invocation import Account, AnswerPiece, CliCommands, Launch, put
from ait.models.project_settings import at, read_or_empty

_ACCOUNT_KEY = re.compile(r"\s*(model(_providers?)?|profile|\w+_base_url|oss_provider|forced_\w+|cli_auth_\w+)\s*[.=]")
# Set by -c, because --disable fails on a feature that the installed version does not know.
_FEATURES_OFF = (
    "hooks plugins apps multi_agent multi_agent_v2 memories goals image_generation browser_use computer_use"
    " shell_tool unified_exec view_image sleep_tool shell_snapshot unbounded_connection_retries"
    " fast_mode ultrafast_mode"
)
_TOP_EFFORTS = ("xhigh", "max", "ultra")
_HARMLESS = (
    r"model|review_model|(model|plan_mode)_reasoning_\w+|model_(verbosity|context_window|auto_compact_token_limit)"
    r"|service_tier|personality|approvals?_\w+|sandbox_\w+|(default_)?permissions|allow_login_shell|projects"
    r"|shell_environment_policy|mcp_servers|tools|tool_output_token_limit|web_search|features|hooks|notify|agents"
    r"|skills|apps|plugins|memories|project_(doc|root)_\w+|(developer_)?instructions|model_instructions_file"
    r"|compact_prompt|tui|history|file_opener|\w+_agent_reasoning|notice|windows|suppress_unstable_features_warning"
)


def _endpoint(account: Account) -> str:
    if "--oss" in account.flags:
        return account.flag("--local-provider", "a local model server")
    users, provider = layers(account), _provider(account)
    url = _last(users, "model_providers", provider, "base_url")
    return url or (_last(users, "openai_base_url") or "OpenAI" if provider == "openai" else provider)


def _review(account: Account, model: str, system: str, scratch: Path) -> Launch:
    argv = [*account.program, "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules"]
    argv += without_tools(account, model, system, scratch)
    env = {name: value for name, value in account.env.items() if name != _unused_key(account)}
    # With no place to run in, its patch tool cannot tell whether a file holds a guessed line.
    return Launch([*argv, "-"], env | {"CODEX_EXEC_SERVER_URL": "none"}, str(scratch))


def _unused_key(account: Account) -> str:
    """Only `codex exec` lets this key outrank the login that the followed agent uses."""
    return "CODEX_API_KEY" if account.cwd and _provider(account) == "openai" and _login(account) else ""


def _provider(account: Account) -> str:
    return _last(layers(account), "model_provider") or "openai"


def _login(account: Account) -> dict[str, Any]:
    return read_or_empty(_home(account) / "auth.json")


def _prepaid(account: Account) -> bool:
    if "--oss" in account.flags:
        return True
    provider = _provider(account)
    uses_login = provider == "openai" or _last(layers(account), "model_providers", provider, "requires_openai_auth")
    if not uses_login or (account.env.get("CODEX_API_KEY") and not _unused_key(account)):
        return False
    login = _login(account)
    return login.get("auth_mode") == "chatgpt" or not login.get("OPENAI_API_KEY")


def _read(event: dict[str, Any]) -> AnswerPiece:
    match event:
        case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
            return AnswerPiece(text, whole=text)  # Of several messages, the last is the answer.
        case {"type": "turn.completed", "usage": dict(usage)}:
            return AnswerPiece("", "", usage.get("input_tokens", 0), usage.get("output_tokens", 0), done=True)
        case {"type": "turn.failed", "error": {"message": str(message)}}:
            return AnswerPiece(limited=True) if "max_output_tokens" in message else AnswerPiece(error=message)
    return AnswerPiece()


def without_tools(
    account: Account, model: str, system: str, scratch: Path, servers: dict[str, Any] | None = None
) -> list[str]:
    """The options that leave it no tool but those of `servers`, and no paid extra."""
    users = layers(account)
    theirs = {name: {"enabled": False} for layer in users for name in layer.get("mcp_servers", ())}
    settings: dict[str, object] = {
        "model_instructions_file": put(scratch / "system.md", system),
        "project_doc_max_bytes": 0,
        "include_environment_context": False,
        "include_permissions_instructions": False,
        "skills": {"include_instructions": False},
        "approval_policy": "never",
        "notify": [],
        "agents": {"enabled": False},
        "web_search": "disabled",
        "service_tier": "default",
        "features": dict.fromkeys(_FEATURES_OFF.split(), False),
        "mcp_servers": theirs | (servers or {}),
    }
    if _last(users, "model_reasoning_effort") in _TOP_EFFORTS:
        settings["model_reasoning_effort"] = "high"
    return [
        "--sandbox=read-only",
        *account.repeat("--profile", "--oss", "--local-provider"),
        *([f"--model={model}"] if model else account.repeat("--model")),
        *(f"--config={override}" for override in _overrides(account)),
        *(f"--config={name}={toml(value)}" for name, value in settings.items()),
    ]


def _home(account: Account) -> Path:
    return account.folder("CODEX_HOME", ".codex")


def _overrides(account: Account) -> list[str]:
    return list(filter(_ACCOUNT_KEY.match, account.flags.get("--config", ())))


def layers(account: Account) -> list[dict[str, Any]]:
    """The machine's settings, the user's, the profile's and the overrides, weakest first."""
    own = (_home(account) / name for name in ("config.toml", f"{account.flag('--profile')}.config.toml"))
    found = [read_or_empty(file) for file in (Path("/etc/codex/config.toml"), *own)]
    for override in _overrides(account):
        try:
            found.append(tomllib.loads(override))
        except tomllib.TOMLDecodeError:  # Codex takes such a value as a plain string.
            key, _, value = override.partition("=")
            found.append(tomllib.loads(f"{key}={toml(value)}"))
    return found


def _last(settings: list[dict[str, Any]], *path: str) -> str:
    return next((str(value) for layer in reversed(settings) if (value := at(layer, *path))), "")


def toml(value: object) -> str:
    """JSON is TOML too, but for its tables."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{toml(key)}={toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


COMMANDS = CliCommands(
    endpoint=_endpoint,
    review=_review,
    read=_read,
    prepaid=_prepaid,
    own_model=lambda account: account.flag("--model") or _last(layers(account), "model"),
    options={
        **dict.fromkeys(("-m", "--model"), "--model"),
        **dict.fromkeys(("-p", "--profile"), "--profile"),
        **dict.fromkeys(("-c", "--config"), "--config"),
        "--local-provider": "--local-provider",
    },
    switches=("--oss",),
    remote=("--remote", "--cloud"),
    project_files=(".codex/config.toml",),
    harmless=_HARMLESS,
    needs="0.152",
    window=128_000,
)
