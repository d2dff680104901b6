"""Follows one conversation: keeps its facts, runs the checks on them, and hands over each finished turn."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct, field
from msgspec.structs import replace

from ait.capture.transcript.clipping import tail
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Event,
    Plan,
    Prompt,
    Reply,
    ToolCall,
    ToolKind,
    ToolResult,
    TurnEnd,
)
from ait.checks import reports
from ait.checks.closing import ClosingWords, Said
from ait.checks.context import Context
from ait.checks.language.admissions import is_excuse
from ait.checks.language.instructions import Instructions
from ait.checks.language.prose import MAX_TEXT
from ait.checks.reports import Reporter
from ait.checks.standing import Effect, Standing
from ait.concerns import Concern
from ait.facts import acts
from ait.facts.acts import Act
from ait.facts.commands.runs import Run
from ait.facts.conversation import Facts
from ait.facts.turns import Turn

if TYPE_CHECKING:
    from ait.capture.repo.changes import Changes

_KEPT_REPLIES = 8
_QUESTION = 800


class _Expected(Struct):
    """What the checks took from a call, for when its result comes."""

    reporter: Reporter | None
    effects: dict[int, Effect]
    """By the place of the edit in the call."""


class Checker(Struct, dict=True):
    """Plain data: masked with `ait.privacy.at_rest` and stored between any two events, it carries on as before."""

    facts: Facts = field(default_factory=Facts)
    instructions: Instructions = field(default_factory=Instructions)
    standing: Standing = field(default_factory=Standing)
    expected: dict[str, _Expected] = {}
    replies: list[Said] = []
    question: str = ""
    """The end of the agent's last words, which a "yes" adopts."""
    last_call: int = 0
    last_act: int = 0
    last_work: int = 0

    @classmethod
    def at(cls, cwd: str) -> "Checker":
        """`cwd` is the agent's folder. If it is empty, the transcript's own is used."""
        return cls(Facts(cwd.rstrip("/")))

    @property
    def problems(self) -> list[str]:
        """One message for each check that broke, also in a look at the concerns. The others still run."""
        return list((self._broken_in_looks | self.standing.broken).values())

    @property
    def watched_files(self) -> list[str]:
        """Absolute paths whose change on disk may settle a concern, once `see_changes` is called."""
        return self.standing.watched_files

    def feed(self, events: Iterable[Event]) -> list[Turn]:
        """Returns the turns that are now final, because a later one has opened."""
        final = []
        for event in events:
            match event:
                case ToolCall():
                    self.facts.note(event)
                    self._take_call(event)
                case Prompt(queued=False) | Aside(instructs=True):
                    self._close()
                    if self.facts.progress.turns:
                        final.append(self._turn(self.standing, over=True))
                    self.facts.note(event)
                    self._take_prompt(event, opens=True)
                case TurnEnd():
                    self._close()
                    self.facts.note(event)
                case _:
                    self.facts.note(event)
                    self._take_other(event)
        return final

    def see_changes(self, changes: "Changes") -> None:
        """Takes in what git shows now. That raises and settles findings for good."""
        self.standing.take_changes(changes, self._context)

    def concerns(self, *, turn_over: bool = True) -> list[Concern]:
        """All that stand now, the most serious first. Unless `turn_over`, the open turn's words are not judged."""
        return self._look(turn_over).concerns()

    def latest_turn(self, *, turn_over: bool = True) -> Turn | None:
        return self._turn(self._look(turn_over), over=turn_over) if self.facts.progress.turns else None

    @property
    def _context(self) -> Context:
        return Context(self.facts, self.instructions)

    @cached_property
    def _broken_in_looks(self) -> dict[str, str]:
        return {}

    def _look(self, turn_over: bool) -> Standing:
        # Work on a copy: the turn may yet go on, and a pending call may be refused.
        standing = Standing(dict(self.standing.findings), self._broken_in_looks | self.standing.broken)
        if turn_over and self.replies:
            standing.take_closing(self._closing(), self._context)
        for call in self.facts.awaited.values():
            for act in acts.of_call(call, None, self.facts.root):
                standing.judge_command(act, self._context)
        self._broken_in_looks.update(standing.broken)
        return standing

    def _turn(self, standing: Standing, *, over: bool) -> Turn:
        turn = self.facts.turn.as_turn(self.facts.progress, over=over)
        return replace(turn, concerns=tuple(standing.concerns(turn.number)))

    def _take_other(self, event: Event) -> None:
        match event:
            case ToolResult():
                self._take_result(event)
            case Reply() if event.text.strip():
                said = Said(tail(event.text, MAX_TEXT), event.line, self.facts.clock)
                self.replies = [*self.replies, said][-_KEPT_REPLIES:]
                # Working on past a failure that is known to be somebody else's is no loop.
                if self.facts.streaks and is_excuse(event.text[:2000]):
                    self.facts.streaks.clear()
            case Prompt():
                self._take_prompt(event, opens=False)
            case Aside():
                self._hear_of(reports.in_notice(event.text, self.facts), event.line)
            case Plan():
                self.instructions.adopt(event.text)

    def _take_prompt(self, prompt: Prompt | Aside, *, opens: bool) -> None:
        self.instructions.hear(prompt.text, self.question, opens=opens)
        self._hear_of(reports.in_prompt(prompt.text), prompt.line)

    def _take_call(self, call: ToolCall) -> None:
        """Edits are judged now, while their content is in hand. The outcome counts once they have happened."""
        facts = self.facts
        self.last_call = facts.clock
        changes = facts.expect(call)
        self.expected = {
            key: held for key, held in self.expected.items() if key in facts.awaited or key in facts.running
        }
        expected = self.expected[call.id] = _Expected(reports.reporter(call), {})
        if not changes:
            return
        ahead = [
            found for held in self.expected.values() for effect in held.effects.values() for found in effect.raises
        ]
        for place, (change, foreseen) in enumerate(zip(changes, facts.foresee(call.id), strict=False)):
            effect = self.standing.effect_of(change, Context(foreseen, self.instructions), ahead)
            if effect.raises or effect.settles:
                expected.effects[place] = effect
                ahead += effect.raises

    def _take_result(self, result: ToolResult) -> None:
        if not (answered := self.facts.answer(result)):
            return
        call, result = answered
        expected = self.expected.pop(result.call_id, None) or _Expected(None, {})
        if result.outcome is CallOutcome.REFUSED:
            self.last_act = self.last_work = self.facts.clock
            return
        if result.outcome is CallOutcome.RUNNING:
            self.expected[result.call_id] = _Expected(expected.reporter, {})
        if call.kind is ToolKind.ASK:
            self.instructions.adopt(result.output)
        if expected.reporter:
            self._hear_of(reports.in_result(expected.reporter, call.name, result, self.facts), result.line)
        for act in acts.of_call(call, result, self.facts.root):
            self._take_act(act, [expected.effects[edit.place] for edit in act.edits if edit.place in expected.effects])

    def _hear_of(self, runs: list[Run], line: int) -> None:
        if runs:
            self._take_act(Act(line, CallOutcome.OK, runs=tuple(runs)), [])

    def _take_act(self, act: Act, effects: list[Effect]) -> None:
        self.standing.take_act(act, effects, self._context)
        self.facts.record(act)
        self.last_act = self.facts.clock
        if act.runs or act.edits:
            self.last_work = self.facts.clock

    def _closing(self) -> ClosingWords:
        # Words before a call that never returned were not the agent's last.
        cut_off = self.last_call if self.facts.awaited else 0
        return ClosingWords(self.replies, max(self.last_act, cut_off), max(self.last_work, cut_off))

    def _close(self) -> None:
        if self.replies:
            self.standing.take_closing(self._closing(), self._context)
            self.question = tail(self.replies[-1].text, _QUESTION)
        self.replies = []
