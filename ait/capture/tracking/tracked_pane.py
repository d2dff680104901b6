"""Everything known about one agent in one pane, and the state that follows from it."""

import time
from pathlib import Path

from msgspec.structs import replace

from ait.capture.agent import Agent, Session, Sighting, State, Verdict
from ait.capture.panes.listing import Pane
from ait.capture.problems import Problems
from ait.capture.screen import state
from ait.capture.sessions import joining

_SUSPENDED = Verdict(State.UNKNOWN, "Suspended: fg in its pane resumes it", "process:suspended")


def key_of(sighting: Sighting) -> str:
    # One connection can lead to several agents in turn, and only their names tell them apart.
    run = sighting.launcher if sighting.process else f"{sighting.launcher}-{sighting.agent}"
    return f"{sighting.pane.server}/{sighting.pane.id}/{run}"


class TrackedPane:
    def __init__(self, sighting: Sighting) -> None:
        self.problems = Problems(sighting.pane.id)
        self.search_problem = ""
        self.found, self.pane = sighting, sighting.pane
        self._read_title("" if sighting.suspended else sighting.pane.title)
        self.status: Verdict | None = None
        self.session: Session | None = None
        self.transcript: Verdict | None = None
        self.screen: str | None = None
        self.captured_at = 0.0
        self.recapture_at: float | None = 0.0
        """When to read the screen again whatever tmux says of its activity, on the monotonic clock."""
        self.verdict: Verdict | None = None
        self.since = 0.0
        self._since_is_a_guess = False
        self.unseen = False
        self.shadow: str | None = None
        self.place = ("", "", "")
        """Project, branch and task."""
        self._evidence: object = None
        self._seen: tuple[str, Verdict] | None = None
        """A screen, and what it alone shows. The other evidence can change under the same screen."""
        self.adopt(sighting)

    def adopt(self, sighting: Sighting) -> None:
        was_suspended, self.found = self.suspended, sighting
        if self.suspended:
            self.screen, self.status, self.recapture_at = "", None, None
            self.judge()
        elif was_suspended:
            self.screen, self.recapture_at = None, 0.0
        self.status_file: Path | None = None
        with self.problems.guard("finding the status file"):
            self.status_file = joining.status_file(sighting)
        self.status_folder = self.status_file.parent if self.status_file else None

    @property
    def key(self) -> str:
        return key_of(self.found)

    @property
    def suspended(self) -> bool:
        return self.found.suspended

    @property
    def slot(self) -> str:
        """Its name among a server's agents: its pane's id, unless it has left the pane to others."""
        return self.key if self.suspended else self.pane.id

    @property
    def sighting(self) -> Sighting:
        return replace(self.found, pane=replace(self.pane, id=self.slot, title=self.title))

    @property
    def working(self) -> bool:
        return self.verdict is not None and self.verdict.state is State.WORKING

    @property
    def reports_work(self) -> bool:
        """Whether its own status file says that it works, and so will say when it stops. A hook may not."""
        return self.working and self.has_status_file and self.status is not None and self.status.state is State.WORKING

    @property
    def waits_in_known_session(self) -> bool:
        return self.session is not None and self.status is not None and self.status.state is State.WAITING

    @property
    def has_status_file(self) -> bool:
        return self.status is not None and self.status.rule == "status-file"

    @property
    def problem(self) -> str:
        return self.search_problem or self.problems.first

    def take_title(self, title: str) -> bool:
        """Say whether the title signals another state, in which case the screen is read at once."""
        if title == self.title or self.suspended:
            return False
        before = self._title_state
        self._read_title(title)
        if signalled := self._title_state is not before:
            self.recapture_at = 0.0
        return signalled

    def _read_title(self, title: str) -> None:
        self.title = title
        self._title_state: State | None = None
        self.title_tells = False
        """Whether its title will show a dialog. Old versions set none, and users can switch it off."""
        with self.problems.guard("reading the title"):
            if verdict := state.from_title(self.found.agent, title):
                self._title_state, self.title_tells = verdict.state, state.title_signals(self.found.agent)

    def read_status(self) -> bool:
        """Say whether it changed."""
        before, self.status = self.status, None
        with self.problems.guard("reading the status file"):
            self.status = None if self.suspended else joining.status(self.sighting)
        return self.status != before

    def move(self, pane: Pane, shadow: str | None) -> None:
        # tmux does not count a resize as activity, though it rewraps the screen.
        if (pane.width, pane.height) != (self.pane.width, self.pane.height) and not self.suspended:
            self.recapture_at = 0.0
        self.pane, self.shadow = pane, shadow
        self.unseen &= not pane.in_sight

    def judge(self) -> bool:
        """Decide the state again if any evidence is new, and say whether the verdict changed."""
        evidence = (self.screen, self._title_state, self.status, self.transcript, self.suspended)
        if self.screen is None or evidence == self._evidence:
            return False
        self._evidence = evidence
        before, after = self.verdict, _SUSPENDED if self.suspended else Verdict()
        if not self.suspended:
            with self.problems.guard("reading the screen"):
                if self._seen is None or self._seen[0] != self.screen:
                    self._seen = self.screen, state.from_screen(self.found.agent, self.screen)
                after = state.weigh(self.found.agent, self._seen[1], self.title, self.status, self.transcript)
        self.verdict = after
        if before is None:
            self._since_is_a_guess = not after.since and after.state is not State.WORKING
            # An agent at rest has been so since it last printed.
            self.since = after.since or (time.time() if after.state is State.WORKING else self.pane.activity)
        elif before.state is not after.state:
            self.since, self._since_is_a_guess = time.time(), False
            self.unseen = before.state is State.WORKING and after.state is State.IDLE and not self.pane.in_sight
        return after != before

    def join(self, session: Session | None) -> None:
        self.session, self.transcript = session, None
        process = self.found.process
        if session and process and self._since_is_a_guess:
            # Some agents keep repainting while they wait. The transcript has been still since the wait began.
            self.since = min(self.since, max(joining.last_written(self.found, session), process.started))

    def agent(self) -> Agent:
        found = self.found
        # Without the two fields that change all the time, an equal value means that there is nothing to repaint.
        pane = replace(self.pane, activity=0, title="")
        return Agent(
            self.key, found.agent, found.cwd, self.session, pane, found.process, self.verdict or Verdict(), self.since,
            self.shadow, self.unseen, *self.place, problem=self.problem, suspended=self.suspended,
        )  # fmt: skip
