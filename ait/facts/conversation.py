"""The facts of one conversation, as plain data whose size does not grow with it."""

from collections.abc import Iterator
from copy import copy
from typing import TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from ait.bounded import remember
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Compaction,
    Event,
    Prompt,
    Reply,
    Spent,
    Start,
    ToolCall,
    ToolKind,
    ToolResult,
    TurnEnd,
    Usage,
)
from ait.capture.transcript.progress import Progress
from ait.facts import acts, pending, reports, streaks
from ait.facts.acts import Act
from ait.facts.commands import tallies
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import CI, Result, Run, hearsay, in_typed
from ait.facts.edits.change import Change
from ait.facts.edits.file_edit import FileEdit
from ait.facts.edits.history import EditHistory, PastEdit
from ait.facts.open_turn import ChangedFiles, OpenTurn, add_edit, listed
from ait.facts.past_runs import PastRun, RunHistory
from ait.facts.pending import PendingCall
from ait.facts.reports import Reporter
from ait.facts.roles import Role, guess_root, within
from ait.facts.streaks import Streaks
from ait.facts.testing import Testing
from ait.facts.turns import Tested, TurnFile
from ait.facts.worktree import Worktree

S = TypeVar("S", bound=Struct)

_KEPT_EDITS = 40
_KEPT_CALLS = 64
_KEPT_RUNNING = 8
_KEPT_FILES = 200
_KEPT_EARLY = 4
_KEPT_LINES = 12


class _Undoable(Struct, frozen=True):
    """The last edit, and what to put back if the next one is its inverse."""

    digest: int
    moment: int
    earlier: PastEdit | None
    shelved: list[PastRun]


class Facts(Struct):
    """Each event goes to `note`. A call then goes to `expect`, and a result to `answer` and `acts_of`.

    A prompt or an aside goes to `acts_in`. Every act goes to `record`.
    """

    root: str = field(default="", name="root_id")
    """Stored as an id, as other paths are, because one that looks random must still match after masking."""
    root_is_guess: bool = False
    resumed: bool = False
    """Earlier work may be missing from the transcript."""
    progress: Progress = field(default_factory=Progress)
    turn: OpenTurn = field(default_factory=OpenTurn)
    clock: int = 0
    """Counts acts and replies, since several can share a line. A moment is a value of it."""
    turn_start: int = 0
    """The moment at which the agent last stopped, or was prompted."""
    awaited: dict[str, PendingCall] = {}
    running: dict[str, PendingCall] = {}
    worktree: Worktree = field(default_factory=Worktree)
    runs: RunHistory = field(default_factory=RunHistory)
    edits: EditHistory = field(default_factory=EditHistory)
    streaks: Streaks = {}
    undoable: _Undoable | None = None
    standing_edits: tuple[int, ...] = ()
    """The digests of the latest edits that were not taken back."""
    stashed_at: int = 0
    test_commands: tuple[str, ...] = ()
    """Those that the user has declared to be this project's test run."""
    testing: Testing = field(default_factory=Testing)
    changed: ChangedFiles = {}
    typed: PendingCall | None = None
    """A `!` command, whose output is the next aside."""
    early: dict[str, ToolResult] = {}
    """Results that were written before their calls, with only the runners' lines of their output."""

    @property
    def tests(self) -> Tested:
        """About the conversation's latest edit to code, in whichever turn it was made."""
        return self.testing.outcome

    @property
    def files(self) -> tuple[TurnFile, ...]:
        """Those that the conversation changed, up to the latest 200. Each turn lists its own."""
        return listed(self.changed)

    def note(self, event: Event) -> None:
        if self.early:
            self._take_early(event)
        turns = self.progress.turns
        self.progress.take(event)
        if type(event) is Usage:  # A quarter of all events.
            return
        if self.progress.turns != turns:
            self.turn = OpenTurn(event.line, event.time, self.clock)
            self.testing.open_turn()
        match event:
            case ToolCall() | ToolResult():
                pass
            case Spent():
                self.turn.tokens += event.input_tokens + event.output_tokens
                if event.dollars is not None:
                    self.turn.cost = (self.turn.cost or 0.0) + event.dollars
                return
            case Reply() if event.text.strip():
                self.clock += 1
                self.turn.add_reply(event.text)
            case Prompt(queued=True):
                self.turn.add_prompt(event.text)
            case Prompt() | Aside(instructs=True):
                self._stop()
                self.turn.add_prompt(event.text)
            case TurnEnd():
                self._stop()
            case Compaction():
                self.resumed |= not self.progress.tool_calls
                return
            case Start():
                self.root = self.root or event.cwd.rstrip("/")
                return
            case _:
                return
        self.turn.active_at = event.time or self.turn.active_at

    def expect(self, call: ToolCall) -> list[Change]:
        """Returns the changes that the call asks for. Their content is not kept."""
        if not self.root and call.kind in (ToolKind.READ, ToolKind.EDIT):
            self.root, self.root_is_guess = guess_root(call.target), True
        kept, changes = pending.of_call(call, self.root, self.test_commands)
        remember(self.awaited, call.id, kept, _KEPT_CALLS)
        if call.actor:
            self.turn.saw_sub_agent = True
        else:
            self.turn.add_call(works=bool(kept.edits or kept.commands))
        if kept.commands and self.turn.writing_since is None:
            self.turn.writing_since = call.time
        return changes

    def foresee(self, call_id: str) -> Iterator["Facts"]:
        """For each change of an awaited call, the facts as they will be if all edits asked for before it succeed."""
        foreseen = self
        for awaited_id, call in self.awaited.items():
            for edit in call.all_edits:
                if awaited_id == call_id:
                    yield foreseen
                if foreseen is self:
                    parts = {name: _copied(getattr(self, name)) for name in ("worktree", "runs", "edits")}
                    foreseen = replace(self, **parts)
                foreseen.clock += 1
                foreseen._record_edit(edit, call.line)

    def answer(self, result: ToolResult) -> tuple[PendingCall, ToolResult] | None:
        """The call that `result` answers, and the result with what the call had printed before."""
        call = self.running.pop(result.call_id, None) or self.awaited.pop(result.call_id, None)
        if call is None:
            lines = tallies.result_lines(tallies.excerpt(result.output), successes=True)[-_KEPT_LINES:]
            remember(self.early, result.call_id, replace(result, output="\n".join(lines), truncated=True), _KEPT_EARLY)
            return None
        if call.printed:
            result = replace(result, output=f"{call.printed}\n{result.output}")
        if result.outcome is CallOutcome.RUNNING:
            remember(self.running, result.call_id, call.running_on(result.output, self.clock), _KEPT_RUNNING)
        if result.outcome is not CallOutcome.REFUSED:
            self.worktree.see(call, result.output, self.root)
        self._time(call, result)
        return call, result

    def acts_of(self, call: PendingCall, result: ToolResult) -> Iterator[Act]:
        """All that a call did, with the runs that its result only reports. Takes what `answer` returned."""
        if result.outcome is CallOutcome.REFUSED:
            return
        if call.kind in (ToolKind.READ, ToolKind.SHELL) and not (call.commands or call.edits or call.reporter):
            return
        ran = False
        for act in acts.of_call(call, result, self.root):
            ran |= any(run.runner.tool for run in act.runs)
            if call.reporter is Reporter.LOG and not ran and self._awaiting_logs():
                act.runs = ()  # They are the end of a run that began earlier.
            yield act
        runs: list[Run] = []
        if call.reporter is Reporter.TOOL:
            runs = reports.in_tool(call.name, result)
        elif call.reporter is Reporter.SUB_AGENT and result.outcome is not CallOutcome.RUNNING:
            runs = self._on_hearsay(result.output, call.name)
        elif call.reporter is Reporter.LOG and not ran and (waiting := self._awaiting_logs()):
            for run, past in reports.in_log(result.output, waiting):
                began = past.began or past.moment
                yield Act(result.line, CallOutcome.OK, runs=(run,), folder=past.folder, actor=call.actor, began=began)
        if runs:
            yield Act(result.line, CallOutcome.OK, runs=tuple(runs), actor=call.actor, began=call.began)

    def acts_in(self, event: Prompt | Aside) -> Iterator[Act]:
        """The runs in pasted output, a `!` command, a hook's feedback or a sub-agent's notice."""
        text, typed, self.typed = event.text, self.typed, None
        if isinstance(event, Aside) and event.instructs:
            return
        if isinstance(event, Aside) and text.startswith("!"):
            script, _, text = text[1:].partition("\n")
            typed, _ = pending.of_call(ToolCall("", ToolKind.SHELL, "!", script), self.root, self.test_commands)
            if not text:
                self.typed = typed
                return
        if isinstance(event, Aside) and typed:
            commands = tuple(kept.command for kept in typed.commands)
            runs = in_typed(commands, text, typed.declared)
        else:
            runs = self._on_hearsay(text, "") if reports.is_from_an_agent(text) else reports.in_text(text)
        if runs:
            yield Act(event.line, CallOutcome.OK, runs=tuple(runs))

    def is_undone_by(self, change: Change) -> bool:
        """Whether `change` is the exact inverse of a recent edit."""
        return bool(change.old) and change.inverse in self.standing_edits

    def record(self, act: Act) -> None:
        self.clock += 1
        if act.outcome is CallOutcome.RUNNING and not act.began and self.running:
            next(reversed(self.running.values())).began = self.clock  # Its own edits come before its runs.
        for edit in act.edits:
            if not (act.command and act.restores(edit.path)):
                self._record_edit(edit, act.line)
            self._list(edit, act)
        self.testing.take_act(act, self.clock, self.root)
        if act.command:
            self.turn.add_folder(act.folder)
        if act.published:
            self.turn.add_git(act.published)
        was_stashed = self.worktree.stashed
        self.worktree.record(act, self.root)
        if self.worktree.stashed and not was_stashed:
            self.stashed_at = self.clock
        elif was_stashed and act.git and self.worktree.stash_applied:
            self.runs.take_since(self.stashed_at)
        if act.git or (act.command and act.command.program in ("cp", "mv")):
            self._record_restores(act)
        for run in act.runs:
            self._record_run(run, act)
        if act.runs or act.edits or act.edits_unnamed or act.git:
            self.turn.tests = self.tests if self.testing.edited_at > self.turn.opened_at else Tested()
        streaks.record(self.streaks, act, self.edits, self.clock)

    def _take_early(self, following: Event) -> None:
        for call_id in [call_id for call_id in self.early if call_id in self.awaited]:
            result = self.early.pop(call_id)
            answered_again = isinstance(following, ToolResult) and following.call_id == call_id
            if not answered_again and (answered := self.answer(result)):
                for act in self.acts_of(*answered):
                    self.record(act)

    def _list(self, edit: FileEdit, act: Act) -> None:
        if edit.role is Role.OUTSIDE and not any(within(edit.path, tree) for tree in self.testing.worktrees):
            return
        # A cache or a build's output that `rm` takes was never part of the work.
        if not (act.command and edit.deleted) or edit.removes_code or edit.path in self.changed:
            add_edit(self.turn.files, edit, act.actor)
            add_edit(self.changed, edit, act.actor, _KEPT_FILES)

    def _record_run(self, run: Run, act: Act) -> None:
        if run.runner.tool == CI and self.testing.pushed_at < self.testing.edited_at:
            run = hearsay(RunKind.ANY, run.command)  # CI has not seen the last edit.
        # With the work stashed, a run says nothing about it.
        counted = hearsay(run.kind, run.command) if self.worktree.stashed else run
        past = PastRun(counted, self.clock, act.line, act.folder, act.failure, act.began)
        self.runs.add(past)
        if not self.worktree.stashed and not (
            run.kind is RunKind.ANY and any(other.kind is RunKind.TESTS for other in act.runs)
        ):
            self.testing.take_run(past, self.root)
        if run.command and (run.runner.tool or run.result is not Result.UNKNOWN):
            self.turn.add_run(replace(run, result=counted.result), act.line, act.actor)

    def _awaiting_logs(self) -> list[PastRun]:
        latest = {past.run.kind: past for past in self.runs.kept if past.run.runner.tool}.values()
        return [past for past in latest if past.moment > self.turn.opened_at and reports.awaits_its_log(past)]

    def _on_hearsay(self, report: str, source: str) -> list[Run]:
        """Where sub-agents' own calls are shown, their reports add nothing."""
        return [] if self.turn.saw_sub_agent else reports.in_report(report, source)

    def _time(self, call: PendingCall, result: ToolResult) -> None:
        turn = self.turn
        if call.time is None or result.time is None:
            return
        if call.kind is ToolKind.ASK:
            turn.seconds_asking += max(0.0, result.time - call.time)
        elif call.commands:
            if result.outcome is not CallOutcome.REFUSED:
                turn.add_span(max(call.time, turn.began or 0), result.time)
            going = [other.time for other in (*self.awaited.values(), *self.running.values()) if other.commands]
            since = [time for time in going if time and time >= (turn.began or 0)] if going else None
            turn.writing_since = min(since) if since else None

    def _stop(self) -> None:
        self.awaited.clear()
        self.early.clear()
        self.turn_start = self.clock

    def _record_restores(self, act: Act) -> None:
        for edit in [edit for edit in self.edits.latest.values() if act.restores(edit.path)]:
            self.edits.put(edit.path, None)
            # Code that passed was broken on purpose, to see a test fail.
            if any(past.moment < edit.moment and past.passed for past in self.runs.started(RunKind.TESTS)):
                self.runs.take_since(edit.moment)

    def _record_edit(self, edit: FileEdit, line: int) -> None:
        self.worktree.record_edit(edit, self.clock)
        others = tuple(each for each in self.standing_edits if each != edit.inverse)
        self.standing_edits = others if others != self.standing_edits else (*others, edit.digest)[-_KEPT_EDITS:]
        if not edit.affects_behaviour:
            return
        undone = self.undoable if self.undoable and self.undoable.digest == edit.inverse else None
        # After an undo, the runs in between tried out code that is gone. They count again if it is redone.
        shelved = self.runs.take_since(undone.moment) if undone else []
        self.undoable = _Undoable(edit.digest, self.clock, self.edits.latest.get(edit.path), shelved)
        if undone:
            for past in undone.shelved:
                self.runs.add(past)
            self.edits.put(edit.path, undone.earlier)
        else:
            place = PastEdit(edit.path, self.clock, line)
            self.edits.put(edit.path, None if edit.deleted and edit.path in self.worktree.made else place)
            self.edits.record_definitions(edit, place)


def _copied(part: S) -> S:
    return replace(part, **{name: copy(getattr(part, name)) for name in part.__struct_fields__})
