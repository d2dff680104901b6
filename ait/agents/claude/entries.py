"""The fields of Claude Code's transcript that we use. The decoder skips the rest, which is most of the bytes."""

import re
from typing import Any

from msgspec import Struct


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: "str | list[Block] | Block | None" = None
    is_error: bool | None = None


class Tokens(Struct, gc=False):
    input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    output_tokens: int | None = None


class Message(Struct, gc=False):
    content: str | list[Block] = ""
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    usage: Tokens | None = None


class Origin(Struct, gc=False):
    kind: str = "human"


class Attachment(Struct, gc=False, rename="camel"):
    type: str = ""
    prompt: str | list[Block] = ""
    command_mode: str = "prompt"
    origin: Origin | None = None
    is_meta: bool | None = None


class Relayed(Struct, gc=False, rename="camel"):
    """A sub-agent's entry, passed on inside a progress entry."""

    message: "Entry | str | None" = None
    agent_id: str = ""


class Entry(Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: str | None = None
    timestamp: str | None = None
    cwd: str = ""
    version: str = ""
    message: Message | None = None
    attachment: Attachment | None = None
    data: Relayed | None = None
    operation: str = ""
    content: str | list[Block] | None = None
    origin: Origin | None = None
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    tool_denial_kind: str | None = None
    agent_id: str = ""


def matters(entry: Entry, field: str) -> bool:
    """Whether this field of this entry could hold an act, a prompt or a reply."""
    if entry.type == "progress":
        return bool(re.match(r"data\.message\.message(?:$|\.content)", field))
    if entry.attachment and entry.attachment.type == "queued_command":
        return field == "attachment.prompt"
    return entry.type in ("user", "assistant", "") and bool(re.match(r"type$|message(?:$|\.content)", field))


def text_of(content: str | list[Block] | Block | None) -> str:
    if isinstance(content, list):
        return "\n".join([block.text or "[image]" for block in content if block.text or block.type == "image"])
    return content if isinstance(content, str) else ""


def tagged(text: str, tag: str) -> str:
    """What stands between `<tag>` and `</tag>`."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
