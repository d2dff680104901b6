"""Codex's rollout file: JSON Lines, with most messages written twice, as an event and as a response item."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct, field

from ait.agents.codex import rollouts
from ait.agents.codex.calls import Calls, CallsState
from ait.agents.codex.entries import ENTRY, Entry, Payload, TokenInfo, texts
from ait.bounded import digest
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

_BARE_ITEM = msgspec.json.Decoder(Payload, strict=False)
_APPROVED_PLAN = "Implement the plan."
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = tuple(f"{call}_output" for call in _CALLS)
_ENDS = ("exec_command_end", "patch_apply_end", "CommandExecution", "FileChange")
_SAID = ("message", "user_message", "UserMessage", "agent_message", "AgentMessage")
_REMOTE_CALLS = ("web_search_call", "tool_search_call", "image_generation_call")
_IGNORED_EVENTS = frozenset({"item_started", "agent_reasoning", "task_started"})
_CONTENT = re.compile(
    r"payload(?:\.item)?\.(?:role|name|call_id|input|action|output|content|message|command|aggregated_output|exit_code"
    r"|changes)\b"
)


def _session_id(head: bytes) -> str | None:
    own = rb'"type"\s*:\s*"(?:session_meta|response_item|event_msg)"|"record_type"\s*:\s*"state"'
    return (first_value(head, "id") or "") if re.search(own, head) else None


def _open_stream(session: Session, position: Position, tail_bytes: int | None) -> Stream:
    path = Path(session.path)
    return FileStream(path, _State, partial(_Parser, path), position, tail_bytes, rollouts.earlier)


def _open_sub_agent(path: Path, position: Position) -> Entries:
    return FileStream(path, _State, partial(_SubAgentParser, path), position, None)


def _matters(entry: Entry, field: str) -> bool:
    """Whether this field of this entry could hold an act, a prompt or a reply."""
    if entry.type not in ("response_item", "event_msg") or entry.payload is None:
        return field == "type" or entry.type in ("response_item", "event_msg")
    kind = (entry.payload.item or entry.payload).type
    holds_work = kind in (*_CALLS, *_OUTPUTS, *_ENDS, *_SAID)
    return field in ("payload.type", "payload.item", "payload.item.type") or bool(holds_work and _CONTENT.match(field))


class _State(Struct, omit_defaults=True):
    calls: CallsState = field(default_factory=CallsState)
    said: tuple[str, int] | None = None
    """The channel and the digest of the latest message."""
    started: bool = False
    replies_are_events: bool = False
    """Then a response item adds nothing, or is a summary for compaction that the user never saw."""
    failed: bool = False
    total_tokens: int = 0
    thread_id: str = ""
    own_ordinal: int = 0
    inheriting: bool = False
    """A sub-agent's file can begin with a copy of its parent's. Newer versions say at which ordinal that ends."""


class _Parser:
    def __init__(self, path: Path, state: _State, recall: Recall) -> None:
        self._path = path
        self._state = state
        self._calls = Calls(state.calls, recall)

    def parse(self, data: bytes, line: int, offset: int) -> Iterable[Event]:
        try:
            return self._entry(ENTRY.decode(data), data, line, offset)
        except DECODE_ERRORS:
            return salvage(data, Entry, _matters, lambda entry, own: self._entry(entry, own, line, offset), line)

    def _entry(self, entry: Entry, data: bytes, line: int, offset: int) -> Iterable[Event]:
        if (payload := entry.payload) is None:
            # The first releases wrote bare response items, and no events.
            item = decode(_BARE_ITEM, data)
            if (item is None and entry.type in (*_CALLS, *_SAID)) or entry.type in ("response_item", "event_msg"):
                return [Unreadable("an entry of an unknown shape", line=line)]
            return self._item(item, line, offset, seconds(entry.timestamp), bare=True) if item else ()
        if entry.type == "event_msg":
            if payload.type == "token_count":
                return self._tokens(payload.info, line, seconds(entry.timestamp)) if payload.info else ()
            if payload.type in _IGNORED_EVENTS:
                return ()
            return self._event(payload.item or payload, line, seconds(entry.timestamp))
        if entry.type == "response_item":
            if payload.type in _CALLS:
                return self._calls.call(payload, line, seconds(entry.timestamp))
            if payload.type in _OUTPUTS:
                return self._calls.output(payload, line, offset, seconds(entry.timestamp))
            if payload.type == "reasoning" or (payload.role == "assistant" and self._state.replies_are_events):
                return ()
            return self._item(payload, line, offset, seconds(entry.timestamp), bare=False)
        return self._about_the_thread(entry.type, payload, line, offset, seconds(entry.timestamp))

    def _about_the_thread(
        self, kind: str, payload: Payload, line: int, offset: int, time: float | None
    ) -> Iterator[Event]:
        if kind == "turn_context":
            if payload.cwd:
                self._calls.work_in(payload.cwd, offset)
            yield Usage(payload.model or "", line=line, time=time)
        elif kind == "compacted":
            yield Compaction(payload.message, line=line, time=time)
        elif kind == "session_meta" and not self._state.started:
            self._state.started = True
            self._calls.work_in(payload.cwd or "", offset)
            yield Start(payload.cwd or "", payload.cli_version, line=line, time=time)
            if self._lacks_history():
                yield Unreadable("the rollout that it continues is missing", line=line)
        elif kind == "session_meta":
            yield Start(version=payload.cli_version, line=line)
        elif payload.type in _CALLS or payload.role == "assistant" or payload.command or payload.changes:
            yield Unreadable("an unknown kind of entry", line=line)

    def _lacks_history(self) -> bool:
        return not rollouts.history(self._path).whole

    def _tokens(self, info: TokenInfo, line: int, time: float | None) -> list[Event]:
        """The same count is written again whenever the rate limits change."""
        if (last := info.last_token_usage) is None:
            return []
        usage = Usage("", last.total_tokens or last.input_tokens, info.model_context_window or 0, line=line, time=time)
        if total := info.total_token_usage:
            if total.total_tokens == self._state.total_tokens:
                return [usage]
            self._state.total_tokens = total.total_tokens
        return [Spent(last.input_tokens, last.output_tokens, last.cached_input_tokens, line=line, time=time), usage]

    def _item(self, item: Payload, line: int, offset: int, time: float | None, bare: bool) -> Iterator[Event]:
        if item.type in _CALLS:
            yield from self._calls.call(item, line, time)
        elif item.type in _OUTPUTS:
            yield from self._calls.output(item, line, offset, time)
        elif item.type.endswith("_call") or (item.call_id and item.name):
            if item.type not in _REMOTE_CALLS:
                yield Unreadable("an unknown kind of call", line=line)
        elif item.role == "assistant" and not self._state.replies_are_events:
            yield from self._reply("item", "\n".join(texts(item.content)), line, time)
        elif item.role == "user":
            text = "\n".join(texts(item.content)).strip()
            if text.startswith(("<user_shell_command>", "<subagent_notification>")):
                yield Aside(text, line=line, time=time)
            elif bare and not text.startswith(("<environment_context>", "<user_instructions>")):
                yield Prompt(text, line=line, time=time)

    def _event(self, event: Payload, line: int, time: float | None) -> Iterator[Event]:
        kind = event.type
        if kind in _ENDS:
            yield from self._calls.ended(event, line, time)
        elif kind in ("agent_message", "AgentMessage"):
            self._state.replies_are_events = True
            yield from self._reply(kind, event.message or "\n".join(texts(event.content)), line, time)
        elif kind in ("user_message", "UserMessage"):
            text = (event.message or "\n".join(texts(event.content))).strip()
            if self._is_new(kind, text) and not text.startswith(("<environment_context>", "<user_instructions>")):
                self._state.failed = False
                if text == _APPROVED_PLAN:
                    yield Aside(text, instructs=True, line=line, time=time)
                else:
                    yield Prompt(text or "[image]", line=line, time=time)
        elif kind == "Plan":
            yield Plan(event.text, line=line, time=time)
        elif kind == "entered_review_mode":
            yield Aside("/review", instructs=True, line=line, time=time)
        elif kind == "error":
            self._state.failed = bool(event.message)
            yield TurnEnd(Ending.ERROR, event.message, line=line, time=time)
        elif kind in ("task_complete", "turn_complete") and not self._state.failed:
            cause = event.error.get("message") if isinstance(event.error, dict) else event.error
            yield TurnEnd(Ending.ERROR if event.error else Ending.DONE, str(cause or ""), line=line, time=time)
        elif kind == "turn_aborted":
            yield TurnEnd(Ending.INTERRUPTED, line=line, time=time)

    def _reply(self, channel: str, text: str, line: int, time: float | None) -> Iterator[Event]:
        # Only the response item holds these blocks. The plan has an event of its own.
        before, _, plan = text.partition("<oai-mem-citation>")[0].partition("<proposed_plan>")
        text = (before + plan.partition("</proposed_plan>")[2]).strip()
        if text and self._is_new(channel, text):
            self._state.failed = False
            yield Reply(text, line=line, time=time)

    def _is_new(self, channel: str, text: str) -> bool:
        """False for a message that another channel has just given."""
        before, text_digest = self._state.said, digest(text)
        twin = before is not None and before[0] != channel and before[1] == text_digest
        self._state.said = None if twin else (channel, text_digest)
        return not twin


class _SubAgentParser(_Parser):
    """Passes over what a sub-agent inherited, which is its parent's work."""

    def _entry(self, entry: Entry, data: bytes, line: int, offset: int) -> Iterable[Event]:
        state, payload = self._state, entry.payload or Payload()
        if entry.type == "session_meta" and not state.started:
            state.thread_id, state.own_ordinal = payload.id or "", payload.subagent_history_start_ordinal or 0
        elif state.own_ordinal and entry.ordinal is not None:
            state.inheriting = entry.ordinal < state.own_ordinal
        elif entry.type == "session_meta":
            state.inheriting = payload.id != state.thread_id
        elif state.inheriting and payload.turn_id:
            # Both ids begin with the time at which they were made.
            state.inheriting = payload.turn_id[:13] < state.thread_id[:13]
        return () if state.inheriting else super()._entry(entry, data, line, offset)

    def _lacks_history(self) -> bool:
        return False


TRANSCRIPT = TranscriptFormat(
    _session_id, _open_stream, sub_agents=SubAgentFiles(rollouts.sub_agents, _open_sub_agent, rollouts.name)
)
