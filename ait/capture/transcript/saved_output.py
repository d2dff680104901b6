"""A command's output that was too large for the transcript, and that its CLI saved in a file."""

import os
import re
import stat
from pathlib import Path

from ait.capture.transcript.clipping import head, tail

KEPT = 128 * 1024
"""Bytes from each end. Runners name their failures early or late, and sum up last."""

Saved = tuple[str, bool] | None
"""The output and whether its middle is left out, unless the file is gone or may not be read."""


def named_output(path: str, ending: str) -> Saved:
    """For a CLI that saves outputs away from its transcripts, as in a temporary folder that others can write to.

    Only a file of the user's own is read, and only if the pattern `ending` shows that the CLI made up its name.
    """
    if not (path.startswith("/") and (found := re.search(rf"/({ending})\Z", path[:4096]))):
        return None
    return saved_output(Path(path[: found.start(1)]), *found[1].split("/"), owner=os.getuid())


def saved_output(home: Path, *names: str, owner: int | None = None) -> Saved:
    """The file at `names` under the CLI's own folder.

    The names come from a transcript, so no `..` or link may lead elsewhere.
    """
    try:
        path = home.resolve().joinpath(*names)
        if path.resolve() != path or any("/" in name for name in names):
            return None
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode) or owner not in (None, status.st_uid):
                return None
            if status.st_size <= 2 * KEPT:
                return file.read(2 * KEPT).decode(errors="replace"), False
            first = file.read(KEPT).decode(errors="replace")
            file.seek(-KEPT, os.SEEK_END)
            last = file.read(KEPT).decode(errors="replace")
    except (OSError, ValueError, RuntimeError):
        return None
    return f"{head(first, len(first) - 1)}\n[…]\n{tail(last, len(last) - 1)}", True
