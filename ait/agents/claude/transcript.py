"""Claude Code's transcript: JSON Lines, in which most `user` entries are not prompts."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct, field

from ait.agents.claude import side_files
from ait.agents.claude.calls import Calls
from ait.agents.claude.entries import Block, Entry, Message, Origin, Tokens, matters, tagged, text_of
from ait.bounded import digest, remember
from ait.capture.agent import Session
from ait.capture.transcript.decoding import DECODE_ERRORS, decode, first_value, seconds
from ait.capture.transcript.events import (
    Aside,
    Compaction,
    Ending,
    Event,
    Plan,
    Prompt,
    Reply,
    Spent,
    Start,
    TurnEnd,
    Unreadable,
    Usage,
)
from ait.capture.transcript.file_stream import Entries, FileStream, Recall
from ait.capture.transcript.reading import Position, Stream, TranscriptFormat
from ait.capture.transcript.salvage import salvage
from ait.capture.transcript.sub_agent_files import SubAgentFiles

_ENTRY = msgspec.json.Decoder(Entry, strict=False)
_APPROVED_PLAN = "Implement the following plan:"
# The `api-request` kinds are a log of what was sent, which repeats the conversation.
_BOOKKEEPING = ("progress", "attachment", "system", "queue-operation", "file-history", "api-request")
_SIGNS_OF_WORK = re.compile(rb'"type"\s*:\s*"tool_(?:use|result)"|"role"\s*:\s*"assistant"')
_RIDER = re.compile(r"<(ide_\w+|system-reminder)>")
_WRAPPED = re.compile(
    r"<(command-(?:name|message)|local-command-\w+|bash-\w+|(?:task|agent)-notification|system-reminder"
    r"|user-(?:memory-input|prompt-submit-hook)|teammate-message)\b"
)


def _session_id(head: bytes) -> str | None:
    own = (
        rb'"(?:parentUuid|leafUuid|isSnapshotUpdate)"\s*:|"type"\s*:\s*"(?:queue-operation|permission-mode)"'
        rb'|"message"\s*:\s*\{\s*"(?:role|model|content)"'
    )
    # Cursor's messages look the same, but its entries begin with their role, and it records no tool's result.
    if re.match(rb'\W*role"', head) or not re.search(own, head):
        return None
    return first_value(head, "sessionId") or ""


def _open_stream(session: Session, position: Position, tail_bytes: int | None) -> Stream:
    return _open_file(Path(session.path), position, tail_bytes)


def _open_file(path: Path, position: Position, tail_bytes: int | None = None) -> Entries:
    return FileStream(path, _State, partial(_Parser, path), position, tail_bytes)


class _Queued(Struct, gc=False):
    offset: int
    text_digest: int
    is_task_note: bool
    """Older versions also queue a JSON note for each background task, and may leave it there."""


class _State(Struct, omit_defaults=True):
    calls: Calls = field(default_factory=Calls)
    queue: list[_Queued] = []
    absorbed: list[int] = []
    """Digests of input that joined a turn, and has been seen in only one of its two entries."""
    version: str = ""
    sidechain: bool | None = None
    spent: dict[str, tuple[int, int, int]] = {}
    """By message: the tokens reported so far. Each line of a message repeats them, and the last may have more."""
    turn_open: bool = True
    command_offset: int | None = None
    """The entry of a slash command that nothing has followed yet."""


class _Parser:
    def __init__(self, path: Path, state: _State, recall: Recall) -> None:
        self._path = path
        self._state = state
        self._calls = state.calls
        self._recall = recall
        self._saved = partial(side_files.output, path)
        self._has_file: dict[str, bool] = {}

    def parse(self, data: bytes, line: int, offset: int) -> Iterable[Event]:
        try:
            return self._entry(_ENTRY.decode(data), data, line, offset)
        except DECODE_ERRORS:
            return salvage(data, Entry, matters, lambda entry, own: self._entry(entry, own, line, offset), line)

    def _entry(self, entry: Entry, data: bytes, line: int, offset: int) -> Iterable[Event]:
        if entry.message is not None and entry.type in ("assistant", "user"):
            return self._message(entry, entry.message, line, offset)
        if entry.data and isinstance(relayed := entry.data.message, Entry):
            return self._relayed(relayed, entry.data.agent_id, entry.cwd, line, seconds(entry.timestamp))
        if entry.subtype in ("turn_duration", "stop_hook_summary"):
            return self._end(TurnEnd(line=line, time=seconds(entry.timestamp)))
        if entry.type == "queue-operation":
            return self._queue_operation(entry, line, offset)
        if (queued := entry.attachment) and queued.type == "queued_command":
            typed = queued.command_mode == "prompt" and not queued.is_meta and _human(queued.origin)
            return self._absorb(text_of(queued.prompt), typed, entry, line, offset)
        if not entry.type.startswith(_BOOKKEEPING) and (entry.type == "assistant" or _SIGNS_OF_WORK.search(data)):
            return [Unreadable("an unknown kind of entry", line=line)]
        return ()

    def _message(self, entry: Entry, message: Message, line: int, offset: int) -> Iterable[Event]:
        time = seconds(entry.timestamp)
        if self._state.sidechain is None:
            # In a sub-agent's own file, the side chain is the main thread.
            self._state.sidechain, self._state.version = bool(entry.is_sidechain), entry.version
            start = Start(entry.cwd, entry.version, line=line, time=time)
            return [start, *self._message(entry, message, line, offset)]
        if entry.version and entry.version != self._state.version:
            self._state.version = entry.version
            return [Start(version=entry.version, line=line), *self._message(entry, message, line, offset)]
        if entry.is_sidechain and not self._state.sidechain:
            return self._relayed(entry, entry.agent_id, entry.cwd, line, time)
        if entry.type == "assistant":
            return self._assistant(entry, message, line, time)
        if len(blocks := _blocks(message)) == 1 and blocks[0].type == "tool_result":  # As nearly all are.
            return self._calls.result(blocks[0], entry, line, time, self._saved)
        return self._user(entry, message, line, offset, time)

    def _end(self, end: TurnEnd) -> Iterator[Event]:
        """Up to three entries mark the end of one turn."""
        if self._state.turn_open or end.ending is Ending.ERROR:
            self._state.turn_open = False
            yield end

    def _assistant(self, entry: Entry, message: Message, line: int, time: float | None) -> Iterator[Event]:
        if entry.is_api_error_message:
            yield from self._end(TurnEnd(Ending.ERROR, text_of(message.content), line=line, time=time))
        if entry.is_api_error_message or message.model == "<synthetic>":
            return
        self._state.turn_open, self._state.command_offset = True, None
        if (tokens := message.usage) and (spent := self._spent(message.id, tokens, line, time)):
            yield spent
            if spent.input_tokens or not tokens.input_tokens:
                yield Usage(message.model or "", self._state.spent[message.id or ""][0], line=line, time=time)
        spoke = False
        for block in _blocks(message):
            if block.type == "tool_use":
                yield from self._calls.call(block, entry.cwd, line, time, actor="")
            elif block.type == "text" and (text := block.text.strip()):
                spoke = True
                yield Reply(text, line=line, time=time)
            elif block.type not in ("text", "thinking") and _may_hide_work(block):
                yield Unreadable("an unknown kind of block", line=line)
        if spoke and message.stop_reason == "end_turn":
            yield from self._end(TurnEnd(line=line, time=time))

    def _spent(self, id: str | None, tokens: Tokens, line: int, time: float | None) -> Spent | None:
        cached = tokens.cache_read_input_tokens or 0
        sent = cached + (tokens.input_tokens or 0) + (tokens.cache_creation_input_tokens or 0)
        written = tokens.output_tokens or 0
        before = self._state.spent.get(id) if id else None
        if before is None:
            remember(self._state.spent, id or "", (sent, written, cached), 8)
            return Spent(sent, written, cached, line=line, time=time)
        if sent <= before[0] and written <= before[1]:
            return None
        now = self._state.spent[id or ""] = max(sent, before[0]), max(written, before[1]), max(cached, before[2])
        return Spent(now[0] - before[0], now[1] - before[1], now[2] - before[2], line=line, time=time)

    def _relayed(self, entry: Entry, agent_id: str, cwd: str, line: int, time: float | None) -> Iterator[Event]:
        """A sub-agent's entry in its parent's file. Its own file, where there is one, has the same and more."""
        if (message := entry.message) is None or isinstance(message.content, str):
            return
        if agent_id not in self._has_file and any(block.type != "text" for block in message.content):
            remember(self._has_file, agent_id, side_files.has_file(self._path, agent_id))
        if self._has_file.get(agent_id, False):
            return
        for block in message.content:
            if block.type == "tool_use":
                if message.usage and (spent := self._spent(message.id, message.usage, line, time)):
                    yield spent
                yield from self._calls.call(block, cwd, line, time, side_files.plain_name(agent_id))
            elif block.type == "tool_result":
                yield from self._calls.result(block, entry, line, time, self._saved)

    def _user(self, entry: Entry, message: Message, line: int, offset: int, time: float | None) -> Iterator[Event]:
        blocks = _blocks(message)
        if results := [block for block in blocks if block.type == "tool_result"]:
            for block in results:
                yield from self._calls.result(block, entry, line, time, self._saved)
            return
        for block in blocks:
            yield from self._calls.notices(block.text, line, time)
        if not (text := _input(entry).strip()):
            return
        command_offset, self._state.command_offset = self._state.command_offset, None
        if entry.is_compact_summary or text.startswith("This session is being continued from a previous"):
            yield Compaction(text, line=line, time=time)
        elif text.startswith("[Request interrupted by user"):
            self._state.turn_open = False
            yield TurnEnd(Ending.INTERRUPTED, line=line, time=time)
        elif wrapped := _WRAPPED.match(text):
            yield from self._wrapped(wrapped[1], text, line, offset, time)
        elif entry.is_meta or not _human(entry.origin):
            # What follows a slash command at once is the prompt that the command stands for.
            command = "" if command_offset is None else _command(self._input_at(command_offset))
            self._state.turn_open |= bool(command)
            if not text.startswith("Caveat:"):
                yield Aside(f"{command}\n\n{text}".strip(), instructs=bool(command), line=line, time=time)
        else:
            self._state.turn_open = True
            if text.startswith(_APPROVED_PLAN):
                yield Aside(text, instructs=True, line=line, time=time)
                yield Plan(text.removeprefix(_APPROVED_PLAN).strip(), line=line, time=time)
            else:
                yield Prompt(text, line=line, time=time)

    def _wrapped(self, tag: str, text: str, line: int, offset: int, time: float | None) -> Iterator[Event]:
        if tag.startswith("command-"):
            text, self._state.command_offset = _command(text), offset
        elif tag == "bash-input":
            text = "!" + tagged(text, tag)
        elif tag.endswith(("-stdout", "-stderr")):
            streams = (tagged(text, tag[: -len("stdout")] + stream) for stream in ("stdout", "stderr"))
            text = "\n".join(streams).strip()
        if text and tag not in ("local-command-caveat", "system-reminder"):
            yield Aside(text, line=line, time=time)

    def _input_at(self, offset: int) -> str:
        return _input(decode(_ENTRY, self._recall(offset)) or Entry())

    def _queue_operation(self, entry: Entry, line: int, offset: int) -> Iterator[Event]:
        """A queued prompt that is dequeued comes again as a `user` entry. One that is removed joined the turn."""
        text, queue = text_of(entry.content), self._state.queue
        this = _Queued(offset, digest(text), text.startswith('{"task_id"'))
        if entry.operation == "enqueue":
            queue[:] = [*queue[-63:], this]
        elif entry.operation == "popAll":
            queue.clear()
        elif queue:
            named = [item for item in queue if item.text_digest == this.text_digest]
            taken = (named or [item for item in queue if not item.is_task_note] or queue)[0]
            queue.remove(taken)
            if entry.operation == "remove" and not taken.is_task_note:
                text = self._input_at(taken.offset)
                if not text.startswith("/"):
                    yield from self._absorb(text, True, entry, line, taken.offset)

    def _absorb(self, text: str, typed: bool, entry: Entry, line: int, offset: int) -> Iterator[Event]:
        """Input that joined a running turn. Newer versions write it twice, in either order."""
        text, time, absorbed = text.strip(), seconds(entry.timestamp), self._state.absorbed
        twin = digest("attachment" if entry.type == "queue-operation" else "queue-operation", text)
        if twin in absorbed:
            absorbed.remove(twin)
            return
        absorbed[:] = [*absorbed[-15:], digest(entry.type, text)]
        yield from self._calls.notices(text, line, time)
        if wrapped := _WRAPPED.match(text):
            yield from self._wrapped(wrapped[1], text, line, offset, time)
        elif text:
            yield Prompt(text, queued=True, line=line, time=time) if typed else Aside(text, line=line, time=time)


def _input(entry: Entry) -> str:
    """The text of a user's entry, or of one that was queued."""
    if entry.message is None:
        return text_of(entry.attachment.prompt if entry.attachment else entry.content)
    return text_of([_without_riders(block) for block in _blocks(entry.message)])


def _without_riders(block: Block) -> Block:
    """An editor's open file and the CLI's reminders ride along, as blocks of their own or before the user's words."""
    if not (rider := _RIDER.match(block.text)):
        return block
    _, closed, rest = block.text.rpartition(f"</{rider[1]}>")
    return Block("text", rest.strip() if closed else "")


def _may_hide_work(block: Block) -> bool:
    """The vendor's servers run tools of their own, such as a web search, which change nothing here."""
    return bool(block.text or block.input) and block.type not in ("server_tool_use", "mcp_tool_use")


def _command(text: str) -> str:
    return f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip()


def _human(origin: Origin | None) -> bool:
    return origin is None or origin.kind == "human"


def _blocks(message: Message) -> list[Block]:
    return [Block("text", message.content)] if isinstance(message.content, str) else message.content


TRANSCRIPT = TranscriptFormat(
    _session_id, _open_stream, sub_agents=SubAgentFiles(side_files.sub_agents, _open_file, side_files.name)
)
