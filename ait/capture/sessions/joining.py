"""Joining panes to their transcripts by evidence. A pane that is in doubt gets none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ait.capture import plugins
from ait.capture.agent import Session, Sighting, Verdict
from ait.capture.panes import listing
from ait.capture.sessions.candidates import Candidates, SessionFinder
from ait.capture.sessions.environment import is_hidden
from ait.tmux.server import Tmux

if TYPE_CHECKING:
    from ait.capture.sessions.by_screen import Wording

_MAX_COMPARED = 64


class Joiner:
    """Joins all of a server's agents at once, since each is evidence about the others. Joining again is cheap."""

    def __init__(self, tmux: Tmux | None = None) -> None:
        """With `tmux`, a pane's screen settles what the agent's files leave open."""
        self._tmux = tmux
        self._wordings: dict[Session, Wording] = {}
        self._shown: dict[str, tuple[frozenset[Session], Session]] = {}
        self._joined: dict[str, Session] = {}
        self._believed: dict[str, Session] = {}

    def join(self, sightings: Iterable[Sighting]) -> dict[str, Session]:
        """The session of each pane for which it is sure, by pane id."""
        sightings = list(sightings)
        by_pane = _candidates(sightings)
        found = {pane: candidates.best for pane, candidates in by_pane.items() if candidates.best}
        off_screen = {each.pane.id for each in sightings if each.suspended}
        for pane in self._refuted(by_pane, off_screen):
            del found[pane]
        found |= self._by_screen(by_pane, off_screen)
        # Two panes can hold one conversation, but only exact evidence is believed when it says so.
        claims = Counter(_bare(session) for session in found.values())
        sure = {pane: s for pane, s in found.items() if claims[_bare(s)] == 1 or not by_pane[pane].possible}
        # Followers start again when the value changes, which new evidence for the same session must not cause.
        self._joined = {
            pane: before if (before := self._joined.get(pane)) and _bare(before) == _bare(session) else session
            for pane, session in sure.items()
        }
        return dict(self._joined)

    def _refuted(self, by_pane: dict[str, Candidates], off_screen: set[str]) -> set[str]:
        """The panes that show their CLI's banner, and under it nothing of the conversation that seemed theirs."""
        doubted = {pane: each.best for pane, each in by_pane.items() if each.best and each.opening}
        self._believed = dict(doubted.items() & self._believed.items())
        if self._tmux is None or not (unseen := doubted.keys() - self._believed.keys() - off_screen):
            return set()
        from ait.capture.sessions.by_screen import Wording, visible_lines

        refuted = set()
        for pane, screen in listing.screens(self._tmux, unseen).items():
            if not re.search(by_pane[pane].opening, screen):
                self._believed[pane] = doubted[pane]  # It has scrolled, so something was said there.
            elif (said := Wording(doubted[pane]).lines()) & visible_lines(screen):
                self._believed[pane] = doubted[pane]
            elif said:
                refuted.add(pane)
        return refuted

    def _by_screen(self, by_pane: dict[str, Candidates], off_screen: set[str]) -> dict[str, Session]:
        taken = {_bare(candidates.best): pane for pane, candidates in by_pane.items() if candidates.best}
        choices = {}
        for pane, candidates in by_pane.items():
            free = frozenset(bare for bare in map(_bare, candidates.possible) if taken.get(bare, pane) == pane)
            if bool(candidates.best) < len(free) <= _MAX_COMPARED and pane not in off_screen:
                choices[pane] = free
        if not choices or self._tmux is None:
            self._wordings, self._shown = {}, {}
            return {}
        from ait.capture.sessions.by_screen import Wording, shown

        compared = frozenset[Session]().union(*choices.values())
        self._wordings = {session: self._wordings.get(session) or Wording(session) for session in compared}
        lines = {session: wording.lines() for session, wording in self._wordings.items()}
        before, self._shown = self._shown, {}
        for pane, screen in listing.screens(self._tmux, choices).items():
            if session := shown(screen, {session: lines[session] for session in choices[pane]}):
                self._shown[pane] = choices[pane], session
            elif pane in before and before[pane][0] == choices[pane]:
                self._shown[pane] = before[pane]  # A dialog or long output covers the conversation.
        return {
            pane: replace(session, how="screen")
            for pane, (_, session) in self._shown.items()
            if taken.get(session) != pane
        }


def join(sightings: Iterable[Sighting], tmux: Tmux | None = None) -> dict[str, Session]:
    return Joiner(tmux).join(sightings)


def status_file(sighting: Sighting) -> Path | None:
    """The file whose change brings a new `status`. It need not exist yet."""
    return finder.status_file(sighting) if (finder := _finder(sighting)) else None


def status(sighting: Sighting) -> Verdict | None:
    """The state that the agent itself reports, in a status file or through a hook."""
    return finder.status(sighting) if (finder := _finder(sighting)) else None


def last_written(sighting: Sighting, session: Session) -> float:
    return finder.last_written(session) if (finder := _finder(sighting)) else 0


def _finder(sighting: Sighting) -> SessionFinder | None:
    return plugins.part(sighting.agent, "session", SessionFinder) if sighting.process else None


def _candidates(sightings: Iterable[Sighting]) -> dict[str, Candidates]:
    groups: defaultdict[SessionFinder, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        if finder := _finder(sighting):
            groups[finder].append(sighting)
    found = {pane: each for finder, group in groups.items() for pane, each in finder.candidates(group).items()}
    for sighting in chain(*groups.values()):
        # We may be looking in another account's folder, where a session of the same age is somebody else's.
        if (
            (each := found.get(sighting.pane.id))
            and each.best
            and each.best.how == "start time"
            and is_hidden(sighting)
        ):
            found[sighting.pane.id] = Candidates(None, each.possible)
    return found


def _bare(session: Session) -> Session:
    return Session(session.agent, session.id, session.path)
