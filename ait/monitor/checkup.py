"""What `ait doctor` says of the hosts, and of the user's other tmux servers."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ait.config import Settings
from ait.monitor.places import chosen_hosts
from ait.monitor.remote.asking import asking, look_there
from ait.monitor.remote.link import Link
from ait.text import counted, duration, one_line
from ait.tmux.server import Tmux, TmuxError

Remark = tuple[Literal["ok", "warn", "fail"], str, str]
"""A level, a text and a fix."""


def notes(tmux: Tmux, settings: Settings, names: Sequence[str]) -> Iterator[Remark]:
    with asking(chosen_hosts(names, settings), _examine) as answers:
        for socket in other_servers(tmux):
            both = shlex.join(["ait", "--socket", tmux.socket or "default", "--socket", socket.name])
            yield "ok", f"Another tmux server of yours runs on {socket}.", f"To see both: {one_line(both)}"
        for answer in answers:
            yield answer.value or ("fail", f"{answer.host}: {answer.failure}", "")


def _examine(link: Link) -> Remark:
    found = look_there(link, with_overlaps=False)
    text = f"{link.host.name}: ait {link.version}, {counted(len(found.rows), 'agent')}."
    if abs(link.ahead) >= 5:
        text += (
            f" Its clock is {duration(abs(link.ahead))} {'ahead' if link.ahead > 0 else 'behind'}; ait allows for it."
        )
    return ("warn", f"{text} {found.warning}", "") if found.warning else ("ok", text, "")


def other_servers(tmux: Tmux) -> list[Path]:
    """Those that answer in the user's own folder of sockets."""
    folder = Path(os.environ.get("TMUX_TMPDIR") or "/tmp", f"tmux-{os.getuid()}")
    ours = (folder / (tmux.socket or "default") if "/" not in (tmux.socket or "") else Path(str(tmux.socket))).resolve()
    found = []
    with suppress(OSError):
        for socket in sorted(folder.iterdir()):
            if socket.is_socket() and socket.resolve() != ours:
                with suppress(TmuxError):
                    Tmux(str(socket)).run("list-sessions")
                    found.append(socket)
    return found
