"""Claude Code's transcript: JSON Lines, in which most `user` records are not prompts."""

import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import msgspec

from ait.agents.claude.calls import Calls
from ait.agents.claude.entries import Block, Entry, Message, Origin, tagged, text_of
from ait.capture.agent import Session
from ait.capture.transcript.decoding import decode, first_value, seconds
from ait.capture.transcript.events import Aside, Compaction, Ending, Event, Plan, Prompt, Reply, Start, TurnEnd, Usage
from ait.capture.transcript.file_stream import FileStream

_RECORD = msgspec.json.Decoder(Entry, strict=False)
_APPROVED_PLAN = "Implement the following plan:"
_WRAPPED = re.compile(
    r"<(command-(?:name|message)|local-command-\w+|bash-\w+|(?:task|agent)-notification|system-reminder"
    r"|user-(?:memory-input|prompt-submit-hook)|teammate-message)\b"
)


def session_id(head: bytes) -> str | None:
    own = (
        rb'"(?:parentUuid|leafUuid|isSnapshotUpdate)"\s*:|"type"\s*:\s*"(?:queue-operation|permission-mode)"'
        rb'|"message"\s*:\s*\{\s*"(?:role|model|content)"'
    )
    return (first_value(head, "sessionId") or "") if re.search(own, head) else None


def source(session: Session, tail_bytes: int | None) -> FileStream:
    return FileStream(Path(session.path), _Parser, tail_bytes)


class _Parser:
    def __init__(self) -> None:
        self._calls = Calls()
        self._queue: deque[str] = deque(maxlen=64)
        self._absorbed: deque[tuple[str, int]] = deque(maxlen=16)
        self._sidechain: bool | None = None
        self._usage: tuple[str, int] | None = None
        self._turn_open = True
        self._command = ""

    def parse(self, data: bytes, line: int) -> Iterator[Event]:
        if (record := decode(_RECORD, data)) is None:
            return
        if record.message is not None:
            time = seconds(record.timestamp)
            if self._sidechain is None:
                # In a sub-agent's own file, the side chain is the main thread.
                self._sidechain = bool(record.is_sidechain)
                yield Start(record.cwd, record.version, line=line, time=time)
            if record.is_sidechain and not self._sidechain:
                yield from self._nested(record, record.cwd, line, time)
            elif record.type == "assistant":
                yield from self._assistant(record, record.message, line, time)
            elif record.type == "user":
                yield from self._user(record, record.message, line, time)
        elif record.data and isinstance(record.data.message, Entry):
            yield from self._nested(record.data.message, record.cwd, line, seconds(record.timestamp))
        elif record.subtype in ("turn_duration", "stop_hook_summary"):
            yield from self._end(TurnEnd(line=line, time=seconds(record.timestamp)))
        elif record.type == "queue-operation":
            yield from self._queue_operation(record, line)
        elif (queued := record.attachment) and queued.type == "queued_command":
            typed = queued.command_mode == "prompt" and not queued.is_meta and _human(queued.origin)
            yield from self._absorb(text_of(queued.prompt), typed, record, line)

    def _end(self, end: TurnEnd) -> Iterator[Event]:
        """Up to three records mark the end of one turn."""
        if self._turn_open or end.ending is Ending.ERROR:
            self._turn_open = False
            yield end

    def _assistant(self, record: Entry, message: Message, line: int, time: float | None) -> Iterator[Event]:
        if record.is_api_error_message:
            yield from self._end(TurnEnd(Ending.ERROR, text_of(message.content), line=line, time=time))
        if record.is_api_error_message or message.model == "<synthetic>":
            return
        self._turn_open, self._command = True, ""
        if tokens := message.usage:
            parts = tokens.input_tokens, tokens.cache_read_input_tokens, tokens.cache_creation_input_tokens
            if (usage := (message.model or "", sum(filter(None, parts)))) != self._usage:
                self._usage = usage
                yield Usage(*usage, line=line, time=time)
        spoke = False
        for block in _blocks(message):
            if block.type == "tool_use":
                yield from self._calls.call(block, record.cwd, line, time, nested=False)
            elif block.type == "text" and (text := block.text.strip()):
                spoke = True
                yield Reply(text, line=line, time=time)
        if spoke and message.stop_reason == "end_turn":
            yield from self._end(TurnEnd(line=line, time=time))

    def _nested(self, record: Entry, cwd: str, line: int, time: float | None) -> Iterator[Event]:
        for block in _blocks(record.message) if record.message else ():
            if block.type == "tool_use":
                yield from self._calls.call(block, cwd, line, time, nested=True)
            elif block.type == "tool_result":
                yield from self._calls.result(block, record, line, time)

    def _user(self, record: Entry, message: Message, line: int, time: float | None) -> Iterator[Event]:
        blocks = _blocks(message)
        if results := [block for block in blocks if block.type == "tool_result"]:
            for block in results:
                yield from self._calls.result(block, record, line, time)
            return
        for block in blocks:
            yield from self._calls.notices(block.text, line, time)
        # An editor's open file and the CLI's reminders ride along as blocks of their own.
        own = [block for block in blocks if not block.text.startswith(("<ide_", "<system-reminder>"))]
        if not (text := text_of(own).strip()):
            return
        command, self._command = self._command, ""
        if record.is_compact_summary or text.startswith("This session is being continued from a previous"):
            yield Compaction(text, line=line, time=time)
        elif text.startswith("[Request interrupted by user"):
            self._turn_open = False
            yield TurnEnd(Ending.INTERRUPTED, line=line, time=time)
        elif wrapped := _WRAPPED.match(text):
            yield from self._wrapped(wrapped[1], text, line, time)
        elif record.is_meta or not _human(record.origin):
            # What follows a slash command at once is the prompt that the command stands for.
            self._turn_open |= bool(command)
            if not text.startswith("Caveat:"):
                yield Aside(f"{command}\n\n{text}".strip(), instructs=bool(command), line=line, time=time)
        else:
            self._turn_open = True
            if text.startswith(_APPROVED_PLAN):
                yield Aside(text, instructs=True, line=line, time=time)
                yield Plan(text.removeprefix(_APPROVED_PLAN).strip(), line=line, time=time)
            else:
                yield Prompt(text, line=line, time=time)

    def _wrapped(self, tag: str, text: str, line: int, time: float | None) -> Iterator[Event]:
        if tag.startswith("command-"):
            text = self._command = f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip()
        elif tag == "bash-input":
            text = "!" + tagged(text, tag)
        elif tag.endswith(("-stdout", "-stderr")):
            streams = (tagged(text, tag[: -len("stdout")] + stream) for stream in ("stdout", "stderr"))
            text = "\n".join(streams).strip()
        if text and tag not in ("local-command-caveat", "system-reminder"):
            yield Aside(text, line=line, time=time)

    def _queue_operation(self, record: Entry, line: int) -> Iterator[Event]:
        """A queued prompt that is dequeued comes again as a `user` record. One that is removed joined the turn."""
        text = text_of(record.content)
        if record.operation == "enqueue":
            self._queue.append(text)
        elif record.operation == "popAll":
            self._queue.clear()
        elif self._queue:
            # Older versions also queue a JSON note for each background task, and may leave it there.
            waiting = (item for item in self._queue if not item.startswith('{"task_id"'))
            text = text if text in self._queue else next(waiting, self._queue[0])
            self._queue.remove(text)
            if record.operation == "remove" and not text.startswith(('{"task_id"', "/")):
                yield from self._absorb(text, True, record, line)

    def _absorb(self, text: str, typed: bool, record: Entry, line: int) -> Iterator[Event]:
        """Input that joined a running turn. Newer versions record it twice, in either order."""
        text, time = text.strip(), seconds(record.timestamp)
        twin = "attachment" if record.type == "queue-operation" else "queue-operation"
        if (twin, hash(text)) in self._absorbed:
            self._absorbed.remove((twin, hash(text)))
            return
        self._absorbed.append((record.type, hash(text)))
        yield from self._calls.notices(text, line, time)
        if wrapped := _WRAPPED.match(text):
            yield from self._wrapped(wrapped[1], text, line, time)
        elif text:
            yield Prompt(text, queued=True, line=line, time=time) if typed else Aside(text, line=line, time=time)


def _human(origin: Origin | None) -> bool:
    return origin is None or origin.kind == "human"


def _blocks(message: Message) -> list[Block]:
    return [Block("text", message.content)] if isinstance(message.content, str) else message.content
