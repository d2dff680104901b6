"""opencode as a reviewer."""

import json
from pathlib import Path
from typing import Any

from ait.models.invocation import Account, AnswerPiece, CliCommands, Launch, put

_AGENT = "ait-shadow"


def _endpoint(account: Account) -> str:
    return "the model's provider"


def _review(account: Account, model: str, system: str, scratch: Path) -> Launch:
    words = ("run", "--format=json", "--title=review", "--print-logs", "--log-level=ERROR")
    return apart(account, model, system, scratch, {"*": "deny"}, {}, *words)


def _read(event: dict[str, Any]) -> AnswerPiece:
    match event:
        case {"type": "text", "part": {"text": str(text)}}:
            return AnswerPiece(text)
        case {"type": "step_finish", "part": {"reason": "stop" | "length" | "content-filter" as reason} as part}:
            tokens = part.get("tokens", {})
            read = tokens.get("input", 0) + sum(tokens.get("cache", {}).values())
            return AnswerPiece(
                "", "", read, tokens.get("output", 0), part.get("cost"), done=True, limited=reason != "stop"
            )
        case {"type": "step_finish"}:
            # It would ask again at once, hundreds of times over.
            return AnswerPiece(error="The stream ended before the reply did.")
        case {"type": "error", "error": error}:
            return AnswerPiece(error=json.dumps(error))
        case {"stderr": str(line)} if 'message="stream error"' in line:
            # While it retries, only its log says why.
            return AnswerPiece(error=line.rpartition("error.error=")[2].strip('"'))
    return AnswerPiece()


def apart(
    account: Account, model: str, system: str, scratch: Path, permission: object, settings: dict[str, str], *words: str
) -> Launch:
    """Our agent is defined by a project in the scratch folder, and its sessions stay there."""
    project = scratch / "opencode"
    put(scratch / "system.md", system)
    agents = {
        _AGENT: {"mode": "primary", "prompt": "{file:../system.md}", "permission": permission},
        "build": {"disable": True},
        "plan": {"disable": True},
    }
    own = {"agent": agents, "default_agent": _AGENT, "share": "disabled", "snapshot": False, "autoupdate": False}
    put(project / "opencode.json", json.dumps(own | settings))
    argv = [*account.program, *words, "--pure", f"--agent={_AGENT}"]
    env = {
        "OPENCODE_DB": str(scratch / "opencode.db"),
        "OPENCODE_DISABLE_PROJECT_CONFIG": "false",
        "OPENCODE_DISABLE_CLAUDE_CODE": "true",
    }
    return Launch(
        argv + ([f"--model={model}"] if model else account.repeat("--model")), account.env | env, str(project)
    )


COMMANDS = CliCommands(
    endpoint=_endpoint,
    review=_review,
    read=_read,
    options=dict.fromkeys(("-m", "--model"), "--model"),
    remote=("attach",),
    project_files=("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"),
    harmless=(
        r"\$schema|theme|tui|keybinds|instructions|permission|tools|mcp|lsp|formatter|watcher|command|skills|compaction"
        r"|share|snapshot|autoupdate|username|logLevel|model|small_model|default_agent"
        r"|(agent|mode)\.[^.]+\.(description|mode|prompt|model|temperature|top_p|tools|permission|disable|color|steps)"
    ),
    spans_vendors=True,
)
