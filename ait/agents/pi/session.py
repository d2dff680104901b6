"""pi holds no file open, and hides its command line. Its sessions' ids tell when, and by which process, each was made.

An id is a UUID of version 7. After the time comes a counter that each process starts at a random value.
"""

import os
import re
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from ait.capture.agent import Session, Sighting
from ait.capture.sessions.by_start import pair_by_start
from ait.capture.sessions.candidates import Candidates, SessionFinder, excerpt, modified, written_since
from ait.capture.sessions.environment import own_path, variable
from ait.capture.transcript.decoding import first_value

_START_SECONDS = 5.0
"""A session has no file until it is used, so one that was made later may be the first that we see of an older pi."""
_ID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-(7[0-9a-f]{3}-[0-9a-f]{4})-[0-9a-f]{12}")


def _candidates(agents: list[Sighting]) -> dict[str, Candidates]:
    groups: defaultdict[Path, list[Sighting]] = defaultdict(list)
    for agent in agents:
        groups[_folder(agent)].append(agent)
    return {pane: found for folder, group in groups.items() for pane, found in _in_folder(folder, group).items()}


def _in_folder(folder: Path, agents: list[Sighting]) -> dict[str, Candidates]:
    files = written_since(folder, min(agent.started for agent in agents), (".jsonl",))
    made: defaultdict[str, dict[Path, float]] = defaultdict(dict)
    for file in files:
        if id := _ID.fullmatch(_id(file)):
            made[id[3]][file] = int(id[1] + id[2], 16) / 1000
    firsts = {maker: min(times.values()) for maker, times in made.items()}
    starts = {agent.pane.id: agent.started for agent in agents}
    paired = pair_by_start(starts, firsts).items()
    makers = {pane: maker for pane, maker in paired if firsts[maker] < starts[pane] + _START_SECONDS}
    claimed = {file for maker in makers.values() for file in made[maker]}
    found = {}
    for agent in agents:
        own = list(made[makers[agent.pane.id]]) if agent.pane.id in makers else []
        best = max(own, key=modified, default=None)
        # `/resume` leaves no trace but later writes, which may as well be those of a pi that we cannot see.
        others = [file for file in files if file not in claimed and modified(file) >= agent.started]
        if best and any(modified(file) > modified(best) for file in others):
            best = None
        possible = own + others or _latest(folder, agent.started)
        found[agent.pane.id] = Candidates(
            _session(best, "start time") if best else None, tuple(map(_session, possible))
        )
    return found


@lru_cache(maxsize=256)
def _latest(folder: Path, before: float) -> list[Path]:
    """The one that `pi --continue` would have opened."""
    earlier = (file for file in written_since(folder, 0, (".jsonl",)) if modified(file) < before)
    return sorted(earlier, key=modified)[-1:]


def _folder(agent: Sighting) -> Path:
    home = own_path(agent, "PI_CODING_AGENT_DIR", ".pi/agent")
    settings = (Path(agent.cwd, ".pi/settings.json"), home / "settings.json")
    named = variable(agent, "PI_CODING_AGENT_SESSION_DIR") or next(filter(None, map(_session_dir, settings)), "")
    if named:
        return Path(agent.cwd, re.sub(r"^~(?=/|$)", lambda _: variable(agent, "HOME"), named))
    return home / "sessions" / "--{}--".format(re.sub(r"[/\\:]", "-", agent.cwd.removeprefix("/")))


def _session_dir(settings: Path) -> str | None:
    return first_value(excerpt(settings, 1 << 16), "sessionDir") if os.path.isfile(settings) else None


def _id(file: Path) -> str:
    return file.stem.partition("_")[2] or file.stem


def _session(file: Path, how: str = "") -> Session:
    return Session("pi", _id(file), str(file), how)


SESSION = SessionFinder(_candidates)
