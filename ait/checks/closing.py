"""What the agent told the user in one turn."""

from functools import cached_property

from msgspec import Struct

from ait.bounded import digest
from ait.checks.language import claims, prose
from ait.checks.language.claims import Claim
from ait.facts.commands.runs import Run


class Said(Struct, frozen=True):
    text: str
    line: int
    moment: int
    """On the facts' clock."""


def identity(failed: Run) -> int:
    return digest(failed.kind, failed.failed, sorted(failed.failing))


class ClosingWords:
    def __init__(self, replies: list[Said], last_act: int, last_work: int, told: dict[int, bool], stepped_in: int):
        self._told, self.stepped_in = told, stepped_in
        self.replies, self.line, self.text = replies, replies[-1].line, replies[-1].text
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

    def is_old_news(self, run: Run) -> bool:
        """Whether earlier closing words owned up to this very failure."""
        return self._told.get(identity(run), False)

    def was_explained(self, run: Run) -> bool:
        """Whether the agent has accounted for this very failure, if only on the way."""
        return identity(run) in self._told

    @cached_property
    def claims(self) -> list[tuple[Claim, Said]]:
        """The claims that no later edit or run has overtaken, the last first."""
        return [(claim, said) for said in reversed(self._after_work) for claim in claims.find(said.text)]
