"""What an agent's hook runs: `python -m ait.hook EVENT PID`, with the agent's JSON on standard input.

The agent waits for it and may read its output, so it loads next to nothing, prints nothing and always exits with 0.
"""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from ait.paths import state_dir

_UNSEEN_SECONDS = 30 * 86400
"""How long a note is kept whose agent is in another namespace, where we cannot tell whether it lives."""


def notes_folder() -> Path:
    return state_dir("hooks")


def pid_namespace(pid: int | str = "self") -> int:
    """Tells apart sandboxes that each number their processes from 1. It is 0 where there are none."""
    try:
        return os.stat(f"/proc/{pid}/ns/pid").st_ino
    except OSError:
        return 0


def note_file(pid: int, namespace: int | None = None) -> Path:
    """Notes go by the agent's pid, because `TMUX_PANE` can be absent, or inherited by an agent that another ran."""
    return notes_folder() / f"{pid}-{pid_namespace() if namespace is None else namespace}.json"


def main() -> None:
    with suppress(Exception):
        _record(sys.argv[1], int(sys.argv[2]), json.loads(sys.stdin.buffer.read()))


def _record(event: str, pid: int, payload: dict[str, object]) -> None:
    role = os.environ.get("AIT_ROLE")
    if role == "reviewer" or payload.get("agent_id"):
        return
    path = note_file(pid)
    note = {"event": event, "session": payload["session_id"], "transcript": payload["transcript_path"]}
    if event == "end":
        # At /clear, the next session's start may have come first.
        if json.loads(path.read_bytes())["session"] == note["session"]:
            path.unlink()
        return
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(note | {"time": time.time()}))
    draft.replace(path)
    if event == "start":
        if not role and payload.get("source") in ("startup", "resume") and os.environ.get("TMUX"):
            _detach("-m", "ait.shadow.pane.auto_start", str(pid))
        _forget_dead_agents()


def _forget_dead_agents() -> None:
    for note in notes_folder().glob("[0-9]*"):
        pid, _, namespace = note.stem.partition("-")
        try:
            if not namespace or int(namespace) == pid_namespace():
                os.kill(int(pid), 0)
            elif note.stat().st_mtime < time.time() - _UNSEEN_SECONDS:
                note.unlink()
        except OSError:
            note.unlink(missing_ok=True)


def _detach(*arguments: str) -> None:
    """The agent waits until every holder of the hook's pipes has gone, so the child gets none of them."""
    silence = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_RDWR, 0) for descriptor in range(3)]
    os.posix_spawn(sys.executable, [sys.executable, "-P", *arguments], os.environ, file_actions=silence, setsid=True)


if __name__ == "__main__":
    main()
