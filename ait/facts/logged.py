"""A run as the past keeps it, and how far one run speaks for another."""

import posixpath

from msgspec import Struct

from ait.facts.commands.runners import Breadth, RunKind
from ait.facts.commands.runs import Result, Run
from ait.facts.failures import Failure
from ait.facts.roles import within


class Logged(Struct, frozen=True):
    run: Run
    moment: int
    line: int
    folder: str = "."
    failure: Failure | None = None

    @property
    def passed(self) -> bool:
        return self.run.result is Result.PASSED

    @property
    def whole(self) -> bool:
        return self.run.runner.breadth is Breadth.WHOLE

    @property
    def package(self) -> str:
        """The part of the project that it ran in or on."""
        runner = self.run.runner
        picked = runner.breadth is Breadth.FOLDERS and len(runner.selection) == 1
        return posixpath.normpath(f"{self.folder}/{runner.selection[0].removesuffix('...')}") if picked else self.folder

    def is_apart_from(self, other: "Logged") -> bool:
        return not _overlap(self.package, other.package) or self.run.runner.is_foreign_to(other.run.runner)

    def supersedes(self, failed: "Logged") -> bool:
        kind = self.run.kind
        alike = kind is failed.run.kind or (kind is RunKind.ANY and self.run.result is not Result.FAILED)
        return alike and self.moment > failed.moment and self.replaces(failed)

    def replaces(self, earlier: "Logged") -> bool:
        """Whether it checked everything that the `earlier` run did."""
        now, then = self.run.runner, earlier.run.runner
        if now.is_foreign_to(then) or (now.tool and not _overlap(earlier.folder, self.folder)):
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


def _overlap(one: str, other: str) -> bool:
    return within(one, other) or within(other, one)
