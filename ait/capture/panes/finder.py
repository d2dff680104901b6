"""Which panes hold agents. A pane's processes are searched again only when something else may be running there."""

import time

from msgspec import Struct
from msgspec.structs import replace

from ait.capture import processes
from ait.capture.agent import Sighting
from ait.capture.panes import discovery, listing
from ait.capture.panes.listing import Pane
from ait.capture.problems import Problems
from ait.config import Settings
from ait.text import one_line
from ait.tmux.server import Tmux

QUIET_SECONDS = 10.0
"""How often a pane that prints nothing is searched anyway."""
STARTING_SECONDS = 15.0
"""So young a process may be only the launcher of its agent."""
_SEARCHING = "looking for the agent"


class _Search(Struct, gc=False):
    pane: Pane
    time: float
    found: Sighting | None
    problems: Problems
    suspended: tuple[Sighting, ...] = ()


class Finder:
    def __init__(self, tmux: Tmux, settings: Settings) -> None:
        self._tmux, self._settings = tmux, settings
        self._searches: dict[str, _Search] = {}

    @processes.one_scan()
    def find(self, listed: list[Pane]) -> dict[str, Sighting]:
        """The agent in front, by pane id. A sighting is the same object as before unless it was searched for again."""
        now, before = time.time(), self._searches
        self._searches, hidden = {}, {}
        for pane in listed:
            if (last := before.get(pane.id)) and _still_holds(last, pane, now):
                self._searches[pane.id] = last
                continue
            # If the search fails, what the last one found stands.
            known = last.found if last and _occupant(last.pane) == _occupant(pane) else None
            search = self._searches[pane.id] = _Search(pane, now, known, last.problems if last else Problems(pane.id))
            search.suspended = _still_suspended(last) if last and last.pane.pid == pane.pid else ()
            with search.problems.guard(_SEARCHING):
                ours = discovery.is_shadow_or_monitor(pane)
                found = None if ours else discovery.identify(pane, self._settings)
                stopped = [] if ours else [*search.suspended, *discovery.suspended(pane, self._settings, found)]
                search.suspended = tuple({each.launcher: each for each in stopped}.values())
                if found and found.process is None and found.launcher == pane.pid and stopped:
                    found = None  # The pane's tag is about the suspended agent, and not about the shell.
                if not ours and found is None and discovery.hides_processes(pane):
                    # Many dialogs do not name their agent, so one that we know has the benefit of the doubt.
                    hidden[pane.id] = last.found.agent if last and last.found else None
                search.found = found
        for id_, screen in listing.screens(self._tmux, hidden).items():
            search = self._searches[id_]
            with search.problems.guard(_SEARCHING):
                search.found = discovery.recognise(search.pane, screen, hidden[id_])
        return {
            id_: search.found or _possible_agent(search.pane)
            for id_, search in self._searches.items()
            if search.found or search.problems.first
        }

    def suspended(self, pane: str) -> tuple[Sighting, ...]:
        """The stopped agents that the latest `find` met in the pane."""
        return self._searches[pane].suspended

    def problem(self, pane: str) -> str:
        """Why the pane's latest search failed, if it did."""
        return self._searches[pane].problems.first


def _possible_agent(pane: Pane) -> Sighting:
    """A pane that cannot be searched may hold an agent, so it is listed under its command's name."""
    return Sighting(pane, one_line(pane.command), None, "", pane.pid)


def _still_suspended(last: _Search) -> tuple[Sighting, ...]:
    """Of the agents last seen, those that are stopped now. One known only by tag or screen cannot be found anew."""
    seen = (*last.suspended, *([last.found] if last.found else []))
    return tuple(
        replace(each, suspended=True)
        for each in seen
        if each.process and processes.suspended(each.pid) and processes.alive(each.process)
    )


def _still_holds(last: _Search, pane: Pane, now: float) -> bool:
    if last.pane is not pane and _occupant(last.pane) != _occupant(pane):
        return False
    if last.suspended and _still_suspended(last) != last.suspended:
        return False
    if pane.activity < int(last.time) and abs(now - last.time) < QUIET_SECONDS:
        return True
    process = last.found.process if last.found else None
    if process and last.time > process.started + STARTING_SECONDS and processes.alive(process):
        last.time = now
        # A second agent of its kind, or a wrapper, leaves the pane's command as it was.
        return not processes.suspended(process.pid)
    return False


def _occupant(pane: Pane) -> object:
    return pane.server, pane.pid, pane.command, pane.dead, pane.tag, pane.shadow_target, pane.monitor, pane.window_name
