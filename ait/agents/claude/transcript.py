"""Claude Code's transcript: JSON Lines, in which most `user` entries are not prompts."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct, field

from ait.agents.claude.calls import Calls
from ait.agents.claude.entries import Block, Entry, Message, Origin, tagged, text_of
from ait.bounded import digest
from ait.capture.agent import Session
from ait.capture.transcript.decoding import decode, first_value, seconds
from ait.capture.transcript.events import Aside, Compaction, Ending, Event, Plan, Prompt, Reply, Start, TurnEnd, Usage
from ait.capture.transcript.file_stream import FileStream, Recall
from ait.capture.transcript.reading import Position, Stream, TranscriptFormat

_ENTRY = msgspec.json.Decoder(Entry, strict=False)
_APPROVED_PLAN = "Implement the following plan:"
_WRAPPED = re.compile(
    r"<(command-(?:name|message)|local-command-\w+|bash-\w+|(?:task|agent)-notification|system-reminder"
    r"|user-(?:memory-input|prompt-submit-hook)|teammate-message)\b"
)


def _session_id(head: bytes) -> str | None:
    own = (
        rb'"(?:parentUuid|leafUuid|isSnapshotUpdate)"\s*:|"type"\s*:\s*"(?:queue-operation|permission-mode)"'
        rb'|"message"\s*:\s*\{\s*"(?:role|model|content)"'
    )
    return (first_value(head, "sessionId") or "") if re.search(own, head) else None


def _open_stream(session: Session, position: Position, tail_bytes: int | None) -> Stream:
    return FileStream(Path(session.path), _State, _Parser, position, tail_bytes)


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
    sidechain: bool | None = None
    usage_digest: int = 0
    turn_open: bool = True
    command_offset: int | None = None
    """The entry of a slash command that nothing has followed yet."""


class _Parser:
    def __init__(self, state: _State, recall: Recall) -> None:
        self._state = state
        self._calls = state.calls
        self._recall = recall

    def parse(self, data: bytes, line: int, offset: int) -> Iterator[Event]:
        if (entry := decode(_ENTRY, data)) is None:
            return
        if entry.message is not None:
            time = seconds(entry.timestamp)
            if self._state.sidechain is None:
                # In a sub-agent's own file, the side chain is the main thread.
                self._state.sidechain = bool(entry.is_sidechain)
                yield Start(entry.cwd, entry.version, line=line, time=time)
            if entry.is_sidechain and not self._state.sidechain:
                yield from self._nested(entry, entry.cwd, line, time)
            elif entry.type == "assistant":
                yield from self._assistant(entry, entry.message, line, time)
            elif entry.type == "user":
                yield from self._user(entry, entry.message, line, offset, time)
        elif entry.data and isinstance(entry.data.message, Entry):
            yield from self._nested(entry.data.message, entry.cwd, line, seconds(entry.timestamp))
        elif entry.subtype in ("turn_duration", "stop_hook_summary"):
            yield from self._end(TurnEnd(line=line, time=seconds(entry.timestamp)))
        elif entry.type == "queue-operation":
            yield from self._queue_operation(entry, line, offset)
        elif (queued := entry.attachment) and queued.type == "queued_command":
            typed = queued.command_mode == "prompt" and not queued.is_meta and _human(queued.origin)
            yield from self._absorb(text_of(queued.prompt), typed, entry, line, offset)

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
        if tokens := message.usage:
            parts = tokens.input_tokens, tokens.cache_read_input_tokens, tokens.cache_creation_input_tokens
            usage = message.model or "", sum(filter(None, parts))
            if (usage_digest := digest(*usage)) != self._state.usage_digest:
                self._state.usage_digest = usage_digest
                yield Usage(*usage, line=line, time=time)
        spoke = False
        for block in _blocks(message):
            if block.type == "tool_use":
                yield from self._calls.call(block, entry.cwd, line, time, nested=False)
            elif block.type == "text" and (text := block.text.strip()):
                spoke = True
                yield Reply(text, line=line, time=time)
        if spoke and message.stop_reason == "end_turn":
            yield from self._end(TurnEnd(line=line, time=time))

    def _nested(self, entry: Entry, cwd: str, line: int, time: float | None) -> Iterator[Event]:
        for block in _blocks(entry.message) if entry.message else ():
            if block.type == "tool_use":
                yield from self._calls.call(block, cwd, line, time, nested=True)
            elif block.type == "tool_result":
                yield from self._calls.result(block, entry, line, time)

    def _user(self, entry: Entry, message: Message, line: int, offset: int, time: float | None) -> Iterator[Event]:
        blocks = _blocks(message)
        if results := [block for block in blocks if block.type == "tool_result"]:
            for block in results:
                yield from self._calls.result(block, entry, line, time)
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
    # An editor's open file and the CLI's reminders ride along as blocks of their own.
    blocks = _blocks(entry.message)
    return text_of([block for block in blocks if not block.text.startswith(("<ide_", "<system-reminder>"))])


def _command(text: str) -> str:
    return f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip()


def _human(origin: Origin | None) -> bool:
    return origin is None or origin.kind == "human"


def _blocks(message: Message) -> list[Block]:
    return [Block("text", message.content)] if isinstance(message.content, str) else message.content


TRANSCRIPT = TranscriptFormat(_session_id, _open_stream)
