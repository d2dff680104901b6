"""Where a conversation stands, kept up to date from its events in constant memory."""

import zlib
from collections.abc import Iterable

from msgspec import Struct

from ait.bounded import remember
from ait.capture.agent import State, Verdict
from ait.capture.transcript.clipping import head
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Compaction,
    Ending,
    Event,
    Prompt,
    Reply,
    Start,
    ToolCall,
    ToolKind,
    ToolResult,
    TurnEnd,
    Unreadable,
    Usage,
)
from ait.patterns import regex
from ait.text import counted, one_line, plain

_KEPT = 400
_WORDS = 600
"""Of a prompt or a reply: as much as the tallest row shows."""
_DETAIL = 120
_ECHO = regex(r"\b(?:echo|printf) ")
_INTO_A_FILE = regex(r"(?<!2)>|\btee ")
_VERBS = {
    ToolKind.SHELL: "Running",
    ToolKind.READ: "Reading",
    ToolKind.EDIT: "Editing",
    ToolKind.DELEGATE: "Sub-agent:",
}


class Progress(Struct):
    """Plain data, and the only place that counts turns, prompts and tool calls."""

    model: str = ""
    context_tokens: int = 0
    context_window: int = 0
    """0 where the transcript does not say."""
    line: int = 0
    """The highest seen."""
    turns: int = 0
    """Turns begun, which makes it the number of the latest. Work that comes before any prompt is one."""
    finished_turns: int = 0
    """Finished turns. One whose end is not marked counts when the next prompt comes."""
    prompts: int = 0
    """Those that the user typed, and that opened a turn."""
    tool_calls: int = 0
    calls_this_turn: int = 0
    turn_open: bool = False
    replied: bool = False
    """The agent's latest step was a reply."""
    reply_checksum: int = 0
    """It tells one reply from the next, and unlike the words it is the same once they are masked."""
    end: TurnEnd | None = None
    """The mark that ended the latest turn."""
    version: str = ""
    """Of the CLI that wrote the transcript."""
    unread: int = 0
    """Entries that could hold an act or a reply, and were not understood."""
    _last_unread: str = ""
    _prompt: str = ""
    _reply: str = ""
    _began: float | None = None
    _counted: bool = True
    _calls: dict[str, tuple[ToolKind, str, str]] = {}
    _background: dict[str, ToolKind] = {}

    @property
    def last_prompt(self) -> str:
        return plain(self._prompt).strip()

    @property
    def last_reply(self) -> str:
        return plain(self._reply).strip()

    @property
    def problems(self) -> list[str]:
        """Why the events may not be the whole conversation, in lines for the user."""
        entries = "1 entry" if self.unread == 1 else f"{self.unread} entries"
        return [f"{entries} of the transcript could not be read ({self._last_unread})."] if self.unread else []

    @property
    def verdict(self) -> Verdict | None:
        """None where the transcript cannot tell: before any turn, or after a reply that may have been the last."""
        background = list(self._background.values())
        end = self.end
        if end and end.ending is Ending.ERROR:
            return Verdict(State.ERROR, one_line(end.detail, _DETAIL), "transcript:error", end.time)
        if self.turn_open and not self.replied:
            return self._activity()
        if delegates := background.count(ToolKind.DELEGATE):
            detail = f"Waiting for {counted(delegates, 'sub-agent')}"
            return Verdict(State.WORKING, detail, "transcript:sub-agents", self._began)
        if end is None:
            return None
        if end.ending is Ending.INTERRUPTED:
            return Verdict(State.IDLE, "Interrupted", "transcript:interrupted", end.time)
        return Verdict(State.IDLE, one_line(self._reply, _DETAIL), "transcript:turn-ended", end.time)

    def feed(self, events: Iterable[Event]) -> None:
        for event in events:
            self.take(event)

    def take(self, event: Event) -> None:
        if event.line > self.line:
            self.line = event.line
        match event:
            case ToolCall(actor=""):
                self._carry_on(event)
                self.tool_calls += not event.extra
                self.calls_this_turn += not event.extra
                target = _without_content(event.target) if event.kind is ToolKind.SHELL else event.target
                remember(self._calls, event.id, (event.kind, event.name, head(target, _KEPT)))
            case ToolResult():
                self._settle(event)
            case Usage():
                self.model = event.model or self.model
                self.context_tokens = event.context_tokens or self.context_tokens
                self.context_window = event.context_window or self.context_window
            case Reply():
                self._carry_on(event)
                self._reply, self.replied = _start_of(event.text), True
                self.reply_checksum = zlib.crc32(self._reply.encode(errors="replace"))
            case Prompt(queued=True):
                self.turns = self.turns or 1
                self._prompt = _start_of(event.text)
            case Prompt() | Aside(instructs=True):
                self._begin(event)
            case TurnEnd():
                self._finish(event)
            case Compaction():
                self.context_tokens = 0
            case Start():
                self.version = one_line(event.version, 40) or self.version
            case Unreadable():
                self.unread += 1
                writer = f", written by version {self.version} of the CLI" if self.version else ""
                self._last_unread = f"line {event.line}{writer}: {event.reason}"

    def _begin(self, prompt: Prompt | Aside) -> None:
        self.finished_turns += not self._counted and bool(self._reply or self.calls_this_turn)
        self.turns += 1
        self.prompts += isinstance(prompt, Prompt)
        self._prompt, self._reply = _start_of(prompt.text), ""
        self.reply_checksum = 0
        self._counted, self.turn_open, self.calls_this_turn = False, False, 0
        self._calls.clear()
        # The user has moved on, and a sub-agent that a restart killed would be awaited for ever.
        self._background.clear()
        self._carry_on(prompt)

    def _carry_on(self, event: Event) -> None:
        """A notice or a hook can set the agent going again with no prompt. That is still the same turn."""
        if not self.turn_open:
            self.turns = self.turns or 1
            self.turn_open, self._began, self.end = True, event.time, None
        self.replied = False

    def _settle(self, result: ToolResult) -> None:
        call = self._calls.pop(result.call_id, None)
        if result.outcome is not CallOutcome.RUNNING:
            self._background.pop(result.call_id, None)
        elif call:
            remember(self._background, result.call_id, call[0])

    def _finish(self, end: TurnEnd) -> None:
        self.turn_open, self.end = False, TurnEnd(end.ending, head(end.detail, _KEPT), line=end.line, time=end.time)
        self._calls.clear()
        if end.ending is Ending.INTERRUPTED:
            self._background.clear()
        if not self._counted and ToolKind.DELEGATE not in self._background.values():
            self.finished_turns += 1
            self._counted = True

    def _activity(self) -> Verdict:
        kind, name, target = next(reversed(self._calls.values()), (ToolKind.OTHER, "", ""))
        if kind is ToolKind.ASK:
            return Verdict(State.WAITING, one_line(target, _DETAIL), "transcript:question", plan=not target)
        if kind in (ToolKind.READ, ToolKind.EDIT):
            target = target.rpartition("/")[2] or target
        detail = f"{_VERBS.get(kind, name)} {target}"
        return Verdict(State.WORKING, one_line(detail, _DETAIL), "transcript:turn-open", self._began)


def _start_of(words: str) -> str:
    start = head(words, _WORDS)
    return start if start in (words, "…") else f"{start.rstrip()}…"


def _without_content(script: str) -> str:
    """`script` up to where it spells out what goes into a file, which is not to be stored."""
    script = script.partition("<<")[0]
    echo = _ECHO.search(script, 0, _KEPT)
    return f"{script[: echo.end()]}…" if echo and _INTO_A_FILE.search(script, echo.end()) else script
