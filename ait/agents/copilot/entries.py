"""The entries of Copilot CLI's `events.jsonl`, as far as ait reads them."""

from typing import Any

from msgspec import Struct, field


class Context(Struct, gc=False):
    cwd: str | None = None


class Tokens(Struct, rename="camel", gc=False):
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    max_prompt_tokens: int | None = None


class Result(Struct, gc=False):
    content: str | None = None
    kind: str = ""
    """The answer to a request for permission."""


class Failure(Struct, gc=False):
    message: str = ""
    code: str | None = None


class Exit(Struct, rename="camel", gc=False):
    exit_code: int | None = None


class Notice(Struct, rename="camel", gc=False):
    type: str = ""
    shell_id: str | int = ""
    exit_code: int | None = None


class Data(Struct, rename="camel"):
    copilot_version: str = ""
    context: Context | None = None
    cwd: str | None = None
    model: str | None = None
    usage: Tokens | None = None
    content: str | None = None
    source: str | None = None
    delivery: str | None = None
    is_autopilot_continuation: bool | None = None
    tool_requests: list[Any] | None = None
    tool_call_id: str | None = None
    parent_tool_call_id: str | None = None
    tool_name: str = ""
    arguments: Any = None
    success: bool | None = None
    is_user_requested: bool | None = None
    result: Result | str | None = None
    error: Failure | str | None = None
    shell_execution: Exit | None = None
    kind: Notice | str | None = None
    agent_name: str = ""
    message: str | None = None
    summary: str | None = None
    summary_content: str | None = None


class Kind(Struct, gc=False):
    type: str


class Entry(Struct, rename="camel"):
    type: str = ""
    timestamp: str | None = None
    agent_id: str | None = None
    data: Data = field(default_factory=Data)
