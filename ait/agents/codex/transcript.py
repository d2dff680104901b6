"""Codex's rollout file: JSON Lines, with most messages written twice, as an event and as a response item."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct, field

from ait.agents.codex.calls import Calls, CallsState
from ait.agents.codex.entries import ENTRY, Payload, texts
from ait.bounded import digest
from ait.capture.agent import Session
from ait.capture.transcript.decoding import decode, first_value, seconds
from ait.capture.transcript.events import Aside, Compaction, Ending, Event, Plan, Prompt, Reply, Start, TurnEnd, Usage
from ait.capture.transcript.file_stream import FileStream, Recall
from ait.capture.transcript.reading import Position, Stream, TranscriptFormat

_BARE_ITEM = msgspec.json.Decoder(Payload, strict=False)
_APPROVED_PLAN = "Implement the plan."
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_ENDS = ("exec_command_end", "patch_apply_end", "CommandExecution", "FileChange")


def _session_id(head: bytes) -> str | None:
    own = rb'"type"\s*:\s*"(?:session_meta|response_item|event_msg)"|"record_type"\s*:\s*"state"'
    return (first_value(head, "id") or "") if re.search(own, head) else None


def _open_stream(session: Session, position: Position, tail_bytes: int | None) -> Stream:
    return FileStream(Path(session.path), _State, _Parser, position, tail_bytes)


class _State(Struct, omit_defaults=True):
    calls: CallsState = field(default_factory=CallsState)
    said: tuple[str, int] | None = None
    """The channel and the digest of the latest message."""
    started: bool = False
    replies_are_events: bool = False
    """Then a response item adds nothing, or is a summary for compaction that the user never saw."""
    failed: bool = False


class _Parser:
    def __init__(self, state: _State, recall: Recall) -> None:
        self._state = state
        self._calls = Calls(state.calls, recall)

    def parse(self, data: bytes, line: int, offset: int) -> Iterator[Event]:
        if (entry := decode(ENTRY, data)) is None:
            return
        time, payload = seconds(entry.timestamp), entry.payload
        if payload is None:
            # The first releases wrote bare response items, and no events.
            if item := decode(_BARE_ITEM, data):
                yield from self._item(item, line, offset, time, bare=True)
        elif entry.type == "response_item":
            yield from self._item(payload, line, offset, time, bare=False)
        elif entry.type == "event_msg":
            if payload.type != "item_started":
                yield from self._event(payload.item or payload, line, time)
        elif entry.type == "turn_context":
            if payload.cwd:
                self._calls.work_in(payload.cwd, offset)
            yield Usage(payload.model or "", line=line, time=time)
        elif entry.type == "compacted":
            yield Compaction(payload.message, line=line, time=time)
        elif entry.type == "session_meta" and not self._state.started:
            self._state.started = True
            self._calls.work_in(payload.cwd or "", offset)
            yield Start(payload.cwd or "", payload.cli_version, line=line, time=time)

    def _item(self, item: Payload, line: int, offset: int, time: float | None, bare: bool) -> Iterator[Event]:
        if item.type in _CALLS:
            yield from self._calls.call(item, line, time)
        elif item.type.endswith("call_output"):
            yield from self._calls.output(item, line, offset, time)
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
        if kind == "token_count":
            if event.info and (tokens := event.info.last_token_usage):
                used = tokens.total_tokens or tokens.input_tokens
                yield Usage("", used, event.info.model_context_window or 0, line=line, time=time)
        elif kind in _ENDS:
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


TRANSCRIPT = TranscriptFormat(_session_id, _open_stream)
