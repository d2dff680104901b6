"""The agents of one tmux server, kept current at the least cost.

Once a second, a sweep lists the panes and reads the screens of those whose window printed something. Between sweeps,
only a working agent with no status file is looked at: its title where that tells, else its screen.
"""

import time
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from ait.capture.agent import Agent, Session, Sighting, State
from ait.capture.panes import listing
from ait.capture.panes.finder import Finder
from ait.capture.panes.listing import Pane
from ait.capture.repo import aitasks, git
from ait.capture.sessions import joining
from ait.capture.tracking.tracked_pane import TrackedPane, key_of
from ait.config import Settings
from ait.text import one_line
from ait.tmux.server import Tmux, TmuxError

SWEEP = 1.0
GLANCE = 0.25
SLOW_GLANCE = 0.5
SETTLE = 0.15
"""An agent announces a new state a moment before it has drawn it."""
REVIEW = 5.0
"""How often joins and branches are looked at again."""
SPINNERS_PER_SWEEP = 10
"""The screen of an agent that reports its own work adds only a detail, so where there are more they take turns."""
_STILL_PRINTING = 1.5
"""Seconds. tmux rounds the time of the last output down to a whole one."""
_JOINING = "finding the transcript"


class Tracker:
    def __init__(self, tmux: Tmux, settings: Settings, only: str | None = None) -> None:
        """With `only`, the other panes' agents are found but not read: a join is sure only if no rival claims it."""
        self.reader = listing.PaneReader(tmux)
        self.panes: list[Pane] = []
        self.tracked_panes: dict[str, TrackedPane] = {}
        """By slot. A pane's agent in front comes before its suspended ones."""
        self.previewed = ""
        self.preview: tuple[str, str] | None = None
        """The previewed pane's id, and its screen in colour."""
        self.glance = GLANCE
        self._only = only
        self._finder = Finder(tmux, settings)
        self._joiner = joining.Joiner(tmux)
        self._agents: dict[str, Agent] = {}
        self._changed: set[str] = set()
        self._sweep_at = self._glance_at = self._review_at = self._preview_until = 0.0
        self._to_join: set[TrackedPane] = set()

    def __getstate__(self) -> dict[str, object]:
        """For `head_start`. A joiner may hold transcripts open."""
        return vars(self) | {"_joiner": joining.Joiner(self.reader.tmux)}

    def agents(self) -> list[Agent]:
        return list(self._agents.values())

    def hurry(self, *, thoroughly: bool = False) -> None:
        """Make the next tick a sweep, and if asked a review too."""
        self._sweep_at = 0.0
        if thoroughly:
            self._review_at = 0.0

    def show(self, pane: str) -> None:
        """Preview a pane, and expect it to change for a while."""
        self.previewed, self._preview_until, self._glance_at = pane, time.monotonic() + GLANCE * 1.5, 0.0

    def touch(self, tracked: TrackedPane) -> None:
        """Note that a pane's evidence was changed from outside."""
        tracked.judge()
        self._changed.add(tracked.slot)

    def files_changed(self, paths: Collection[Path]) -> None:
        for tracked in self.tracked_panes.values():
            if tracked.status_file in paths:
                self._read_status(tracked)
                # `/clear` changes the session in the same file. A dialog does not, and must not wait for a join.
                self._join_unless_waiting(tracked)

    def _join_unless_waiting(self, tracked: TrackedPane) -> None:
        if not tracked.waits_in_known_session:
            self._to_join.add(tracked)

    def next_tick(self) -> float:
        """When `tick` next has something to do, on the monotonic clock."""
        times = [self._sweep_at, *(s.recapture_at for s in self.tracked_panes.values() if s.recapture_at is not None)]
        if self._preview_until > time.monotonic() or any(
            s.working and not s.status for s in self.tracked_panes.values()
        ):
            times.append(self._glance_at)
        return min(times)

    def tick(self) -> bool:
        """Read what is due, and say whether `agents` changed."""
        now = time.monotonic()
        # A sweep that is nearly due rides along with a glance, and saves a call.
        sweep = now >= self._sweep_at - GLANCE / 2
        if sweep:
            self._sweep_at = now + SWEEP
            # A status file can change after the last repaint, and not every folder can be watched.
            for tracked in self.tracked_panes.values():
                if tracked.problem or (
                    tracked.status and (tracked.status.state is not State.IDLE or now >= self._review_at)
                ):
                    self._read_status(tracked)
        passed_over = self._spinners_passed_over() if sweep else set()
        # What was printing at the last sweep most likely still is, so its screen comes in the same call as the list.
        due = {
            id_
            for id_, tracked in self.tracked_panes.items()
            if (tracked.recapture_at is not None and tracked.recapture_at <= now)
            or (sweep and id_ not in passed_over and _printed_since_capture(tracked))
        }
        titles: list[str] = []
        if glance := sweep or now >= self._glance_at:
            self._glance_at = now + self.glance
            unsignalled = [tracked for tracked in self.tracked_panes.values() if tracked.working and not tracked.status]
            titles = [tracked.pane.id for tracked in unsignalled if tracked.title_tells and not sweep]
            # Where there are many they take turns, and each is still read within a second.
            by_screen = sorted((s for s in unsignalled if not s.title_tells), key=lambda tracked: tracked.captured_at)
            due.update(tracked.pane.id for tracked in by_screen[: max(10, len(by_screen) // 2)])
        self._read(sweep, titles, due, glance and now < self._preview_until)
        if sweep:
            # A spinner that has stopped may have given way to a dialog of which the status file says nothing.
            due |= {pane.id for pane in self.panes if pane.id in passed_over and _still_prints(pane)}
            late = {
                id_
                for id_, tracked in self.tracked_panes.items()
                if tracked.screen is None or (id_ not in due and _printed_since_capture(tracked))
            }
            self._read(False, [], late, False)
        if now >= self._review_at or self._to_join:
            self._review(now)
        return self._publish()

    def _spinners_passed_over(self) -> set[str]:
        """Each is still read within five sweeps."""
        spinners = [t for id_, t in self.tracked_panes.items() if t.reports_work and id_ != self.previewed]
        spinners.sort(key=lambda tracked: tracked.captured_at)
        return {tracked.slot for tracked in spinners[max(SPINNERS_PER_SWEEP, len(spinners) // 5 + 1) :]}

    def _read(self, listing: bool, titles: list[str], screens: set[str], preview: bool) -> None:
        if self._only:
            screens = screens & {self._only}
        previewed = (
            self.previewed if self.previewed in self.tracked_panes and (preview or self.previewed in screens) else ""
        )
        started = time.time()
        reading = self.reader.read(listing=listing, titles=titles, screens=screens, coloured=previewed)
        now = time.monotonic()
        if reading.coloured is not None and self.preview != (previewed, reading.coloured):
            if self.preview and self.preview[0] == previewed:
                self._preview_until = now + SWEEP
            self.preview = (previewed, reading.coloured)
        if reading.panes is not None:
            self._reconcile(reading.panes)
        for id_ in screens | set(titles):
            if (tracked := self.tracked_panes.get(id_)) is None:
                continue
            if id_ not in reading.titles:
                self.hurry()  # A pane has gone.
            if id_ in reading.screens:
                self._take_screen(tracked, reading.screens[id_], started)
            if tracked.take_title(reading.titles.get(id_, tracked.title)) and id_ not in screens:
                continue  # Judged when its screen has been read too.
            since = tracked.since
            if tracked.judge():
                self._changed.add(id_)
                # A turn's start or end is when a session appears or changes, and when its claims are due a check.
                if tracked.since != since:
                    self._join_unless_waiting(tracked)

    def _take_screen(self, tracked: TrackedPane, screen: str, started: float) -> None:
        # The first read after a signal is followed by one more, for a screen that was not yet drawn.
        signalled = tracked.recapture_at == 0.0 and tracked.screen is not None
        tracked.recapture_at = time.monotonic() + SETTLE if signalled else None
        if screen != tracked.screen:
            tracked.read_status()
        tracked.screen, tracked.captured_at = screen, started

    def _read_status(self, tracked: TrackedPane) -> None:
        if tracked.read_status():
            tracked.recapture_at = 0.0

    def _reconcile(self, listed: list[Pane]) -> None:
        self.panes = listed
        found, shadows = self._finder.find(listed), listing.shadows(listed)
        before, self.tracked_panes = self.tracked_panes, {}
        known = {_identity(tracked.found): tracked for tracked in before.values()}
        for pane in listed:
            for sighting in filter(None, (found.get(pane.id), *self._finder.suspended(pane.id))):
                tracked = self._track(known.get(_identity(sighting)), sighting, pane, shadows)
                tracked.search_problem = self._finder.problem(pane.id)
                self.tracked_panes[tracked.slot] = tracked
        self._changed |= before.keys() - self.tracked_panes.keys()

    def _track(
        self, tracked: TrackedPane | None, sighting: Sighting, pane: Pane, shadows: dict[str, str]
    ) -> TrackedPane:
        shadow = shadows.get(key_of(sighting)) or (None if sighting.suspended else shadows.get(pane.id))
        if tracked is None:
            self._to_join.add(tracked := TrackedPane(sighting))
        elif _situation(sighting) != _situation(tracked.found):
            tracked.adopt(sighting)
            self._to_join.add(tracked)
        elif pane is tracked.pane and tracked.shadow == shadow:
            return tracked
        tracked.move(pane, shadow)
        tracked.take_title(pane.title)
        self._changed.add(tracked.slot)
        return tracked

    def _review(self, now: float) -> None:
        everything = now >= self._review_at
        self._review_at = now + REVIEW if everything else self._review_at
        due, self._to_join = self._to_join, set()
        joined = (None if everything else self._join_alone(due)) or self._join()
        repos: dict[str, git.Repo | None] = {}
        for id_, tracked in self.tracked_panes.items():
            # A suspended agent cannot change its conversation, though the evidence for it may fade.
            if id_ in joined and not (tracked.suspended and tracked.session):
                with tracked.problems.guard(_JOINING):
                    if joined[id_] != tracked.session:
                        tracked.join(joined[id_])
                        self.touch(tracked)
            if (everything or id_ not in self._agents) and self._only in (None, tracked.pane.id):
                cwd = tracked.found.cwd
                place = one_line(Path(cwd).name), "", ""
                with tracked.problems.guard("reading the repository"):
                    if cwd not in repos:
                        repos[cwd] = git.locate(cwd) if cwd else None
                    place = _place(tracked, repos[cwd])
                if place != tracked.place:
                    tracked.place = place
                    self._changed.add(id_)

    def _join_alone(self, due: set[TrackedPane]) -> dict[str, Session | None] | None:
        """Only these panes' sessions, if each names its own, and no other pane's join could hang on that."""
        clis = {tracked.found.agent for tracked in due}
        for tracked in self.tracked_panes.values():
            is_new = tracked in due and tracked.session is None and tracked.has_status_file
            if tracked.found.agent in clis and not (is_new or _is_named(tracked.session)):
                return None
        here = [tracked for tracked in self.tracked_panes.values() if tracked in due]
        joined = _try_to_join(joining.Joiner(), here, blame=False)
        return joined if joined and all(map(_is_named, joined.values())) else None

    def _join(self) -> dict[str, Session | None]:
        """Each pane's session, if it has one. A pane for which that could not be worked out is left out."""
        everyone = list(self.tracked_panes.values())
        if (joined := _try_to_join(self._joiner, everyone, blame=False)) is not None:
            return joined
        # Agents of one CLI in one folder fail together: without its rival, one might take the other's transcript.
        rivals: defaultdict[tuple[str, str], list[TrackedPane]] = defaultdict(list)
        for tracked in everyone:
            rivals[tracked.found.agent, tracked.found.cwd].append(tracked)
        tmux = self.reader.tmux
        sound = [t for group in rivals.values() if _try_to_join(joining.Joiner(tmux), group, blame=True) for t in group]
        return _try_to_join(self._joiner, sound, blame=True) or {}

    def _publish(self) -> bool:
        changed = False
        for id_, tracked in self.tracked_panes.items():
            if id_ in self._agents and tracked.problem != self._agents[id_].problem:
                self._changed.add(id_)
        for id_ in self._changed:
            agent = self.tracked_panes[id_].agent() if id_ in self.tracked_panes else None
            if agent != self._agents.get(id_):
                changed = True
                if agent:
                    self._agents[id_] = agent
                else:
                    del self._agents[id_]
        self._changed.clear()
        return changed


def _try_to_join(joiner: joining.Joiner, group: list[TrackedPane], *, blame: bool) -> dict[str, Session | None] | None:
    try:
        sessions = joiner.join([tracked.sighting for tracked in group])
    except TmuxError:
        raise
    except Exception as error:
        for tracked in group if blame else ():
            tracked.problems.note(_JOINING, error)
        return None
    return {tracked.slot: sessions.get(tracked.slot) for tracked in group}


def _is_named(session: Session | None) -> bool:
    """Whether the agent's own status file names it."""
    return session is not None and session.how == "status file"


def _printed_since_capture(tracked: TrackedPane) -> bool:
    if tracked.suspended:
        return False
    # After the clock is set back, new output seems older than the capture.
    return tracked.pane.activity >= int(tracked.captured_at) or tracked.captured_at > time.time()


def _still_prints(pane: Pane) -> bool:
    return 0 <= time.time() - pane.activity < _STILL_PRINTING


def _identity(sighting: Sighting) -> object:
    return sighting.pane.server, sighting.pane.pid, sighting.pane.id, sighting.agent, sighting.launcher


def _situation(sighting: Sighting) -> object:
    return sighting.process, sighting.cwd, sighting.suspended


def _place(tracked: TrackedPane, repo: git.Repo | None) -> tuple[str, str, str]:
    cwd = tracked.found.cwd
    project, branch = (repo.project, repo.branch or "") if repo else (Path(cwd).name, "")
    task = aitasks.find_task(cwd, tracked.pane.window_name, branch) if cwd else None
    return one_line(project), one_line(branch), one_line(f"t{task.id} {task.title}") if task else ""
