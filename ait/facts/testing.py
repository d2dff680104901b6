"""The tests' status: what the runs since the last edit to code say about it."""

from msgspec import Struct, field
from msgspec.structs import replace

from ait.bounded import digest
from ait.capture.transcript.events import CallOutcome
from ait.facts import checkouts
from ait.facts.acts import Act
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import CI, Result
from ait.facts.covering import settles
from ait.facts.edits.file_edit import FileEdit
from ait.facts.edits.history import PastEdit
from ait.facts.past_runs import PastRun
from ait.facts.roles import Role, is_code, locate, role_of, within
from ait.facts.turns import Tested, TestStatus
from ait.facts.worktree import STASH_STUCK

_KEPT = 12
_BRINGS_WORK_IN = ("merge", "cherry-pick", "pull", "rebase", "am", "apply")
_DECIDING = (
    (TestStatus.FAILED, (Result.FAILED,)),
    (TestStatus.PASSED, (Result.PASSED,)),
    (TestStatus.UNKNOWN, (Result.UNKNOWN, Result.RUNNING, Result.STOPPED)),
)


class _CodeEdit(PastEdit, frozen=True):
    new: bool = False
    """The file was made in this turn, so deleting it leaves the code as it was."""


class Testing(Struct):
    __test__ = False  # pytest would take it for a class of tests.

    edits: list[_CodeEdit] = []
    """The last edit to code, after those that would be the last if new files were deleted again."""
    runs: list[PastRun] = []
    """The test runs since the first of those edits, but for those that a later one settles."""
    worktrees: list[str] = field(default_factory=list, name="worktree_ids")
    """Those that the agent made, and its clones in temporary folders."""
    merged_into: str = field(default="", name="merged_into_id")
    """The checkout that took in the last edit from another."""
    pushed_at: int = 0
    testers: list[int] = []
    """Digests of tasks such as `make check` that were seen to run tests."""

    @property
    def edited_at(self) -> int:
        """The moment of the last edit to code, or 0."""
        return self.edits[-1].moment if self.edits else 0

    @property
    def outcome(self) -> Tested:
        if not self.edits:
            return Tested()
        # A job that waits in CI may be hours from running a test.
        since = [
            past
            for past in self.runs
            if past.moment > self.edited_at and (past.run.runner.tool, past.run.result) != (CI, Result.RUNNING)
        ]
        for status, results in _DECIDING:
            if found := [past for past in since if past.run.result in results]:
                past = max(reversed(found), key=lambda past: (past.run.failed, past.run.total or 0))
                run = past.run
                passed = max(0, (run.total or 0) - run.failed)
                return Tested(status, passed, run.failed, past.whole, run.command, past.line)
        return Tested(TestStatus.UNTESTED, line=self.edits[-1].line)

    def open_turn(self) -> None:
        self.edits = [replace(edit, new=False) for edit in self.edits[-1:]]

    def take_act(self, act: Act, moment: int, root: str) -> None:
        """All but its runs."""
        for edit in act.edits:
            self._take_edit(edit, moment, act.line)
        if act.edits_unnamed and self._is_code(f"{act.folder}/unnamed.c".removeprefix("./")):
            self._add(_CodeEdit(act.folder, moment, act.line))
        if act.published and act.published.kind != "commit" and act.published.succeeded is not False:
            self.pushed_at = moment
        elif act.git and act.git.program == "push" and act.outcome is CallOutcome.RUNNING:
            self.pushed_at = moment  # The agent may never ask how it ended.
        if act.command and act.command.program in ("git", "gh"):
            self._add_checkout(checkouts.cloned_by(act.git or act.command, act.folder, root))
        if not (git := act.git):
            return
        if worktree := checkouts.added_by(git, act.folder, root):
            self._add_checkout(worktree)
        elif git.program in _BRINGS_WORK_IN:
            self.merged_into = checkouts.of(act.folder, self.worktrees)
        elif git.program == "stash" and self.outcome.status is TestStatus.PASSED and STASH_STUCK.search(act.output):
            self._add(_CodeEdit(self.edits[-1].path, moment, act.line))  # The code that was tested is not back.
        elif git.program in ("restore", "checkout"):
            paths = [] if git.has("--staged") else [locate(name, act.folder, root) for name in git.operands]
            # Only the agent's own edits are known to be undone by it.
            for past in [past for past in self.edits if any(within(past.path, path) for path in paths)]:
                self._add(_CodeEdit(past.path, moment, act.line))

    def take_run(self, new: PastRun, root: str) -> None:
        run, tool = new.run, digest(new.run.runner.tool, new.folder)
        if run.kind is RunKind.ANY and tool in self.testers and run.result is not Result.FAILED:
            # Its tests may have scrolled past a `tail`, or still be running.
            new = replace(new, run=replace(run, runner=replace(run.runner, kind=RunKind.TESTS)))
        elif run.kind is not RunKind.TESTS or run.result is Result.NOT_STARTED:
            return
        elif run.runner.tool and run.result is not Result.UNKNOWN and tool not in self.testers:
            self.testers = [*self.testers, tool][-_KEPT:]
        if not self.edits or (new.began or new.moment) < self.edited_at or not self._is_here(new, root):
            return
        kept = [past for past in self.runs if past.moment <= self.edited_at or not settles(new, past)]
        if run.result is not Result.EMPTY:
            kept.append(replace(new, failure=None))
        if len(kept) > _KEPT:
            kept.remove(next((past for past in kept if past.run.result is not Result.FAILED), kept[0]))
        self.runs = kept

    def _add_checkout(self, folder: str) -> None:
        if folder and folder not in self.worktrees:
            self.worktrees = [*self.worktrees, folder][-_KEPT:]

    def _take_edit(self, edit: FileEdit, moment: int, line: int) -> None:
        made = next((past for past in self.edits if past.path == edit.path and past.new), None)
        if made and edit.deleted:
            self.edits = [past for past in self.edits if past.path != edit.path]
            # What failed while a throwaway file was there was an experiment.
            self.runs = [past for past in self.runs if past.moment < made.moment or past.passed]
        elif self._is_code(edit.path) and not (edit.deleted and not edit.removes_code):
            self._add(_CodeEdit(edit.path, moment, line, new=edit.created or bool(made)))

    def _is_code(self, path: str) -> bool:
        if role_of(path) is Role.OUTSIDE:
            path = next((path.removeprefix(f"{tree}/") for tree in self.worktrees if within(path, tree)), path)
        return is_code(path)

    def _add(self, edit: _CodeEdit) -> None:
        self.merged_into = ""
        self.edits = [*(past for past in self.edits if edit.new and past.path != edit.path), edit][-_KEPT:]
        self.runs = [past for past in self.runs if past.moment > self.edits[0].moment]

    def _is_here(self, new: PastRun, root: str) -> bool:
        tool = new.run.runner.tool
        if tool == CI or (not tool and new.run.result is Result.UNKNOWN):  # A report does not say where it ran.
            return True
        edited = checkouts.of(self.edits[-1].path, self.worktrees)
        ran = checkouts.of(checkouts.place_of(new, root), self.worktrees)
        return ran == self.merged_into or checkouts.are_one(edited, ran, root)
