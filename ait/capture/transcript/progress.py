"""Where a conversation stands, kept up to date from its events in constant memory."""

from collections.abc import Iterable

from ait.capture.agent import State, Verdict
from ait.capture.transcript.decoding import Recent
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Compaction,
    Ending,
    Event,
    Prompt,
    Reply,
    ToolCall,
    ToolKind,
    ToolResult,
    TurnEnd,
    Usage,
)
from ait.text import counted, one_line

_KEPT = 400
_DETAIL = 120
_VERBS = {
    ToolKind.SHELL: "Running",
    ToolKind.READ: "Reading",
    ToolKind.EDIT: "Editing",
    ToolKind.DELEGATE: "Sub-agent:",
}


class Progress:
    def __init__(self) -> None:
        self.model = ""
        self.context_tokens = 0
        self.context_window = 0
        """0 where the transcript does not say."""
        self.rounds = 0
        """Finished rounds. One whose end is not marked counts when the next prompt comes."""
        self.calls_this_turn = 0
        self.turn_open = False
        self._prompt = self._reply = ""
        self._began: float | None = None
        self._end: TurnEnd | None = None
        self._counted = True
        self._replied = False
        self._calls: Recent[str, tuple[ToolKind, str, str]] = Recent()
        self._background: Recent[str, ToolKind] = Recent()

    @property
    def last_prompt(self) -> str:
        return one_line(self._prompt, _DETAIL)

    @property
    def last_reply(self) -> str:
        return one_line(self._reply, _DETAIL)

    @property
    def verdict(self) -> Verdict | None:
        """None where the transcript cannot tell: before any turn, or after a reply that may have been the last."""
        background = list(self._background.values())
        end = self._end
        if end and end.ending is Ending.ERROR:
            return Verdict(State.ERROR, one_line(end.detail, _DETAIL), "transcript:error", end.time)
        if self.turn_open and not self._replied:
            return self._activity()
        if delegates := background.count(ToolKind.DELEGATE):
            detail = f"Waiting for {counted(delegates, 'sub-agent')}"
            return Verdict(State.WORKING, detail, "transcript:sub-agents", self._began)
        if end is None:
            return None
        if end.ending is Ending.INTERRUPTED:
            return Verdict(State.IDLE, "Interrupted", "transcript:interrupted", end.time)
        return Verdict(State.IDLE, self.last_reply, "transcript:turn-ended", end.time)

    def feed(self, events: Iterable[Event]) -> None:
        for event in events:
            match event:
                case ToolCall(nested=False):
                    self._carry_on(event)
                    self.calls_this_turn += not event.extra
                    self._calls[event.id] = event.kind, event.name, event.target[:_KEPT]
                case ToolResult():
                    self._settle(event)
                case Usage():
                    self.model = event.model or self.model
                    self.context_tokens = event.context_tokens or self.context_tokens
                    self.context_window = event.context_window or self.context_window
                case Reply():
                    self._carry_on(event)
                    self._reply, self._replied = event.text[:_KEPT], True
                case Prompt(queued=True):
                    self._prompt = event.text[:_KEPT]
                case Prompt() | Aside(instructs=True):
                    self._begin(event)
                case TurnEnd():
                    self._finish(event)
                case Compaction():
                    self.context_tokens = 0

    def _begin(self, prompt: Prompt | Aside) -> None:
        self.rounds += not self._counted and bool(self._reply or self.calls_this_turn)
        self._prompt, self._reply = prompt.text[:_KEPT], ""
        self._counted, self.turn_open, self.calls_this_turn = False, False, 0
        self._calls.clear()
        # The user has moved on, and a sub-agent that a restart killed would be awaited for ever.
        self._background.clear()
        self._carry_on(prompt)

    def _carry_on(self, event: Event) -> None:
        """A notice or a hook can set the agent going again with no prompt. That is still the same round."""
        if not self.turn_open:
            self.turn_open, self._began, self._end = True, event.time, None
        self._replied = False

    def _settle(self, result: ToolResult) -> None:
        call = self._calls.pop(result.call_id, None)
        if result.outcome is not CallOutcome.RUNNING:
            self._background.pop(result.call_id, None)
        elif call:
            self._background[result.call_id] = call[0]

    def _finish(self, end: TurnEnd) -> None:
        self.turn_open, self._end = False, end
        self._calls.clear()
        if end.ending is Ending.INTERRUPTED:
            self._background.clear()
        if not self._counted and ToolKind.DELEGATE not in self._background.values():
            self.rounds += 1
            self._counted = True

    def _activity(self) -> Verdict:
        kind, name, target = next(reversed(self._calls.values()), (ToolKind.OTHER, "", ""))
        if kind is ToolKind.ASK:
            return Verdict(State.WAITING, one_line(target, _DETAIL), "transcript:question", plan=not target)
        if kind in (ToolKind.READ, ToolKind.EDIT):
            target = target.rpartition("/")[2] or target
        detail = f"{_VERBS.get(kind, name)} {target}"
        return Verdict(State.WORKING, one_line(detail, _DETAIL), "transcript:turn-open", self._began)
