"""The fields of Codex's rollout files that we use."""

from typing import Any

import msgspec
from msgspec import Struct


class Text(Struct, gc=False):
    type: str = ""
    text: str = ""


class Tokens(Struct, gc=False):
    input_tokens: int = 0
    cached_input_tokens: int = 0
    output_tokens: int = 0
    total_tokens: int = 0


class TokenInfo(Struct, gc=False):
    total_token_usage: Tokens | None = None
    last_token_usage: Tokens | None = None
    model_context_window: int | None = None


class Change(Struct, gc=False):
    type: str = "update"
    unified_diff: str = ""
    content: str = ""


class Payload(Struct, gc=False):
    """A response item, an event, or the item inside an event. They share most of their fields."""

    type: str = ""
    role: str = ""
    name: str = ""
    call_id: str | None = None
    id: str | None = None
    arguments: Any = None
    input: str = ""
    action: dict[str, Any] | None = None
    output: str | list[Text] | dict[str, Any] | None = None
    content: str | list[Text] | None = None
    message: str = ""
    text: str = ""
    item: "Payload | None" = None
    command: list[str] | str | None = None
    aggregated_output: str | None = None
    exit_code: int | None = None
    process_id: str | int | None = None
    status: Any = None
    source: Any = None
    changes: dict[str, Change] | None = None
    error: Any = None
    info: TokenInfo | None = None
    model: str | None = None
    cwd: str | None = None
    cli_version: str = ""
    turn_id: str | None = None
    subagent_history_start_ordinal: int | None = None


class Entry(Struct, gc=False):
    type: str = ""
    timestamp: str | None = None
    ordinal: int | None = None
    payload: Payload | None = None


ENTRY = msgspec.json.Decoder(Entry, strict=False)


def texts(content: str | list[Text] | dict[str, Any] | None) -> list[str]:
    if isinstance(content, list):
        return [part.text for part in content]
    return [str(content.get("content", ""))] if isinstance(content, dict) else [content or ""]
