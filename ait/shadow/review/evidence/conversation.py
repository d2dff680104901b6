"""The latest turns of a conversation, step by step. Only those are masked; earlier ones come from the record."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from msgspec.structs import replace

from ait.bounded import remember
from ait.capture.agent import Agent
from ait.capture.transcript import events, reading
from ait.capture.transcript.events import CallOutcome, ToolCall, ToolKind, ToolResult
from ait.capture.transcript.progress import Progress
from ait.facts.turns import Turn
from ait.privacy import exposure
from ait.privacy.redaction import Redactor
from ait.shadow.review.evidence import steps
from ait.shadow.review.evidence.edit_diffs import FileTexts
from ait.shadow.review.evidence.excerpts import clip
from ait.shadow.review.evidence.past_secrets import past_secrets
from ait.shadow.review.evidence.steps import ReadEvent, Step, StepKind
from ait.text import plain

EVERY_TURN = 1 << 30
RECENT_ENTRIES = 800
LASTING_ENTRIES = 600
"""Of what comes before the recent entries, so many instructions and edits are kept."""
TAILS = (4 << 20, 48 << 20)
"""How many bytes are read from a transcript's end: at first, and if the turns that are wanted begin before that."""
_ON_SCREEN = 20


class Conversation:
    def __init__(
        self,
        agent: Agent,
        happened: Iterable[events.Event],
        turn_count: int = EVERY_TURN,
        turns: Sequence[Turn] = (),
        known: Iterable[str] = (),
        denies: Callable[[Path], bool] | None = None,
    ) -> None:
        """Keeps the last `turn_count` turns. `turns` are those of the record, and `known` further values to mask."""
        self.redactor = Redactor(agent, known, denies)
        self.cwd = agent.cwd
        self.earlier, self.turns = turns[: max(len(turns) - turn_count, 0)], turns[-turn_count:] if turn_count else ()
        self.plan = ""
        self.plan_turn = 0
        self.plan_pending = False
        """The agent has proposed `plan`, and has neither had an answer nor begun to edit."""
        self.lost_work = False
        """The turns are so long that edits or instructions in them were dropped."""
        self._entries: deque[ReadEvent] = deque()
        self._lasting: list[ReadEvent] = []
        self._calls: dict[str, ReadEvent] = {}
        self._last_command: ReadEvent | None = None
        self._files = FileTexts()
        progress = Progress()
        for event in happened:
            progress.take(event)
            self._take(ReadEvent(max(progress.turns, 1), event))
            self._forget(progress.turns - turn_count)
        self.turns_read, self.problems = progress.turns, progress.problems
        # The end of a transcript counts its turns from 1.
        self._turns_unread = max(turns[-1].number - progress.turns, 0) if turns else 0
        self.plan_turn += self._turns_unread
        self.plan = self.redactor.clean(self.plan).strip()

    @cached_property
    def steps(self) -> list[Step]:
        entries = [*self._lasting, *self._entries]
        calls = [(entry.event, entry.result) for entry in entries if isinstance(entry.event, ToolCall)]
        # One question to git for all of them.
        self.redactor.barred({path for call, result in calls for path in exposure.in_call(call, result, self.cwd)})
        return [
            replace(step, turn=entry.turn + self._turns_unread)
            for entry in entries
            for step in steps.of_entry(entry, self.cwd, self.redactor)
        ]

    @property
    def failures_in_a_row(self) -> int:
        commands = (step for step in reversed(self.steps) if step.kind in (StepKind.RAN, StepKind.USER))
        return sum(1 for _ in takewhile(lambda step: step.failed, commands))

    def clean_screen(self, screen: str) -> str:
        """The agent's screen, masked, and without the rows that show a file which may not be sent."""
        lines = set()
        for entry in list(self._calls.values())[-_ON_SCREEN:] if screen else ():
            call, result = entry.event, entry.result
            if isinstance(call, ToolCall) and self.redactor.withholds(call, result):
                for text in (result.output if result else "", *(f"{edit.old}\n{edit.new}" for edit in call.edits)):
                    lines |= {line.strip()[:40] for line in plain(clip(text, 6000)).split("\n")}
        return self.redactor.clean_screen(screen, {line for line in lines if len(line) >= 8})

    def _take(self, entry: ReadEvent) -> None:
        latest = self._entries[-1] if self._entries else None
        match event := entry.event:
            case events.Start():
                self.cwd = self.cwd or event.cwd
                return
            case events.Prompt() | events.Aside(instructs=True):
                self.plan_pending = False
            case events.Aside():
                self._take_aside(entry, event.text, latest)
                return
            case events.Plan():
                self.plan, self.plan_turn = event.text, entry.turn
                # An approved plan comes back as the next instruction.
                self.plan_pending = not (latest and _instructs(latest) and event.text.strip() in _text(latest))
                if not self.plan_pending:
                    return
            case ToolCall():
                self.plan_pending &= not event.edits
                self.redactor.see(event)
                remember(self._calls, event.id, entry)
            case ToolResult():
                if asked := self._calls.get(event.call_id):
                    self._answer(asked, event)
                return
            case events.Reply() | events.TurnEnd() | events.Compaction():
                pass
            case _:
                return
        self._entries.append(entry)

    def _take_aside(self, entry: ReadEvent, text: str, latest: ReadEvent | None) -> None:
        # Some agents record a `!` command and its output apart.
        if latest and latest is self._last_command and not text.startswith("!"):
            self._last_command = None
            self._answer(latest, ToolResult("", CallOutcome.OK, text))
        else:
            entry.event, result = steps.of_aside(text)
            self._last_command = entry if text.startswith("!") else None
            self._answer(entry, result)
            remember(self._calls, f"aside {id(entry)}", entry)
            self._entries.append(entry)

    def _answer(self, entry: ReadEvent, result: ToolResult) -> None:
        call = entry.event
        assert isinstance(call, ToolCall)
        self.redactor.see(call, result)
        if entry.result:  # The output of a command that runs for a while comes in pieces.
            result = replace(result, output=f"{entry.result.output[-100_000:]}\n{result.output}")
        elif result.outcome is CallOutcome.OK:
            folder = call.cwd or self.cwd
            entry.placed = tuple(self._files.apply(edit, os.path.join(folder, edit.path)) for edit in call.edits)
            if call.kind is ToolKind.READ:
                self._files.read(os.path.join(folder, call.target), result.output)
        entry.result = result

    def _forget(self, last_unwanted: int) -> None:
        if self._lasting and self._lasting[0].turn <= last_unwanted:
            self._lasting = [entry for entry in self._lasting if entry.turn > last_unwanted]
            self.lost_work &= bool(self._lasting)
        while self._entries and (self._entries[0].turn <= last_unwanted or len(self._entries) > RECENT_ENTRIES):
            entry = self._entries.popleft()
            edits = isinstance(entry.event, ToolCall) and entry.event.edits
            if entry.turn > last_unwanted and (edits or _instructs(entry)):
                self._lasting.append(entry)
        if len(self._lasting) > LASTING_ENTRIES:
            del self._lasting[1]  # The first is the request.
            self.lost_work = True


def read_conversation(
    agent: Agent,
    turn_count: int = EVERY_TURN,
    turns: Sequence[Turn] = (),
    known: Iterable[str] = (),
    denies: Callable[[Path], bool] | None = None,
) -> Conversation:
    """The last `turn_count`, from the end of the transcript. It is empty for an agent that has none."""
    if agent.session is None or not os.path.exists(agent.session.path):
        return Conversation(agent, (), 0, turns, known, denies)
    known = {*known, *past_secrets(agent, agent.session)[0]}
    for tail in TAILS:
        conversation = Conversation(agent, reading.events(agent.session, tail), turn_count, turns, known, denies)
        if conversation.turns_read > turn_count or os.path.getsize(agent.session.path) <= tail:
            return conversation
    opens = conversation.steps and conversation.steps[0].kind is StepKind.USER
    conversation.lost_work |= not opens or conversation.turns_read < len(conversation.turns)
    return conversation


def _instructs(entry: ReadEvent) -> bool:
    return isinstance(entry.event, events.Prompt | events.Aside)


def _text(entry: ReadEvent) -> str:
    return entry.event.text if isinstance(entry.event, events.Prompt | events.Aside) else ""
