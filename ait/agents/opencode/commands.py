"""opencode as a reviewer."""

import json
import os
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ait.agents.opencode import logins
from ait.models import versions
from ait.models.invocation import Account, AnswerPiece, CliCommands, Launch, put
from ait.models.project_settings import at, read_or_empty

_AGENT = "ait-shadow"
# Version 2 would try again for minutes, and print no reason meanwhile.
_ASK_ONCE = """export default {
  id: "ait.ask-once",
  setup: async (host) => { await host.session.hook("retry", (failure) => { failure.decision = { retry: false } }) },
}
"""
_FREE_TIER = "free tier can only be used"


def _endpoint(account: Account) -> str:
    return "the model's provider"


def _review(account: Account, model: str, system: str, scratch: Path) -> Launch:
    words, nothing = ("run", "--format=json", "--title=review"), {"*": "deny"}
    if versions.installed(account) < (2,):
        return apart(account, model, system, scratch, nothing, {}, *words, "--print-logs", "--log-level=ERROR")
    account = replace(account, env=logins.environment(account))
    logins.lend(account, scratch / "opencode.db")
    put(scratch / "opencode/.opencode/plugins/ask-once.js", _ASK_ONCE)
    # A denial alone leaves its `skill` tool on offer.
    return apart(
        account,
        model,
        system,
        scratch,
        nothing,
        {"plugins": ["-opencode.tool.*", "-opencode.config.mcp"]},
        *words,
        "--standalone",
    )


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
        case {"type": "step_finish", "part": {"reason": "tool-calls"}}:
            return AnswerPiece(error="The model asked for a tool.")
        case {"type": "step_finish"}:
            # It would ask again at once, hundreds of times over.
            return AnswerPiece(error="The stream ended before the reply did.")
        case {"type": "error"} | {"stderr": _} if _FREE_TIER in json.dumps(event):
            return AnswerPiece(
                error="opencode's free models refuse a request that offers no tools. Choose another model."
            )
        case {"type": "error", "error": error}:
            return AnswerPiece(error=json.dumps(error))
        case {"stderr": str(line)} if 'message="stream error"' in line:
            # While it retries, only its log says why.
            return AnswerPiece(error=line.rpartition("error.error=")[2].strip('"'))
    return AnswerPiece()


def users_settings(account: Account) -> list[Path]:
    """The files that hold in any folder."""
    own = account.folder("XDG_CONFIG_HOME", ".config") / "opencode"
    files = [own / name for name in ("config.json", "opencode.json", "opencode.jsonc")]
    return [*files, Path(account.env.get("OPENCODE_CONFIG") or os.devnull)]


def apart(
    account: Account, model: str, system: str, scratch: Path, permission: object, settings: dict[str, Any], *words: str
) -> Launch:
    """Our agent is defined by a project in the scratch folder, and its sessions stay there.

    The user's plug-ins load, since one may supply the login or the endpoint. Their tools are denied like the rest.
    """
    project = scratch / "opencode"
    put(scratch / "system.md", system)
    agents = {
        _AGENT: {"mode": "primary", "prompt": "{file:../system.md}", "permission": permission},
        "build": {"disable": True},
        "plan": {"disable": True},
    }
    own = {"agent": agents, "default_agent": _AGENT, "share": "disabled", "snapshot": False, "autoupdate": False}
    theirs = (name for file in users_settings(account) for name in at(read_or_empty(file), "mcp") or ())
    servers = {name: {"enabled": False} for name in theirs} | settings.get("mcp", {})
    put(project / "opencode.json", json.dumps(own | settings | ({"mcp": servers} if servers else {})))
    argv = [*account.program, *words, f"--agent={_AGENT}"]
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
    switches=("--standalone",),
    remote=("attach", "--server"),
    project_files=("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"),
    harmless=(
        r"\$schema|theme|tui|keybinds|instructions|permission|tools|mcp|lsp|formatter|watcher|command|skills|compaction"
        r"|share|snapshot|autoupdate|username|logLevel|model|small_model|default_agent|permissions|snapshots|update"
        r"|(agents?|mode)\.[^.]+\."
        r"(description|mode|prompt|system|model|temperature|top_p|tools|permissions?|disabled?|hidden|color|steps)"
    ),
    spans_vendors=True,
)
