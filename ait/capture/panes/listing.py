"""The panes of a tmux server, and their screens. Whatever is wanted at one moment costs one tmux call."""

import os
import time
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ait.capture import processes
from ait.tmux.server import Tmux

SHADOW_TARGET = "@aitask_shadow_target"
SHADOW_SELF = "@ait_shadow_self"
SHADOW_KEY = "@ait_shadow_key"
MONITOR_KIND = "@aitask_monitor_kind"
AGENT_TAG = "@ait_agent"
OWN_IDENTITY = "#{pane_id}:#{pane_pid}"
"""The value of SHADOW_SELF. It tells a live stamp from one that was inherited, or that outlived `respawn-pane`."""

AWAY_SECONDS = 120
"""A terminal that has had no key for this long has nobody in front of it."""

# tmux refuses a command list of more than about 16 KB.
_COMMANDS_PER_CALL = 200


class Pane(Struct, frozen=True, gc=False):
    id: str
    pid: int
    tty: str = ""
    session: str = ""
    window_id: str = ""
    window_index: int = 0
    window_name: str = ""
    command: str = ""
    title: str = ""
    width: int = 80
    height: int = 24
    activity: int = 0
    """When anything in the window last printed, in whole seconds."""
    dead: bool = False
    visible: bool = False
    shadow_target: str = ""
    monitor: str = ""
    tag: str = ""
    """The agent that the user says runs here."""
    server: str = ""
    """Differs after a restart of tmux, when pane ids begin again."""
    shadow_key: str = ""
    """The key of the agent that this shadow follows. Another tool's shadow names only a pane."""
    left_at: int = 0
    """If it is on screen, but only in terminals that have lost focus or lain idle: the time of their last key."""

    @property
    def in_sight(self) -> bool:
        return self.visible and not self.left_at

    @property
    def monitor_pid(self) -> int | None:
        """The process that stamped this pane as a monitor, if it still runs."""
        pid = self.monitor.rpartition(":")[2]
        return int(pid) if pid.isdecimal() and processes.process(int(pid)) else None


class Reading(Struct):
    panes: list[Pane] | None
    titles: dict[str, str]
    screens: dict[str, str]
    coloured: str | None = None


class PaneReader:
    """Reads one server again and again, and parses only the lines that changed."""

    def __init__(self, tmux: Tmux) -> None:
        self.tmux = tmux
        self.socket_path = ""
        # Names and paths may hold tabs and newlines, and a screen anything at all. None can hold a mark it never saw.
        self._mark = f"~{os.urandom(4).hex()}~"
        self._server = ""
        self._parsed: dict[str, tuple[Pane, bool]] = {}
        self._own_stamps: dict[tuple[str, str, str], bool] = {}

    def read(
        self, *, listing: bool = False, titles: Iterable[str] = (), screens: Iterable[str] = (), coloured: str = ""
    ) -> Reading:
        """A pane that has gone is left out, and so may be those after it: the next listing settles that."""
        mark = self._mark
        commands: list[Sequence[str]] = []
        if listing:
            commands += [
                ("display-message", "-p", f"\n{mark}U"),
                ("list-clients", "-F", _CLIENT_FIELDS),
                ("display-message", "-p", f"\n{mark}L#{{pid}}.#{{start_time}} #{{socket_path}}"),
                ("list-panes", "-a", "-F", mark.join(_FIELDS) + mark + "."),
            ]
        for kind, ids, flags in (
            ("T", titles, ""),
            ("S", screens, "-p"),
            ("C", [coloured] if coloured else [], "-peN"),
        ):
            for pane in ids:
                commands.append(("display-message", "-p", "-t", pane, f"\n{mark}{kind}#{{pane_id}} #{{pane_title}}"))
                # Always a pair, so that no call ends between a heading and its screen.
                commands.append(("capture-pane", flags, "-t", pane) if flags else ())
        output = "".join(
            self.tmux.run_all([c for c in commands[start : start + _COMMANDS_PER_CALL] if c], partial=True)
            for start in range(0, len(commands), _COMMANDS_PER_CALL)
        )
        reading, left = Reading(None, {}, {}), {}
        for section in output.split(f"\n{mark}")[1:]:
            heading, _, body = section.partition("\n")
            kind, (name, _, rest) = heading[0], heading[1:].partition(" ")
            if kind == "U":
                left = _windows_left(body)
            elif kind == "L":
                self.socket_path = rest
                reading.panes = [
                    replace(pane, left_at=left[pane.window_id]) if pane.visible and pane.window_id in left else pane
                    for pane in self._panes(name, body)
                ]
            elif name:
                reading.titles[name] = rest
                if kind == "S":
                    reading.screens[name] = body
                elif kind == "C":
                    reading.coloured = body
        return reading

    def _panes(self, server: str, text: str) -> list[Pane]:
        if server != self._server:
            self._server, self._parsed, self._own_stamps = server, {}, {}
        known = self._parsed
        self._parsed = {line: known.get(line) or self._parse(line) for line in text.split(f"{self._mark}.\n")[:-1]}
        # Grouped sessions and linked windows list a pane more than once. Keep the copy that the user is nearest to.
        best: dict[str, tuple[Pane, bool]] = {}
        for pane, attached in self._parsed.values():
            if (other := best.get(pane.id)) is None or (pane.visible, attached) > (other[0].visible, other[1]):
                best[pane.id] = (pane, attached)
        return [pane for pane, _ in best.values()]

    def _parse(self, line: str) -> tuple[Pane, bool]:
        numbers, session, window, command, title, target, stamped, key, monitor, tag = line.split(self._mark)
        id_, pid, tty, window_id, index, width, height, activity, dead, attached, current, zoomed, active = (
            numbers.split(" ")
        )
        if target and not (stamped == f"{id_}:{pid}" if stamped else self._is_own_stamp(id_, pid, target)):
            target = ""
        visible = attached != "0" and current == "1" and (zoomed == "0" or active == "1")
        pane = Pane(
            id_, int(pid or 0), tty, session, window_id, int(index), window, command, title, int(width), int(height),
            int(activity or 0), dead == "1", visible, target, monitor, tag, self._server,
            key if target and stamped else "",
        )  # fmt: skip
        return pane, attached != "0"

    def _is_own_stamp(self, pane: str, pid: str, target: str) -> bool:
        """Another tool's stamp counts if it is set on the pane itself: formats show inherited values too."""
        if (pane, pid, target) not in self._own_stamps:
            value = self.tmux.run_all([("show-options", "-pqv", "-t", pane, SHADOW_TARGET)], partial=True)
            self._own_stamps[pane, pid, target] = bool(value.strip())
        return self._own_stamps[pane, pid, target]


_FIELDS = (
    "#{pane_id} #{pane_pid} #{pane_tty} #{window_id} #{window_index} #{pane_width} #{pane_height} #{window_activity} "
    "#{pane_dead} #{session_attached} #{window_active} #{window_zoomed_flag} #{pane_active}",
    "#{session_name}",
    "#{window_name}",
    "#{pane_current_command}",
    "#{pane_title}",
    *(f"#{{{option}}}" for option in (SHADOW_TARGET, SHADOW_SELF, SHADOW_KEY, MONITOR_KIND, AGENT_TAG)),
)
_CLIENT_FIELDS = "#{window_id} #{client_activity} #{version} #{client_flags}"


def _windows_left(clients: str) -> dict[str, int]:
    """The windows that terminals show to nobody, each with the time of the last key there."""
    left: dict[str, int] = {}
    attended = set()
    for window, last_key, version, flags in (line.split(" ", 3) for line in clients.split("\n") if line):
        # tmux 3.2 may not name the flag, and the keys of a control client, such as iTerm2, are no activity.
        has_focus = "focused" in flags or version.startswith("3.2")
        if "control-mode" in flags or (has_focus and time.time() - int(last_key) < AWAY_SECONDS):
            attended.add(window)
        left[window] = max(left.get(window, 0), int(last_key))
    return {window: when for window, when in left.items() if window not in attended}


def list_panes(tmux: Tmux) -> list[Pane]:
    return PaneReader(tmux).read(listing=True).panes or []


def screens(tmux: Tmux, ids: Collection[str]) -> dict[str, str]:
    """The screens, without colours, of those of the panes that still exist."""
    reader, wanted = PaneReader(tmux), list(ids)
    found: dict[str, str] = {}
    while wanted:
        found |= reader.read(screens=wanted).screens
        # The first pane without a screen is the one that has gone.
        wanted = [pane for pane in wanted if pane not in found][1:]
    return found


def shadows(panes: Iterable[Pane]) -> dict[str, str]:
    """Each shadow's pane, by its agent's key, or by its agent's pane if it names no key."""
    return {pane.shadow_key or pane.shadow_target: pane.id for pane in panes if pane.shadow_target and not pane.dead}
