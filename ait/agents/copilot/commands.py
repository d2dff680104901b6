"""Copilot CLI as a reviewer."""

import json
from pathlib import Path
from typing import Any

from ait.models.invocation import Account, AnswerPiece, CliCommands, Launch, put
from ait.models.project_settings import read_or_empty

_AGENT = "ait-shadow"
_ADD_ONS = ("hooks", "installedPlugins", "installed_plugins", "enabledPlugins", "statusLine")


def _home(account: Account) -> Path:
    return Path(account.cwd, account.flag("--config-dir") or account.folder("COPILOT_HOME", ".copilot"))


def _providers(account: Account) -> Path:
    return Path(account.env.get("COPILOT_PROVIDERS_CONFIG") or _home(account) / "providers.json")


def _endpoint(account: Account) -> str:
    return account.env.get("COPILOT_PROVIDER_BASE_URL") or "GitHub"


def _review(account: Account, model: str, system: str, scratch: Path) -> Launch:
    """It always records its sessions, so it gets a home of its own, which shares only login and settings."""
    home, project = scratch / "home", scratch / "copilot"
    project.mkdir()
    for name in ("config.json", "settings.json"):
        kept = {key: value for key, value in read_or_empty(_home(account) / name).items() if key not in _ADD_ONS}
        put(home / name, json.dumps(kept))
    # Only a custom agent can add to the system prompt.
    put(home / "agents" / f"{_AGENT}.agent.md", f"---\ndescription: Reviews another agent.\ntools: []\n---\n{system}")
    argv = [
        *account.program,
        *(f"--agent={_AGENT}", "--available-tools=none", "--disable-builtin-mcps", "--no-custom-instructions"),
        *("--no-remote-export", "--no-ask-user", "--stream=on", "--output-format=json"),
        *([f"--model={model}"] if model else account.repeat("--model")),
    ]
    env = {"COPILOT_HOME": str(home), "COPILOT_PROVIDERS_CONFIG": str(_providers(account))}
    return Launch(argv, account.env | env, str(project))


def _read(event: dict[str, Any]) -> AnswerPiece:
    match event:
        case {"type": "assistant.message_delta", "data": {"deltaContent": str(text)}}:
            return AnswerPiece(text)
        case {"type": "assistant.reasoning_delta"}:
            return AnswerPiece(thinking=True)
        case {"type": "assistant.message", "data": {"toolRequests": [_, *_]}}:
            # It would refuse, and ask again without end.
            return AnswerPiece(error="The model asked for a tool.")
        case {"type": "assistant.message", "data": dict(data)}:
            return AnswerPiece(model=data.get("model", ""), output_tokens=data.get("outputTokens", 0))
        case {"type": "assistant.turn_start", "data": {"turnId": str(turn)}} if turn != "0":
            # It asks for the rest of a reply that ran into the limit, and does not say whether that ever came.
            return AnswerPiece(limited=True)
        case {"type": "model.call_failure", "data": dict(data)}:
            return AnswerPiece(error=f"{data.get('statusCode', '')} {data.get('errorMessage', 'The call failed.')}")
        case {"type": "session.error", "data": {"message": str(message)}}:
            return AnswerPiece(error=message)
        case {"type": "result", "exitCode": 0}:
            return AnswerPiece(done=True)
    return AnswerPiece()


def _doubt(account: Account) -> str:
    """A transcript names a model, but not which of several providers served it."""
    return f"{_providers(account)} adds providers" if any(read_or_empty(_providers(account)).values()) else ""


COMMANDS = CliCommands(
    endpoint=_endpoint,
    review=_review,
    read=_read,
    options={name: name for name in ("--model", "--config-dir")},
    remote=("--connect",),
    doubt=_doubt,
)
