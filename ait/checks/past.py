"""The facts that the checks need from the past. Its size does not grow with the session."""

from collections import deque
from operator import attrgetter

from msgspec import Struct

from ait.capture.transcript.decoding import Recent
from ait.capture.transcript.events import CallOutcome
from ait.checks.language.instructions import Instructions
from ait.facts.acts import Act
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result, Run, hearsay
from ait.facts.edits.change import Change, defined_tests
from ait.facts.failures import Failure
from ait.facts.logged import Logged
from ait.facts.roles import Role
from ait.facts.worktree import Worktree
from ait.patterns import regex

_RUNS_OF_A_KIND = 8
_DEFINITION = regex(r"(?:export |pub |async )*(?:def|func|function|fn|class|const) (?:\([^()]*\) )?(\w{4,})")


class Touch(Struct, frozen=True):
    """The latest edit to a file that can change what it does."""

    path: str
    role: Role
    moment: int
    line: int


class Streak(Struct, frozen=True):
    """One failure, met again and again."""

    count: int
    first_line: int
    command: str
    moment: int
    edited: bool = False


class _LastEdit(Struct, frozen=True):
    digest: int
    moment: int
    earlier: Touch | None
    shelved: list[Logged]


class Past:
    def __init__(self, root: str) -> None:
        self.root = root
        self.root_is_guess = False
        self.clock = 0
        """Counts what happens, since several events can share a line."""
        self.turn = 0
        self.turn_start = 0
        self.instructions = Instructions()
        self.worktree = Worktree()
        self.touches: Recent[str, Touch] = Recent(24)
        self.new_tests: Recent[str, Touch] = Recent(24)
        self.removed_names: Recent[str, None] = Recent(24)
        """Functions and classes that the agent took out of the source."""
        self.streaks: Recent[int, Streak] = Recent(8)
        self.resumed = False
        """Earlier work may be missing from the transcript."""
        self._runs: dict[RunKind, deque[Logged]] = {}
        self._last_edit: _LastEdit | None = None
        self._failures: list[Logged] | None = None
        self._stashed_at = 0

    def attempts(self, *kinds: RunKind) -> list[Logged]:
        """The kept runs of these kinds, oldest first, with those that never started."""
        return sorted((logged for kind in kinds for logged in self._runs.get(kind, ())), key=attrgetter("moment"))

    def runs(self, *kinds: RunKind) -> list[Logged]:
        return [logged for logged in self.attempts(*kinds) if logged.run.result is not Result.NOT_STARTED]

    def failures(self, *kinds: RunKind) -> list[Logged]:
        """The failed runs that no later run has replaced, oldest first. With no `kinds`, those of every kind."""
        if self._failures is None:
            runs = [logged for logged in self.runs(*RunKind) if logged.run.result is not Result.EMPTY]
            self._failures = [
                logged
                for at, logged in enumerate(runs)
                if logged.run.result is Result.FAILED and not any(later.supersedes(logged) for later in runs[at + 1 :])
            ]
        return [logged for logged in self._failures if not kinds or logged.run.kind in kinds]

    def edits_since(self, moment: int, *roles: Role) -> list[Touch]:
        return [touch for touch in self.touches.values() if touch.moment > moment and touch.role in roles]

    def streak_with(self, act: Act, failure: Failure) -> Streak:
        """The streak of this failure, once `act` is counted."""
        command = act.command.text[:200] if act.command else ""
        if not (streak := self.streaks.get(failure.signature)):
            return Streak(1, act.line, command, self.clock)
        edited = bool(self.edits_since(streak.moment, *Role))
        # Running a check in another way, with nothing changed, is a closer look and no new attempt.
        retried = command == streak.command or (not act.runs and command.split()[:2] == streak.command.split()[:2])
        attempts = streak.count + (edited or retried)
        return Streak(attempts, streak.first_line, command, self.clock, edited or streak.edited)

    def is_undone_by(self, change: Change) -> bool:
        """Whether `change` is the exact inverse of the last edit."""
        return bool(
            self._last_edit and change.old and self._last_edit.digest == hash((change.path, change.new, change.old))
        )

    def record(self, act: Act) -> None:
        was_stashed = self.worktree.stashed
        self.worktree.record(act, self.turn, self.root)
        if self.worktree.stashed and not was_stashed:
            self._stashed_at = self.clock
        elif was_stashed and act.git and self.worktree.stash_applied:
            self._take_runs_since(self._stashed_at)
        if act.git or (act.command and act.command.program in ("cp", "mv")):
            self._record_restores(act)
        for change in act.changes:
            self._record_change(change, act.line)
        for run in act.runs:
            # With the work stashed, a run says nothing about it.
            self._record_run(hearsay(run.kind, run.command) if self.worktree.stashed else run, act)
        self._record_streaks(act)

    def _record_run(self, run: Run, act: Act) -> None:
        kept = self._runs.setdefault(run.kind, deque(maxlen=_RUNS_OF_A_KIND))
        if kept and (kept[-1].run.runner, kept[-1].run.result) == (run.runner, Result.UNKNOWN):
            kept.pop()
        self._failures = None
        kept.append(Logged(run, self.clock, act.line, act.folder, act.failure))

    def _record_streaks(self, act: Act) -> None:
        failure = act.failure
        if act.command and self.streaks and (failure or act.outcome is CallOutcome.OK):
            for signature, streak in list(self.streaks.items()):
                if streak.command == act.command.text[:200] and not (failure and failure.signature == signature):
                    del self.streaks[signature]
        if any(
            run.result is Result.PASSED and run.kind is RunKind.TESTS and not run.runner.selection for run in act.runs
        ):
            self.streaks.clear()
        if failure:
            self.streaks[failure.signature] = self.streak_with(act, failure)

    def _record_restores(self, act: Act) -> None:
        for touch in [touch for touch in self.touches.values() if act.restores(touch.path)]:
            del self.touches[touch.path]
            # Code that passed was broken on purpose, to see a test fail.
            if any(logged.moment < touch.moment and logged.passed for logged in self.runs(RunKind.TESTS)):
                self._take_runs_since(touch.moment)

    def _record_change(self, change: Change, line: int) -> None:
        if not change.affects_behaviour:
            return
        path = change.path
        last, touch = self._last_edit, self.touches.get(path)
        undoes = self.is_undone_by(change)
        # After an undo, the runs in between tried out code that is gone. They count again if it is redone.
        shelved = self._take_runs_since(last.moment) if last and undoes else []
        self._last_edit = _LastEdit(hash((path, change.old, change.new)), self.clock, touch, shelved)
        if last and undoes:
            for logged in last.shelved:
                self._runs[logged.run.kind].append(logged)
            self.touches.pop(path, None)
            if last.earlier:
                self.touches[path] = last.earlier
            return
        self.touches.pop(path, None)
        if not (change.deleted and path in self.worktree.made):
            self.touches[path] = Touch(path, change.role, self.clock, line)
        self._record_definitions(change, line)

    def _record_definitions(self, change: Change, line: int) -> None:
        path = change.path
        if change.role is Role.TEST or ("def test_" in change.new and "assert" in change.new):
            old, new = set(defined_tests(change.old)), defined_tests(change.new)
            for name, touch in list(self.new_tests.items()):
                if touch.path == path and name not in new and (name in old or change.whole or change.deleted):
                    del self.new_tests[name]
            for name in new if len(new) > len(old) else ():
                if name not in old:
                    self.new_tests[name[:120]] = Touch(path, Role.TEST, self.clock, line)
        elif change.role is Role.SOURCE and change.old:
            for match in filter(None, map(_DEFINITION.match, change.removed)):
                if match[1] not in change.new:
                    self.removed_names[match[1]] = None

    def _take_runs_since(self, moment: int) -> list[Logged]:
        taken = [logged for logged in self.attempts(*RunKind) if logged.moment > moment]
        for logged in taken:
            self._runs[logged.run.kind].pop()
        self._failures = None
        return taken
