"""The values that describe a running agent."""

from enum import StrEnum

from msgspec import Struct

from ait.capture.panes.listing import Pane
from ait.capture.processes import Process


class State(StrEnum):
    WAITING = "waiting"
    ERROR = "error"
    WORKING = "working"
    IDLE = "idle"
    UNKNOWN = "unknown"


class Verdict(Struct, frozen=True):
    """A state according to one source of evidence, or to all of them together."""

    state: State = State.UNKNOWN
    detail: str = ""
    """One plain line: what it asks, what it is doing, or the cause of the error."""
    rule: str = ""
    """The evidence that decided, such as `screen:dialog` or `status-file`."""
    since: float | None = None
    """When the state began, if the source knows."""
    plan: bool = False
    """What it waits for is the approval of a plan."""


class Sighting(Struct, frozen=True):
    """An agent found in a pane."""

    pane: Pane
    agent: str
    process: Process | None
    """The agent's own process, past any wrapper. None behind ssh or a container."""
    cwd: str
    launcher: int = 0
    """A pid that stays the same for this run of the agent, also when a launcher hands over to the real program."""
    suspended: bool = False
    """It is stopped, as by Ctrl-Z. The pane's screen, title and keyboard are then another program's."""

    @property
    def pid(self) -> int:
        return self.process.pid if self.process else 0

    @property
    def started(self) -> float:
        return self.process.started if self.process else 0


class Session(Struct, frozen=True):
    """One conversation, and where it is recorded."""

    agent: str
    id: str
    path: str
    """The transcript file, or the database that holds it. It may not exist before the first prompt."""
    how: str = ""
    """The evidence that joined it to its pane."""


NO_PANE = Pane("", 0)


class Agent(Struct, frozen=True):
    """An agent at one moment: one that runs in a pane, or one of which there is only a transcript file."""

    key: str
    """Names its record in the store. It survives `/clear`, and is not reused with the pane id."""
    name: str
    cwd: str
    session: Session | None = None
    pane: Pane = NO_PANE
    process: Process | None = None
    verdict: Verdict = Verdict()
    since: float = 0
    shadow: str | None = None
    unseen: bool = False
    """It finished while out of sight, and the user has not looked since."""
    project: str = ""
    branch: str = ""
    task: str = ""
    screen: str = ""
    """Cleaned, not yet masked. Only a look at this one agent fills it in."""
    problem: str = ""
    """Why part of it could not be read, in one line for the user. The other fields may then be stale or empty."""
    source: str = ""
    """Names its tmux server among a monitor's sources. With the pane's id, it is the agent's id."""
    suspended: bool = False
    """It is stopped, as by Ctrl-Z, and may share its pane with another agent."""

    @property
    def session_id(self) -> str:
        return self.session.id if self.session else ""
