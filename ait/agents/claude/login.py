"""Whose account a Claude Code uses, and where its requests go."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ait.errors import AitError
from ait.models.invocation import Account
from ait.models.project_settings import OF_THE_RUNTIME, at, read_or_empty

PROJECT_FILES = (".claude/settings.json", ".claude/settings.local.json")

_HARMLESS_SETTINGS = (
    r"\$\w+|//.*|_?comments?|permissions|hooks|disableAllHooks|sandbox|agent|(allowed|ignore)(Tools|Patterns)"
    r"|\w*[mM]cp\w*Servers|\w*Plugins|pluginConfigs|\w*Marketplaces|skill\w+|worktree|claudeMdExcludes"
    r"|model|(available|fallback|advisor)Models?|\w*[eE]ffortLevel|alwaysThinkingEnabled|fastMode\w*|ultracode"
    r"|\w*[sS]tatusLine|outputStyle|language|theme|tui|verbose|viewMode|editorMode|spinner\w+|show\w+|prefers\w+"
    r"|attribution|includeCoAuthoredBy|includeGitInstructions|respectGitignore|fileSuggestion|companyAnnouncements"
    r"|cleanupPeriodDays|plansDirectory|auto(Memory|Compact|Updates|Mode)\w*|teammateMode|default(Mode|Shell)"
    r"|promptSuggestionEnabled|promptCacheTtl|skip\w+Prompt|voice\w*"
)
_HARMLESS_VARIABLES = (
    r"ANTHROPIC_(\w+_)?MODEL|CLAUDE_(BASH|AUTOCOMPACT|PROJECT)_\w+|CLAUDE_ENV_FILE"
    r"|CLAUDE_CODE_(MAX_\w+|\w+_TOKENS|EFFORT_LEVEL|SUBAGENT_MODEL|EXPERIMENTAL_AGENT_TEAMS|TASK_LIST_ID|SHELL"
    r"|AUTO_COMPACT_WINDOW|NO_FLICKER|USE_POWERSHELL_TOOL|ENABLE_(TELEMETRY|TASKS)"
    r"|DISABLE_(NONESSENTIAL_TRAFFIC|AUTO_MEMORY|1M_CONTEXT|ADAPTIVE_THINKING|TERMINAL_TITLE|BACKGROUND_TASKS))"
)
# A variable outside the names that Claude Code and its clouds read is for the project's own commands.
_ITS_VARIABLES = rf"_?(ANTHROPIC|CLAUDE|AWS|AZURE|GOOGLE|GCLOUD|CLOUDSDK|CLOUD_ML|VERTEX)_\w+|{OF_THE_RUNTIME}"
HARMLESS = rf"{_HARMLESS_SETTINGS}|env\.({_HARMLESS_VARIABLES}|(?!({_ITS_VARIABLES})$)\w+)"

_CLOUDS = {
    "BEDROCK": "Bedrock",
    "MANTLE": "Bedrock",
    "VERTEX": "Vertex",
    "FOUNDRY": "Foundry",
    "ANTHROPIC_AWS": "Anthropic on AWS",
    "ANTHROPIC_GOOGLE_CLOUD": "Anthropic on Google Cloud",
    "GATEWAY": "your organisation's gateway",
}
_KEY = "ANTHROPIC_API_KEY"


def layers(account: Account) -> list[tuple[Path, dict[str, Any]]]:
    """The user's settings and the followed agent's --settings, weakest first, each with its folder."""
    own = account.folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
    found = [(own.parent, read_or_empty(own))] if "user" in account.flag("--setting-sources", "user") else []
    for source in account.flags.get("--settings", []):
        if source.lstrip().startswith("{"):
            try:
                found.append((Path(account.cwd), json.loads(source)))
            except ValueError as error:
                raise AitError("Claude Code's settings in --settings are not valid.") from error
        elif (file := Path(account.cwd, source)).is_file():
            found.append((file.parent, read_or_empty(file)))
        else:
            raise AitError(f"Cannot read {file}, which Claude Code was given as its settings.")
    return found


def settings(account: Account) -> dict[str, Any]:
    merged: dict[str, Any] = {"env": {}}
    for folder, layer in layers(account):
        if not isinstance(variables := layer.get("env", {}), dict):
            raise AitError(f"`env` in Claude Code's settings in {folder} is not a table.")
        merged |= layer | {"env": merged["env"] | variables}
    return merged


def endpoint(account: Account) -> str:
    env = _variables(account)
    return _cloud(env) or env.get("ANTHROPIC_BASE_URL") or "Anthropic"


def declined_key(account: Account) -> str:
    """The variable with a key that the user told Claude Code not to use. Headless, it would use it all the same."""
    key = str(_variables(account).get(_KEY, "")).strip()
    declined = at(_state(account), "customApiKeyResponses", "rejected") or ()
    return _KEY if key and key[-20:] in declined and "--bare" not in account.flags else ""


def has_subscription(account: Account) -> bool:
    env = _variables(account)
    if _cloud(env) or env.get("ANTHROPIC_AUTH_TOKEN") or settings(account).get("apiKeyHelper"):
        return False
    if env.get(_KEY) and not declined_key(account):
        return False
    login = at(_state(account), "oauthAccount")
    billing = (at(login, "billingType") or "subscription") if login else ""
    return bool(env.get("CLAUDE_CODE_OAUTH_TOKEN")) or "subscription" in billing


def _variables(account: Account) -> dict[str, Any]:
    return {**account.env, **settings(account)["env"]}


def _cloud(env: dict[str, Any]) -> str:
    chosen = (name for name in _CLOUDS if str(env.get(f"CLAUDE_CODE_USE_{name}")).lower() in ("1", "true", "yes", "on"))
    return _CLOUDS.get(next(chosen, ""), "")


def _state(account: Account) -> object:
    """What Claude Code remembers between runs. The file outgrows the limit for settings."""
    with suppress(OSError, ValueError):
        return json.loads((account.folder("CLAUDE_CONFIG_DIR", "") / ".claude.json").read_bytes())
    return None
