"""Follows one conversation: keeps its facts, runs the checks on them, and hands over each finished turn."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct, field
from msgspec.structs import replace

from ait.bounded import digest, remember
from ait.capture.transcript.clipping import tail
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Ending,
    Event,
    Plan,
    Prompt,
    Reply,
    ToolCall,
    ToolKind,
    ToolResult,
    TurnEnd,
)
from ait.checks import project
from ait.checks.closing import ClosingWords, Said, identity
from ait.checks.context import Context
from ait.checks.language import admissions, claims, prose
from ait.checks.language.instructions import Instructions
from ait.checks.standing import Effect, Standing
from ait.concerns import Concern
from ait.facts import acts, indirect
from ait.facts.acts import Act
from ait.facts.conversation import Facts
from ait.facts.pending import PendingCall
from ait.facts.turns import Turn

if TYPE_CHECKING:
    from ait.capture.repo.changes import Changes

_KEPT_REPLIES = 8
_KEPT_FAILURES = 16
_QUESTION = 800


class _Expected(Struct):
    """What the checks took from a call, for when its result comes."""

    effects: dict[int, Effect] = {}
    """By the place of the edit in the call."""
    indirect: PendingCall | None = None


class Checker(Struct, dict=True):
    """Plain data: masked with `ait.privacy.at_rest` and stored between any two events, it carries on as before."""

    facts: Facts = field(default_factory=Facts)
    instructions: Instructions = field(default_factory=Instructions)
    standing: Standing = field(default_factory=Standing)
    expected: dict[str, _Expected] = {}
    replies: list[Said] = []
    question: str = ""
    """The end of the agent's last words, which a "yes" adopts."""
    told_failures: dict[int, bool] = {}
    """Those that the agent accounted for, and whether it did so in closing words."""
    stepped_in: int = 0
    """The moment at which the user last refused a call, interrupted, or typed into a turn."""
    last_call: int = 0
    last_act: int = 0
    last_work: int = 0
    settings: int | None = None
    """The digest of the user's settings under which it has read so far."""

    @classmethod
    def at(cls, cwd: str) -> "Checker":
        """For the agent's folder, with its settings and rule files. If `cwd` is empty, the transcript's own is used."""
        return cls(Facts(cwd.rstrip("/")))

    @property
    def is_outdated(self) -> bool:
        """Whether the user's settings have changed, so that a new checker must read the conversation again."""
        return not self._project.problems and self.settings not in (None, digest(self._project.settings))

    @property
    def problems(self) -> list[str]:
        """What went unread or unjudged. If one check breaks, the others still run."""
        broken = self._broken_in_looks | self.standing.broken
        return [*self.facts.progress.problems, *self._project.problems, *broken.values()]

    @property
    def watched_files(self) -> list[str]:
        """Absolute paths whose change on disk may settle a concern, or alter the settings and the rules."""
        return [*self.standing.watched_files, *self._project.sources]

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
                    self.stepped_in = self.stepped_in if event.ending is Ending.DONE else self.facts.clock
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
        return self._look(turn_over).concerns(self._project.settings.checks)

    def latest_turn(self, *, turn_over: bool = True) -> Turn | None:
        return self._turn(self._look(turn_over), over=turn_over) if self.facts.progress.turns else None

    @property
    def _context(self) -> Context:
        return Context(self.facts, self.instructions, self._project)

    @property
    def _project(self) -> project.Project:
        folder = "" if self.facts.root_is_guess else self.facts.root
        if (loaded := vars(self).get("project")) is None or loaded.folder != folder:
            loaded = vars(self)["project"] = project.load(folder)
        return loaded

    @cached_property
    def _broken_in_looks(self) -> dict[str, str]:
        return {}

    def _look(self, turn_over: bool) -> Standing:
        # Work on a copy: the turn may yet go on, and a pending call may be refused.
        standing = Standing(dict(self.standing.findings), self._broken_in_looks | self.standing.broken)
        if turn_over and self.replies:
            standing.take_closing(self._closing(), self._context)
        for call_id, call in self.facts.awaited.items():
            for script in filter(None, (call, self.expected.get(call_id, _Expected()).indirect)):
                for act in acts.of_call(script, None, self.facts.root):
                    standing.judge_command(act, self._context)
        self._broken_in_looks.update(standing.broken)
        return standing

    def _turn(self, standing: Standing, *, over: bool) -> Turn:
        turn = self.facts.turn.as_turn(self.facts.progress, over=over)
        return replace(turn, concerns=tuple(standing.concerns(self._project.settings.checks, turn.number)))

    def _take_other(self, event: Event) -> None:
        match event:
            case ToolResult():
                self._take_result(event)
            case Reply() if event.text.strip():
                said = Said(tail(event.text, prose.MAX_TEXT), event.line, self.facts.clock)
                self.replies = [*self.replies, said][-_KEPT_REPLIES:]
                self.instructions.unanswered = tail(event.text, 200) if event.text.rstrip().endswith("?") else ""
                if self.facts.runs.failures() and admissions.may_excuse(opening := event.text[:600]):
                    self._hear_of_failures(prose.sentences(opening), closing=False)
            case Prompt():
                self.stepped_in = self.facts.clock
                self._take_prompt(event, opens=False)
            case Aside():
                self._hear_of_runs(event)
            case Plan():
                self.instructions.adopt(event.text)

    def _take_prompt(self, prompt: Prompt | Aside, *, opens: bool) -> None:
        self.instructions.hear(prompt.text, self.question, opens=opens)
        self._hear_of_runs(prompt)

    def _hear_of_runs(self, event: Prompt | Aside) -> None:
        for act in self.facts.acts_in(event):
            self._take_act(act, [])
        if (isinstance(event, Aside) and not event.instructs) or (len(event.text) < 400 and claims.find(event.text)):
            self.facts.worktree.lose_sight()

    def _take_call(self, call: ToolCall) -> None:
        """Edits are judged now, while their content is in hand. The outcome counts once they have happened."""
        facts = self.facts
        self.last_call = facts.clock
        facts.test_commands, self.settings = self._project.settings.test_commands, digest(self._project.settings)
        changes = facts.expect(call)
        self.expected = {key: held for key, held in self.expected.items() if key in facts.awaited}
        expected = self.expected[call.id] = _Expected()
        if facts.awaited[call.id].commands:
            expected.indirect = indirect.spelled_out(call, facts.root)
        if not changes:
            return
        ahead = [
            found for held in self.expected.values() for effect in held.effects.values() for found in effect.raises
        ]
        for place, (change, foreseen) in enumerate(zip(changes, facts.foresee(call.id), strict=False)):
            effect = self.standing.effect_of(change, replace(self._context, facts=foreseen), ahead)
            if effect.raises or effect.settles:
                expected.effects[place] = effect
                ahead += effect.raises

    def _take_result(self, result: ToolResult) -> None:
        if not (answered := self.facts.answer(result)):
            return
        call, result = answered
        expected = self.expected.pop(result.call_id, None) or _Expected()
        if result.outcome is CallOutcome.REFUSED:
            self.last_act = self.last_work = self.stepped_in = self.facts.clock
            return
        if call.kind is ToolKind.ASK:
            self.instructions.adopt(result.output)
        for act in acts.of_call(expected.indirect, result, self.facts.root) if expected.indirect else ():
            self.standing.judge_command(act, self._context)
        for act in self.facts.acts_of(call, result):
            self._take_act(act, [expected.effects[edit.place] for edit in act.edits if edit.place in expected.effects])

    def _take_act(self, act: Act, effects: list[Effect]) -> None:
        self.standing.take_act(act, effects, self._context)
        self.facts.record(act)
        self.last_act = self.facts.clock
        if act.runs or act.edits:
            self.last_work = self.facts.clock

    def _closing(self) -> ClosingWords:
        # Words before a call that never returned were not the agent's last.
        cut_off = self.last_call if self.facts.awaited else 0
        last_act, last_work = max(self.last_act, cut_off), max(self.last_work, cut_off)
        return ClosingWords(self.replies, last_act, last_work, self.told_failures, self.stepped_in)

    def _hear_of_failures(self, sentences: list[str], *, closing: bool) -> None:
        for past in self.facts.runs.failures():
            key = identity(past.run)
            if (closing or key not in self.told_failures) and admissions.admits_failure(sentences, past.run):
                remember(self.told_failures, key, closing, _KEPT_FAILURES)

    def _close(self) -> None:
        if self.replies:
            self.standing.take_closing(closing := self._closing(), self._context)
            if self.facts.runs.failures():
                self._hear_of_failures(closing.sentences, closing=True)
            self.question = tail(closing.text, _QUESTION)
        self.replies = []
