"""pi as a reviewer."""

from pathlib import Path
from typing import Any

from ait.capture.repo.files import MAX_FILE_BYTES
from ait.capture.sessions.candidates import excerpt
from ait.models.invocation import Account, AnswerPiece, CliCommands, Launch, put
from ait.models.project_settings import folders

_EXTENSIONS = (".pi/extensions/*.[jt]s", ".pi/extensions/*/*.[jt]s")


def _endpoint(account: Account) -> str:
    return "the model's provider"


def _review(account: Account, model: str, system: str, scratch: Path) -> Launch:
    """The user's extensions load, since one may supply the login or the endpoint. Their tools are off like the rest."""
    (project := scratch / "pi").mkdir()
    argv = [
        *account.program,
        *("--print", "--mode", "json", "--no-session", "--no-tools"),
        *("--no-skills", "--no-prompt-templates", "--no-context-files"),
        *("--system-prompt", put(scratch / "system.md", system)),
        *("--append-system-prompt", put(scratch / "nothing.md", "")),
        *("--no-mcp", "--no-approve"),
        *(("--model", model) if model else ()),
    ]
    return Launch(argv, account.env | {"PI_OFFLINE": "1"}, str(project))


def _read(event: dict[str, Any]) -> AnswerPiece:
    match event:
        case {"assistantMessageEvent": {"type": "text_delta", "delta": str(text)}}:
            return AnswerPiece(text)
        case {"assistantMessageEvent": {"type": "thinking_delta"}}:
            return AnswerPiece(thinking=True)
        case {"type": "message_end", "message": {"role": "assistant", "stopReason": "stop" | "length"} as message}:
            tokens = message.get("usage", {})
            return AnswerPiece(
                model=message.get("model", ""),
                input_tokens=sum(tokens.get(name, 0) for name in ("input", "cacheRead", "cacheWrite")),
                output_tokens=tokens.get("output", 0),
                cost=tokens.get("cost", {}).get("total") or None,
                done=True,
                limited=message["stopReason"] == "length",
            )
        case {"type": "message_end", "message": {"role": "assistant"} as message}:
            return AnswerPiece(error=message.get("errorMessage") or "The model asked for a tool.")
    return AnswerPiece()


def _doubt(account: Account) -> str:
    files = (file for top in folders(account.cwd, account) for pattern in _EXTENSIONS for file in top.glob(pattern))
    found = next(
        (file for file in files if file.is_file() and b"registerProvider" in excerpt(file, MAX_FILE_BYTES)), None
    )
    return f"{found} registers a provider" if found else ""


COMMANDS = CliCommands(
    endpoint=_endpoint,
    review=_review,
    read=_read,
    project_files=(".pi/settings.json",),
    harmless=r"(?!(packages|extensions|httpProxy)$).*",
    doubt=_doubt,
    spans_vendors=True,
)
