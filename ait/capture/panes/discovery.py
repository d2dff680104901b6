"""Finding the agent in a pane: by its processes, else by the user's tag, else by its screen."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from msgspec.structs import replace

from ait.capture import plugins, processes
from ait.capture.agent import Sighting
from ait.capture.panes import programs
from ait.capture.panes.listing import Pane
from ait.capture.plugins import Profile
from ait.capture.processes import Process
from ait.capture.screen.cleaning import clean
from ait.capture.screen.state import is_live
from ait.config import Settings

_GATEWAYS = frozenset({
    "ssh", "autossh", "mosh", "mosh-client", "et", "tsh", "docker", "docker-compose", "podman", "nerdctl", "container",
    "kubectl", "oc", "lxc", "incus", "limactl", "multipass", "machinectl", "orb", "session-manager-plugin",
})  # fmt: skip
# Wrappers are few and near the top. The limit keeps a parallel build in a pane from costing more.
_MAX_PROCESSES = 64
_FORK_SECONDS = 0.5


def identify(pane: Pane, settings: Settings) -> Sighting | None:
    """The agent among the pane's processes, or the one that the user tagged it with."""
    if pane.dead:
        return None
    if found := _search(_foreground(pane.pid), _profiles_for(settings), processes.is_background_job):
        return _sighting(pane, *found)
    if pane.tag.strip():
        return _sighting(pane, plugins.named(pane.tag), _local_program(pane))
    return None


def suspended(pane: Pane, settings: Settings, in_front: Sighting | None) -> list[Sighting]:
    """The pane's stopped agents, one for each job. What the agent `in_front` has started is its own affair."""
    found = []
    queue = [] if pane.dead else [pane.pid]
    for pid in queue:
        if in_front and in_front.process and pid == in_front.launcher:
            continue
        if not processes.suspended(pid):
            queue += processes.children(pid)[: _MAX_PROCESSES - len(queue)]
        elif agent := _search(_stopped(pid), _profiles_for(settings)):
            found.append(replace(_sighting(pane, *agent), suspended=True))
    return found


def hides_processes(pane: Pane) -> bool:
    """Whether the pane may hold an agent that `identify` cannot see, so that its screen is worth reading.

    That is so behind ssh or a container, in a JavaScript launcher, and for any program under an agent's title.
    """
    if pane.dead:
        return False
    names = {_name(process) for process in _foreground(pane.pid, with_ssh=True)} - programs.SHELLS
    return bool(names & (_GATEWAYS | programs.JAVASCRIPT) or (names and _by_title(pane.title)))


def recognise(pane: Pane, screen: str, known: str | None = None) -> Sighting | None:
    """The agent whose live screen this is. A title or a banner alone may be left over from one that has ended.

    `known` is the agent last seen here. It stays through screens that do not name it, as many dialogs do not.
    """
    text = clean(screen)
    agent = _by_marks(text) or known or _by_title(pane.title)
    return _sighting(pane, agent, _local_program(pane)) if agent and is_live(agent, text) else None


def is_shadow_or_monitor(pane: Pane) -> bool:
    """Whether the pane is a shadow or a monitor, ours or the aitasks framework's."""
    if pane.shadow_target or re.fullmatch(r"agent-shadow-(?:x|\d+(?:_\d+)?)", pane.window_name):
        return True
    # A monitor that was killed leaves its stamp on a pane that the user may go on using.
    return pane.monitor_pid is not None


def _profiles_for(settings: Settings) -> Mapping[str, Profile]:
    return _profiles(tuple((name, agent.programs) for name, agent in settings.agents.items()))


@cache
def _profiles(declared: tuple[tuple[str, tuple[str, ...]], ...]) -> Mapping[str, Profile]:
    """The user's agents come first. One that has a built-in agent's name gives it more programs."""
    known = plugins.profiles()
    own = {}
    for name, commands in declared:
        base = known.get(name.lower(), Profile(name))
        added = tuple(programs.name_of(command) for command in commands or (name,))
        own[name.lower()] = Profile(base.label, added + base.programs, base.folders)
    return own | {name: profile for name, profile in known.items() if name not in own}


def _family(root: int) -> Iterator[int]:
    """The processes at and under `root`, outermost first."""
    queue = [root]
    for pid in queue:
        yield pid
        queue += processes.children(pid)[: _MAX_PROCESSES - len(queue)]


def _stopped(root: int) -> Iterator[Process]:
    return filter(None, map(processes.process, filter(processes.suspended, _family(root))))


def _foreground(root: int, with_ssh: bool = False) -> Iterator[Process]:
    """The processes at and under `root` that draw on a terminal, outermost first."""
    for pid in _family(root):
        draws = processes.in_foreground(pid)
        # OpenSSH draws through a copy of its standard output, and sends that itself to /dev/null.
        if (draws or with_ssh) and (process := processes.process(pid)) and (draws or _name(process) == "ssh"):
            yield process


def _search(
    running: Iterable[Process], profiles: Mapping[str, Profile], left_out: Callable[[int], bool] = lambda _: False
) -> tuple[str, Process, int] | None:
    """The agent, its own process, and the pid of the outermost process that belongs to it."""
    found = None
    for process in running:
        program = programs.program(process)
        agent = programs.agent_of(process, program, profiles) if program else None
        if not (program and agent) or (found and (found[0] != agent or _is_fork(process, found[1]))):
            continue
        if left_out(process.pid):
            continue
        found = agent, process, found[2] if found else process.pid
        # A script may only be the launcher of the real thing, further down.
        if not program.is_script:
            break
    return found


def _is_fork(process: Process, parent: Process) -> bool:
    """Any command that an agent runs looks like the agent itself, from its fork until its exec."""
    return process.argv == parent.argv and time.time() - process.started < _FORK_SECONDS


def _name(process: Process) -> str:
    return programs.name_of(process.argv[0] if process.argv else process.exe)


def _local_program(pane: Pane) -> Process | None:
    """The process that draws an agent which we know only by tag or screen, unless it is on another machine."""
    running = [process for process in _foreground(pane.pid) if _name(process) not in programs.SHELLS]
    return running[-1] if running and _GATEWAYS.isdisjoint(map(_name, running)) else None


def _sighting(pane: Pane, agent: str, process: Process | None, outermost: int = 0) -> Sighting:
    folder = (process and processes.cwd(process.pid)) or processes.cwd(pane.pid)
    return Sighting(pane, agent, process, str(folder or ""), outermost or (process.pid if process else _gateway(pane)))


def _gateway(pane: Pane) -> int:
    """Another connection from the same shell leads to another agent."""
    return next((p.pid for p in _foreground(pane.pid, with_ssh=True) if _name(p) in _GATEWAYS), pane.pid)


def _by_title(title: str) -> str | None:
    profiles = plugins.profiles().items()
    return next((name for name, profile in profiles if profile.title and re.match(profile.title, title)), None)


def _by_marks(text: str) -> str | None:
    """The agent whose mark is lowest on the screen, since an earlier agent's output may still be above it."""
    marks = [
        (match.end(), name)
        for name, profile in plugins.profiles().items()
        if profile.marks
        for match in re.finditer(profile.marks, text, re.MULTILINE)
    ]
    return max(marks)[1] if marks else None
