"""A recap as plain values, which can travel between machines. All their text is masked."""

from msgspec import Struct

from ait.capture.repo.readiness import Readiness
from ait.concerns import Concern
from ait.facts.turns import Tested, Turn, TurnFile
from ait.record.overlaps import Overlap

ENDED, CLEARED = "ended", "cleared"


class AgentRecap(Struct, frozen=True):
    """One conversation."""

    agent: str
    turns: tuple[Turn, ...] = ()
    """Those in the period, oldest first."""
    state: str = ""
    """A row's word, `ended`, or `cleared` if its agent went on to another conversation. Empty for a file."""
    detail: str = ""
    """What it waits for, what it does, or its error."""
    pane: str | None = None
    project: str = ""
    branch: str = ""
    cwd_id: str = ""
    transcript_id: str | None = None
    conversation_id: str = ""
    unread_id: str = ""
    """The ending that the user has not read, if there is one."""
    tests: Tested | None = None
    """About the conversation's latest edit to code, in the period or before. None with no transcript."""
    failing: tuple[str, ...] = ()
    files: tuple[TurnFile, ...] = ()
    """Those of the whole conversation."""
    asks: str = ""
    concerns: tuple[Concern, ...] = ()
    """Those that stand now."""
    overlaps: tuple[Overlap, ...] = ()
    merge: Readiness | None = None
    seconds_blocked: tuple[float, ...] = ()
    """For each of `turns`."""
    problem: str = ""
    host: str = ""
    """Empty on this machine."""

    @property
    def tokens(self) -> int:
        return sum(turn.tokens for turn in self.turns)

    @property
    def cost(self) -> float | None:
        costs = [turn.cost for turn in self.turns if turn.cost is not None]
        return sum(costs) if costs else None


class Recap(Struct, frozen=True):
    agents: tuple[AgentRecap, ...] = ()
    """Whoever needs the user most comes first."""
    since: float | None = None
