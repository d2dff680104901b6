"""Claude Code as a reviewer."""

import json
from pathlib import Path
from typing import Any

from ait.capture.repo.files import read_text
from ait.errors import AitError
from ait.models.invocation import Account, AnswerPiece, CliCommands, Launch, put

_QUIET = {
    # Otherwise "@path" in a transcript would attach that file, unmasked.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    # One retry lets it renew an expired login.
    "CLAUDE_CODE_MAX_RETRIES": "1",
}
_YES = ("1", "true", 1)
_GRANTING = ("permissions", "hooks", "sandbox", "agent", "enabledPlugins", "statusLine", "outputStyle")


def _endpoint(account: Account) -> str:
    env = account.env | _settings(account).get("env", {})
    clouds = (name for name in ("Bedrock", "Vertex", "Foundry") if env.get(f"CLAUDE_CODE_USE_{name.upper()}") in _YES)
    return next(clouds, None) or env.get("ANTHROPIC_BASE_URL") or "Anthropic"


def _review(account: Account, model: str, system: str, scratch: Path) -> Launch:
    argv = [
        *restricted(account, model, scratch),
        *("-p", "--output-format=stream-json", "--verbose", "--include-partial-messages"),
        *("--no-session-persistence", "--safe-mode", "--disable-slash-commands", "--tools", ""),
        *("--system-prompt-file", put(scratch / "system.md", system)),
    ]
    return Launch(argv, account.env | _QUIET, str(scratch))


def _read(event: dict[str, Any]) -> AnswerPiece:
    match event:
        case {"type": "stream_event", "event": {"delta": {"text": str(text)}}}:
            return AnswerPiece(text)
        case {"type": "system", "subtype": "init", "model": str(model)}:
            return AnswerPiece(model=model)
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


def restricted(account: Account, model: str, scratch: Path) -> list[str]:
    """--restricted also ignores the user's settings, where the login and endpoint may be, so they are passed in."""
    return [
        *account.program,
        *("--restricted", "--strict-mcp-config", *account.repeat("--bare")),
        *("--settings", put(scratch / "settings.json", json.dumps(_settings(account)))),
        *([f"--model={model}"] if model else account.repeat("--model")),
    ]


def _settings(account: Account) -> dict[str, Any]:
    """The user's settings and the followed agent's --settings, without what grants a permission or runs a program."""
    own = account.folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json"
    sources = [str(own)] if own.exists() and "user" in account.flag("--setting-sources", "user") else []
    merged: dict[str, Any] = {}
    for source in sources + account.flags.get("--settings", []):
        inline = source.lstrip().startswith("{")
        try:
            layer = json.loads(source if inline else read_text(Path(account.cwd, source)) or "{}")
            merged |= layer | {"env": merged.get("env", {}) | layer.get("env", {})}
        except (ValueError, TypeError, AttributeError) as error:
            raise AitError(f"Claude Code's settings in {'--settings' if inline else source} are not valid.") from error
    return {name: value for name, value in merged.items() if name not in _GRANTING}


COMMANDS = CliCommands(
    endpoint=_endpoint,
    review=_review,
    read=_read,
    models=("haiku", "sonnet", "opus"),
    options={name: name for name in ("--model", "--settings", "--setting-sources")},
    switches=("--bare",),
    remote=("--cloud",),
    project_files=(".claude/settings.json", ".claude/settings.local.json"),
    harmless=r"(?!env$|env\.(ANTHROPIC_\w*BASE_URL|CLAUDE_CODE_USE_)).*",
    window=200_000,
)
