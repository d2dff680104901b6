"""Gemini CLI records nothing about its process. It makes a chat as it starts, and logs each /clear and /resume."""

from collections import defaultdict
from pathlib import Path

from ait.agents.gemini.chats import Chat, InputLog, Move, project_folder, read_project
from ait.capture.agent import Sighting
from ait.capture.sessions.by_hook import hooked_file, hooked_session, hooked_status
from ait.capture.sessions.by_start import pair_by_start
from ait.capture.sessions.candidates import Candidates, SessionFinder
from ait.capture.sessions.environment import flag, own_path, variable

_CLEARS_WITHIN = 3.0
_DRAWS_WITHIN = 10.0
_BANNER = r"Gemini CLI v\d|Tips for getting started"


def _candidates(agents: list[Sighting]) -> dict[str, Candidates]:
    by_project: defaultdict[Path, list[Sighting]] = defaultdict(list)
    for agent in agents:
        # The sandbox of macOS lets it write only to the cache.
        inside = ".cache/.gemini" if variable(agent, "SANDBOX") == "sandbox-exec" else ".gemini"
        by_project[project_folder(own_path(agent, "GEMINI_CLI_HOME", "", inside), agent.cwd)].append(agent)
    found: dict[str, Candidates] = {}
    for folder, group in by_project.items():
        chats, log = read_project(folder, min(agent.started for agent in group))
        first = _first_chats(group, chats, log)
        found |= {agent.pane.id: _candidates_of(agent, first.get(agent.pane.id), chats, log) for agent in group}
    return found


def _first_chats(agents: list[Sighting], chats: list[Chat], log: InputLog) -> dict[str, str]:
    """The id of the chat that each pane's process made as it started."""
    cleared = {chat.id for move in log.moves for chat in _made_by(move, chats)}
    # An old version makes its file only at the first prompt, which says nothing among several agents.
    starts = {
        chat.id: chat.began
        for chat in chats
        if chat.began and chat.id not in cleared and (len(agents) == 1 or chat.path.endswith(".jsonl"))
    }
    headless = {chat.id for chat in chats if chat.prompted and log.exists and chat.id not in log.ids}
    paired = pair_by_start({agent.pane.id: agent.started for agent in agents if not _resumes(agent)}, starts)
    return {pane: id for pane, id in paired.items() if id not in headless}


def _candidates_of(agent: Sighting, first: str | None, chats: list[Chat], log: InputLog) -> Candidates:
    # A pane that stayed still while a chat went on does not show that chat.
    visible = [chat for chat in chats if not agent.pane.activity or chat.spoke < agent.pane.activity + _DRAWS_WITHIN]
    named = flag(agent, "--session-id", "--resume", "-r")
    first = named if any(chat.id == named for chat in chats) else first
    current = _follow(first, agent.started, log, chats) if first else None
    best = hooked_session(agent)
    if current and current in visible and not best:
        best = current.session("command line" if first == named else "start time")
    # A resumed chat is on the screen before it has a new message. Otherwise old words there are an earlier run's.
    possible = (c for c in visible if c.spoke >= agent.started or c is current or _resumes(agent))
    # Each start-up deletes the unused chats, so one on another tmux server may have left the only chat of that age.
    is_a_guess = current and current.prompted and best and best.how == "start time"
    return Candidates(best, tuple(chat.session() for chat in possible), _BANNER if is_a_guess else "")


def _resumes(agent: Sighting) -> bool:
    return flag(agent, "--resume", "-r") is not None


def _follow(first: str, started: float, log: InputLog, chats: list[Chat]) -> Chat | None:
    """The chat that a process is in now. Its log entries can keep the id of its first chat."""
    current = next((chat for chat in chats if chat.id == first), None)
    names = {first}
    for move in log.moves:
        if move.time >= started and move.session_id in names:
            made = _made_by(move, chats)
            current = made[0] if len(made) == 1 else None
            names.add(current.id if current else first)
    return current


def _made_by(move: Move, chats: list[Chat]) -> list[Chat]:
    return [chat for chat in chats if move.clears and chat.began and 0 <= chat.began - move.time <= _CLEARS_WITHIN]


SESSION = SessionFinder(_candidates, hooked_file, hooked_status)
