"""The tests' status: what the runs since the last edit to code say about it."""

from msgspec import Struct

from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result
from ait.facts.past_runs import PastRun
from ait.facts.turns import Tested, TestStatus

_KEPT_RUNS = 12


class Testing(Struct):
    __test__ = False

    edited: int | None = None
    """The line of the last edit to code."""
    runs: list[PastRun] = []
    """The test runs since then that no later one has replaced."""

    def edit(self, line: int) -> None:
        self.edited, self.runs = line, []

    def add(self, new: PastRun) -> None:
        if new.run.kind is RunKind.TESTS and new.run.result not in (Result.NOT_STARTED, Result.EMPTY):
            self.runs = [*(past for past in self.runs if not (new.passed and new.replaces(past))), new][-_KEPT_RUNS:]

    @property
    def outcome(self) -> Tested:
        if self.edited is None:
            return Tested()
        for status, results in (
            (TestStatus.FAILED, (Result.FAILED,)),
            (TestStatus.PASSED, (Result.PASSED,)),
            (TestStatus.UNKNOWN, (Result.UNKNOWN, Result.RUNNING)),
        ):
            if past := next((past for past in reversed(self.runs) if past.run.result in results), None):
                run = past.run
                passed = max(0, (run.total or 0) - run.failed)
                return Tested(status, passed, run.failed, past.whole, run.command, past.line)
        return Tested(TestStatus.UNTESTED, line=self.edited)
