"""Claude Code as a reviewer."""

import json
from pathlib import Path
from typing import Any

from ait.agents.claude import login
from ait.models.invocation import Account, AnswerPiece, CliCommands, Launch, put

_ENVIRONMENT = {
    # Otherwise "@path" in a transcript would attach that file, unmasked.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    # These cost extra, even under a subscription.
    "CLAUDE_CODE_DISABLE_FAST_MODE": "1",
    "CLAUDE_CODE_DISABLE_ADVISOR_TOOL": "1",
    "FORCE_PROMPT_CACHING_5M": "1",
}
_IN_A_REVIEW = {
    # No later request would read what this one paid to write.
    "DISABLE_PROMPT_CACHING": "1",
    # One retry lets it renew an expired login.
    "CLAUDE_CODE_MAX_RETRIES": "1",
}
_GRANTING = ("permissions", "hooks", "sandbox", "agent", "enabledPlugins", "statusLine", "outputStyle")
_EXTRAS = ("fastMode", "ultracode", "advisorModel", "promptCacheTtl", "modelSettings")
_TOP_EFFORTS = ("xhigh", "max")


def _review(account: Account, model: str, system: str, scratch: Path) -> Launch:
    return restricted(
        account,
        model,
        scratch,
        _IN_A_REVIEW,
        *("-p", "--output-format=stream-json", "--verbose", "--include-partial-messages"),
        *("--no-session-persistence", "--safe-mode", "--disable-slash-commands"),
        *("--system-prompt-file", put(scratch / "system.md", system)),
    )


def _read(event: dict[str, Any]) -> AnswerPiece:
    match event:
        case {"type": "stream_event", "event": {"delta": {"text": str(text)}}}:
            return AnswerPiece(text)
        case {"type": "stream_event", "event": {"delta": {"thinking": _}}}:
            return AnswerPiece(thinking=True)
        case {"type": "system", "subtype": "init", "model": str(model)}:
            return AnswerPiece(model=model, billed=event.get("apiKeySource", "none") != "none")
        case {"type": "rate_limit_event", "rate_limit_info": {"isUsingOverage": True}}:
            return AnswerPiece(billed=True)
        case {"type": "result", "is_error": True} if event.get("api_error") != "max_output_tokens":
            return AnswerPiece(error=str(event.get("result") or event.get("errors") or event.get("subtype")))
        case {"type": "result"}:
            usage = event.get("usage", {})
            limited = bool(event.get("is_error")) or event.get("stop_reason") in ("max_tokens", "refusal")
            return AnswerPiece(
                input_tokens=sum(
                    usage.get(f"{kind}input_tokens", 0) for kind in ("", "cache_read_", "cache_creation_")
                ),
                output_tokens=usage.get("output_tokens", 0),
                cost=event.get("total_cost_usd"),
                # A retry that does not stream shows only here. After several turns, this is only the last.
                whole=event.get("result", "") if event.get("num_turns", 1) == 1 and not limited else "",
                done=True,
                limited=limited,
            )
    return AnswerPiece()


def restricted(
    account: Account, model: str, scratch: Path, variables: dict[str, str], *words: str, hooks: object = None
) -> Launch:
    """--restricted also ignores the user's settings, where the login and endpoint may be, so they are passed in."""
    ours, users = _ENVIRONMENT | variables, login.settings(account)
    declined = login.declined_key(account)
    settings = _frugal({name: value for name, value in users.items() if name not in (*_GRANTING, *_EXTRAS)})
    # A variable in the settings outranks the environment's.
    settings["env"] = _frugal(_without(users.get("env", {}), declined)) | ours
    if hooks:
        settings |= {"hooks": hooks, "disableAllHooks": False}
    argv = [
        *account.program,
        *("--restricted", "--tools", "", "--strict-mcp-config", *account.repeat("--bare")),
        *("--settings", put(scratch / "settings.json", json.dumps(settings))),
        *([f"--model={model}"] if model else account.repeat("--model")),
        *words,
    ]
    return Launch(argv, _frugal(_without(account.env, declined)) | ours, str(scratch))


def _without(variables: dict[str, str], name: str) -> dict[str, str]:
    return {key: value for key, value in variables.items() if key != name}


def _frugal(values: dict[str, Any]) -> dict[str, Any]:
    efforts = ("effortLevel", "CLAUDE_CODE_EFFORT_LEVEL")
    return values | {name: "high" for name in efforts if str(values.get(name)).lower() in _TOP_EFFORTS}


COMMANDS = CliCommands(
    endpoint=login.endpoint,
    review=_review,
    read=_read,
    prepaid=login.has_subscription,
    models=("haiku", "sonnet", "opus"),
    options={
        **{name: name for name in ("--model", "--settings", "--setting-sources")},
        **dict.fromkeys(("--disallowedTools", "--disallowed-tools"), "--disallowedTools"),
    },
    lists=("--disallowedTools",),
    switches=("--bare",),
    remote=("--cloud",),
    project_files=login.PROJECT_FILES,
    harmless=login.HARMLESS,
    window=200_000,
    needs="2.1.248",
)
