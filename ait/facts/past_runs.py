"""The recent runs, and how far one run speaks for another."""

import posixpath
from functools import cached_property

from msgspec import Struct, field

from ait.facts.commands.runners import Breadth, RunKind
from ait.facts.commands.runs import Result, Run
from ait.facts.covering import covers_what_failed
from ait.facts.failures import Failure
from ait.facts.roles import within

_KEPT_OF_A_KIND = 8


class PastRun(Struct, frozen=True):
    run: Run
    moment: int
    line: int
    folder: str = field(default=".", name="folder_id")
    failure: Failure | None = None
    began: int = 0
    """The moment at which it started, if its outcome came later."""

    @property
    def passed(self) -> bool:
        return self.run.result is Result.PASSED

    @property
    def may_have_passed(self) -> bool:
        return self.run.result in (Result.PASSED, Result.UNKNOWN)

    @property
    def whole(self) -> bool:
        return self.run.runner.breadth is Breadth.WHOLE

    @property
    def package(self) -> str:
        """The part of the project that it ran in or on."""
        runner = self.run.runner
        picked = runner.breadth is Breadth.FOLDERS and len(runner.selection) == 1
        return posixpath.normpath(f"{self.folder}/{runner.selection[0].removesuffix('...')}") if picked else self.folder

    def is_apart_from(self, other: "PastRun") -> bool:
        return not _overlap(self.package, other.package) or self.run.runner.is_foreign_to(other.run.runner)

    def supersedes(self, failed: "PastRun") -> bool:
        kind = self.run.kind
        alike = kind is failed.run.kind or (kind is RunKind.ANY and self.run.result is not Result.FAILED)
        if not (alike and self.moment > failed.moment):
            return False
        return self.replaces(failed) or (kind is RunKind.TESTS and self.passed and covers_what_failed(self, failed))

    def replaces(self, earlier: "PastRun") -> bool:
        """Whether it checked everything that the `earlier` run did."""
        now, then = self.run.runner, earlier.run.runner
        if now.is_foreign_to(then) or (now.tool and not _overlap(earlier.folder, self.folder)):
            return False
        if not self._is_known_or_as_wide_as(earlier):
            return False
        places = [part.strip("./") for part in now.selection]
        return (
            self.whole
            or now.selection == then.selection
            or (now.breadth >= Breadth.FILES and any(within(earlier.folder, place) for place in places))
            or (
                now.breadth >= max(then.breadth, Breadth.FILES)
                and any(place in part for place in places for part in then.selection)
            )
        )

    def _is_known_or_as_wide_as(self, earlier: "PastRun") -> bool:
        """The name of an unknown script does not tell how much it runs, so its count or its command must."""
        now, then = self.run, earlier.run
        if now.runner.tool or not now.command or now.command.startswith("git ") or not then.counts_failed_tests:
            return True
        if now.total and then.total:
            return now.total >= then.total
        return then.command.startswith(now.command)


class RunHistory(Struct, dict=True):
    kept: list[PastRun] = []
    """Oldest first."""

    def attempts(self, *kinds: RunKind) -> list[PastRun]:
        """The runs of these kinds, with those that never started or were stopped."""
        return [past for past in self.kept if past.run.runner.kind in kinds]

    def started(self, *kinds: RunKind) -> list[PastRun]:
        return [past for past in self.attempts(*kinds) if past.run.result not in (Result.NOT_STARTED, Result.STOPPED)]

    def failures(self, *kinds: RunKind) -> list[PastRun]:
        """The failed runs that no later run has replaced. With no `kinds`, those of every kind."""
        return [past for past in self._failures if not kinds or past.run.kind in kinds]

    def add(self, new: PastRun) -> None:
        alike = self.attempts(new.run.kind)
        # A command that is asked again and again how it goes is one run.
        again = alike and alike[-1].run.runner == new.run.runner
        if again and (alike[-1].run.result is Result.UNKNOWN or (new.began and alike[-1].line == new.line)):
            dropped = alike[-1]
        else:
            dropped = alike[0] if len(alike) >= _KEPT_OF_A_KIND else new
        self._keep([*(past for past in self.kept if past is not dropped), new])

    def take_since(self, moment: int) -> list[PastRun]:
        taken = [past for past in self.kept if past.moment > moment]
        self._keep([past for past in self.kept if past.moment <= moment])
        return taken

    def _keep(self, runs: list[PastRun]) -> None:
        self.kept = runs
        vars(self).pop("_failures", None)

    @cached_property
    def _failures(self) -> list[PastRun]:
        runs = [past for past in self.started(*RunKind) if past.run.result is not Result.EMPTY]
        return [
            past
            for at, past in enumerate(runs)
            if past.run.result is Result.FAILED and not any(later.supersedes(past) for later in runs[at + 1 :])
        ]


def _overlap(one: str, other: str) -> bool:
    return within(one, other) or within(other, one)
