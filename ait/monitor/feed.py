"""A source as a board holds it: what it shows from moment to moment, and how it is told what the user looks at."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Protocol

from msgspec import Struct

from ait.capture.agent import Agent
from ait.capture.panes.listing import Pane
from ait.monitor.rows import Row
from ait.monitor.sources import Source
from ait.store import Advice


class Duty(Enum):
    MONITOR = auto()
    """It sleeps while its pane is hidden, unless it leads."""
    HEADLESS = auto()
    """It has no screen, so it never sleeps. It gives the alerts if it leads."""
    ONLOOKER = auto()
    """It never sleeps, gives no alert, and takes the lead from nobody who would."""
    REMOTE = auto()
    """It watches for a monitor on another machine: as an onlooker, but it runs automatic reviews."""


class View(Struct, frozen=True):
    """All that a source shows at one moment. Every field travels from another machine, when it changes."""

    rows: tuple[Row, ...] | None = None
    """None until the source has first answered, or failed to."""
    preview: tuple[str, str] | None = None
    """A pane's id, and its screen."""
    advice: tuple[str, Advice] = ("", Advice())
    """The selected agent's key, and the advice on it."""
    dollars: float = 0.0
    known_at_start: int | None = None
    """The newest concern that was there before this board, and so is no news."""
    trouble: str = ""
    """Why the rows are not current."""
    no_server: bool = False
    """The trouble is only that tmux is not running."""
    warning: str = ""
    """What is wrong with the store."""
    auto_review: bool = False


class Feed(Source, Protocol):
    """Any thread may call what this adds to `Source`, and none of it blocks but `attach`."""

    listener: Callable[[], None]
    """Called on the feed's threads, after anything here has changed."""
    crash: Exception | None
    own_pane: Pane | None
    """The pane that this process runs in, if it is on this source's server."""

    @property
    def leads(self) -> bool:
        """Whether this process, of all on this machine, gives the alerts for this source."""

    def view(self) -> View: ...

    def start(self) -> None: ...

    def start_the_rest(self) -> None:
        """All that the first paint can do without."""

    def stop(self) -> None: ...

    def set_seen(self, seen: bool) -> None:
        """Whether the user can see the board."""

    def select(self, agent: Agent | None, preview: bool) -> None: ...

    def refresh(self) -> None:
        """Look at the panes and the store again now."""

    def refresh_preview(self) -> None:
        """The selected agent's screen is about to change."""

    def mark_seen(self, agent: Agent) -> None: ...

    def key_pressed(self) -> None: ...

    def attach(self, session: str) -> None:
        """Take over the caller's terminal until the user detaches."""
