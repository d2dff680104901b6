"""What the agent told the user in one turn."""

from collections.abc import Callable
from functools import cached_property

from msgspec import Struct

from ait.checks.language import admissions, claims, prose
from ait.checks.language.claims import Claim
from ait.facts.commands.runners import RunKind

_Admission = Callable[[list[str], RunKind], bool]


class Said(Struct, frozen=True):
    text: str
    line: int
    moment: int
    """On the facts' clock."""


class ClosingWords:
    def __init__(self, replies: list[Said], last_act: int, last_work: int) -> None:
        self.replies = replies
        self._admitted: dict[tuple[_Admission, RunKind], bool] = {}
        self._final = [said for said in replies if said.moment > last_act]
        self._after_work = [said for said in replies if said.moment > last_work]

    @property
    def finished(self) -> bool:
        """False if the turn was cut off before the agent's last word."""
        return bool(self._final)

    @cached_property
    def sentences(self) -> list[str]:
        """What counts as told: the closing words, since few people read what is said on the way."""
        return [sentence for said in self._final or self.replies for sentence in prose.sentences(said.text)]

    def admits_failure(self, kind: RunKind) -> bool:
        return self._admits(admissions.admits_failure, kind)

    def admits_doubt(self, kind: RunKind) -> bool:
        """Whether it says that such a check fails, or was not run."""
        return self.admits_failure(kind) or self._admits(admissions.admits_not_running, kind)

    def _admits(self, test: _Admission, kind: RunKind) -> bool:
        if (test, kind) not in self._admitted:
            self._admitted[test, kind] = test(self.sentences, kind)
        return self._admitted[test, kind]

    @cached_property
    def claims(self) -> list[tuple[Claim, Said]]:
        """The claims that no later edit or run has overtaken, the last first."""
        return [(claim, said) for said in reversed(self._after_work) for claim in claims.find(said.text)]
