"""The entries of pi's session files, as far as ait reads them."""

from typing import Any

from msgspec import Struct, field


class Block(Struct):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    arguments: dict[str, Any] = {}


class Cost(Struct, gc=False):
    total: float | None = None


class Tokens(Struct, rename="camel", gc=False):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cost: Cost = field(default_factory=Cost)

    @property
    def sent(self) -> int:
        return self.input + self.cache_read + self.cache_write


class ScriptedCall(Struct):
    id: str = ""
    name: str = ""
    arguments: dict[str, Any] | None = None
    status: str = ""
    error: str = ""


class ScriptedCalls(Struct):
    """What one tool, such as a script, asked of the others. Their output is not kept."""

    calls: list[ScriptedCall] = []
    complete: bool = True


class Message(Struct, rename="camel"):
    role: str = ""
    content: str | list[Block] | None = None
    provider: str = ""
    model: str = ""
    usage: Tokens | None = None
    stop_reason: str = ""
    error_message: str | None = None
    tool_call_id: str = ""
    tool_name: str = ""
    is_error: bool = False
    details: Any = None
    nested_calls: ScriptedCalls | None = None
    command: str = ""
    output: str = ""
    exclude_from_context: bool = False


class SubAgent(Struct):
    """In the details of the `subagent` tool, which is an extension that comes with pi."""

    agent: str = ""
    messages: list[Message] = []


class Entry(Struct, rename="camel"):
    type: str = ""
    id: str = ""
    parent_id: str | None = None
    timestamp: str | None = None
    cwd: str = ""
    message: Message | None = None
    content: str | list[Block] | None = None
    summary: str = ""
    usage: Tokens | None = None


def text_of(content: str | list[Block] | None) -> str:
    return content if isinstance(content, str) else "\n".join(block.text for block in content or () if block.text)
