"""A concern: one thing that the user may want to raise with the agent."""

from enum import StrEnum

from msgspec import Struct

from ait.patterns import regex
from ait.text import one_line

_NAMED_RUN = regex(r"(?:run of|only|whether|, but) `([^`…]+)`[^`]*$")


class Priority(StrEnum):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        """Sorts the most serious first."""
        return list(Priority).index(self)


class Status(StrEnum):
    OPEN = "open"
    FORWARDED = "forwarded"
    REJECTED = "rejected"
    SPUN_OFF = "spun-off"
    RESOLVED = "resolved"
    DROPPED = "dropped"
    """Put away although nothing has settled it, such as the double of another concern."""


class Concern(Struct, frozen=True):
    priority: Priority
    region: str
    body: str
    evidence: str = ""
    """An exact quote."""
    grounded: bool = False
    """The quote was found in what the reviewer was given."""
    check: str = ""
    """The fact check that raised it. Empty for a model's concern."""
    line: int | None = None
    """Where in the transcript the claim or act stands."""
    key: str = ""
    """For a check: the same whenever the same finding is made again."""
    id: int = 0
    """Given by the store."""
    status: Status = Status.OPEN
    disposition: str = ""
    """`blocking`, `follow-up` or `informational`, if the model said."""
    verified: str = ""
    """`CONFIRMED`, `PLAUSIBLE` or `REFUTED`, if the model checked its own finding."""
    turn: int | None = None
    """The number of the turn in which it was first raised."""

    @property
    def origin(self) -> str:
        """The check and the turn that it came from, as far as it has them."""
        return " · ".join(filter(None, [self.check, f"turn {self.turn}" if self.turn else ""]))

    @property
    def test_command(self) -> str:
        """The command that the user can declare to be their test run: the last that a check's own words name."""
        named = _NAMED_RUN.search(self.body) if self.check and self.region in ("tests", "checks") else None
        # What the agent said is quoted first, and a masked command would never match.
        return named[1] if named and '", but ' not in self.body[named.start() :] and "[masked" not in named[1] else ""

    def item(self) -> str:
        """One line in the concern block's format, as it is forwarded to the agent."""
        region = one_line(self.region).replace("]", ")")
        words = [f"- [{self.priority} | {region}]" if region else f"- [{self.priority}]", self.body]
        trailers = {
            "Evidence": self.evidence and f'"{self.evidence}"',
            "Disposition": self.disposition,
            "Verified": self.verified,
        }
        words += [f"{name}: {value}." for name, value in trailers.items() if value]
        return " ".join(map(one_line, words))
