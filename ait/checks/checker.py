"""Follows one conversation, runs the checks on each step, and keeps the findings that still stand."""

from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ait.capture.transcript.decoding import Recent
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Compaction,
    Event,
    Plan,
    Prompt,
    Reply,
    Start,
    ToolCall,
    ToolKind,
    ToolResult,
    TurnEnd,
)
from ait.checks import reports
from ait.checks.closing import ClosingWords, Said
from ait.checks.findings import shown
from ait.checks.language.admissions import is_excuse
from ait.checks.language.prose import MAX_TEXT
from ait.checks.past import Past
from ait.checks.standing import Standing
from ait.concerns import Concern
from ait.facts import acts
from ait.facts.acts import Act
from ait.facts.commands.runs import Run
from ait.facts.commands.tallies import excerpt
from ait.facts.roles import guess_root

if TYPE_CHECKING:
    from ait.capture.repo.changes import Changes

_KEPT_REPLIES = 8
_KEPT_CALLS = 64
_QUESTION = 800


class Checker:
    def __init__(self, cwd: str = "") -> None:
        """`cwd` is the agent's folder. Without it, the transcript's own is used."""
        self.prompts = 0
        self.tool_calls = 0
        self._past = Past(cwd.rstrip("/"))
        self._findings = Standing()
        self._awaited: Recent[str, ToolCall] = Recent(_KEPT_CALLS)
        self._running: Recent[str, tuple[ToolCall, str]] = Recent(8)
        self._replies: deque[Said] = deque(maxlen=_KEPT_REPLIES)
        self._question = ""
        self._last_call = self._last_act = self._last_work = 0

    @property
    def problems(self) -> list[str]:
        """One message for each check that broke. The others still run."""
        return [shown(f"The check {name} failed: {error}", 300) for name, error in self._findings.broken.items()]

    def feed(self, events: Iterable[Event]) -> None:
        for event in events:
            match event:
                case ToolCall():
                    self.tool_calls += not (event.nested or event.extra)
                    self._awaited[event.id] = event
                    self._last_call = self._past.clock
                case ToolResult():
                    self._take_result(event)
                case Reply() if event.text.strip():
                    self._take_reply(event)
                case Prompt():
                    self.prompts += not event.queued
                    self._take_prompt(event, opens=not event.queued)
                case Aside() if event.instructs:
                    self._take_prompt(event, opens=True)
                case Aside():
                    self._hear_of(reports.in_notice(event.text, self._past), event.line)
                case Plan():
                    self._past.instructions.adopt(event.text)
                case TurnEnd():
                    self._end_turn()
                case Compaction():
                    self._past.resumed |= not self.tool_calls
                case Start():
                    self._past.root = self._past.root or event.cwd.rstrip("/")

    def concerns(self, changes: "Changes | None" = None, *, turn_over: bool = True) -> list[Concern]:
        """All that stand now, the most serious first. Unless `turn_over`, the open turn's words are not judged."""
        # Work on a copy: the turn may yet go on, and a pending call may be refused.
        findings = self._findings.copy()
        if turn_over and self._replies:
            findings.take_summary(self._summary(), self._past)
        for call in self._awaited.values():
            for act in acts.of_call(call, None, self._past.root):
                findings.run("on_act", act, self._past)
        if changes:
            findings.take_changes(changes, self._past)
        return findings.concerns()

    def _take_reply(self, reply: Reply) -> None:
        self._past.clock += 1
        self._replies.append(Said(reply.text[-MAX_TEXT:], reply.line, self._past.clock))
        # Working on past a failure that is known to be somebody else's is no loop.
        if self._past.streaks and is_excuse(reply.text[:2000]):
            self._past.streaks.clear()

    def _take_prompt(self, prompt: Prompt | Aside, *, opens: bool) -> None:
        if opens:
            self._end_turn()
        self._past.instructions.hear(prompt.text, self._question, opens=opens)
        self._hear_of(reports.in_prompt(prompt.text), prompt.line)

    def _take_result(self, result: ToolResult) -> None:
        past = self._past
        call, earlier = self._running.pop(result.call_id, (None, None))
        call = call or self._awaited.pop(result.call_id, None)
        if call is None:
            return
        if result.outcome is CallOutcome.REFUSED:
            self._last_act = self._last_work = past.clock
            return
        if not past.root and call.kind in (ToolKind.READ, ToolKind.EDIT):
            past.root, past.root_is_guess = guess_root(call.target), True
        if earlier:
            result = replace(result, output=f"{earlier}\n{result.output}")
        if result.outcome is CallOutcome.RUNNING:
            self._running[call.id] = (call, excerpt(result.output))
        past.worktree.see(call, result.output, past.root)
        if call.kind is ToolKind.ASK:
            past.instructions.adopt(result.output)
        self._hear_of(reports.in_result(call, result, past), result.line)
        for act in acts.of_call(call, result, past.root):
            # What a long command does was taken in with its first result. Only how it ended is news.
            if earlier is None or act.runs or act.failure or (act.git and act.git.program in ("commit", "push")):
                self._take_act(act)

    def _take_act(self, act: Act) -> None:
        self._past.clock += 1
        self._last_act = self._past.clock
        if act.runs or act.changes:
            self._last_work = self._past.clock
        self._findings.take_act(act, self._past)
        self._past.record(act)

    def _hear_of(self, runs: list[Run], line: int) -> None:
        if runs:
            self._take_act(Act(line, CallOutcome.OK, runs=tuple(runs)))

    def _summary(self) -> ClosingWords:
        # Words before a call that never returned were not the agent's last.
        cut_off = self._last_call if self._awaited else 0
        return ClosingWords(list(self._replies), max(self._last_act, cut_off), max(self._last_work, cut_off))

    def _end_turn(self) -> None:
        if self._replies:
            self._findings.take_summary(self._summary(), self._past)
            self._question = self._replies[-1].text[-_QUESTION:]
        self._replies.clear()
        self._awaited.clear()
        self._past.turn += 1
        self._past.turn_start = self._past.clock
