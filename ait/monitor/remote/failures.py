"""Why a link ended, what to do about it, and whether trying again soon could help."""

import re
import time
import zlib
from contextlib import suppress
from pathlib import Path

from ait.config import Host
from ait.errors import AitError
from ait.monitor.remote.commands import MISSING, login_command
from ait.paths import state_dir
from ait.text import one_line

PAUSE = 900.0
"""Seconds between tries that only the user can make succeed. Servers ban an address after a few failed logins."""
_REFUSED = re.compile("permission denied|host key verification|authentication fail", re.IGNORECASE)


class LinkError(AitError):
    """Its message does not name the host."""


class NeedsUserError(LinkError):
    """It will fail the same way until the user has done something."""


def why_it_ended(host: Host, code: int | None, complaints: str) -> LinkError:
    """For a link that never came up."""
    # Only the end, since a server's banner comes the same way and may well speak of authentication.
    ending = [line for line in map(one_line, complaints.splitlines()) if line][-2:]
    last = ending[-1][:300] if ending else ""
    if code == MISSING:
        return NeedsUserError("ait is not installed there. Run `pipx install .` in a clone of ait on that machine.")
    if "no command 'remote'" in complaints:
        return too_old()
    if _REFUSED.search(" ".join(ending)):
        fix = f"Make `{login_command(host)}` work with no question, and then run `ait doctor`."
        return NeedsUserError(f"{last.rstrip('.')}. {fix}")
    return LinkError(last or f"`{login_command(host)}` ended without a word.")


def too_old() -> NeedsUserError:
    return NeedsUserError("Its ait is too old. Run `git pull && pipx install --force .` in its clone of ait.")


class Pause:
    """Kept in a file, so that it also holds for a status bar, and so that any login that works ends it for all."""

    def __init__(self, host: Host) -> None:
        self._name = f"paused-{zlib.crc32(repr(host).encode()):08x}"

    @property
    def reason(self) -> str:
        """Empty unless it is in force."""
        with suppress(OSError):
            if abs(time.time() - self._file.stat().st_mtime) < PAUSE:
                return self._file.read_text("utf-8", "replace")
        return ""

    def begin(self, reason: str) -> None:
        with suppress(OSError):
            self._file.write_text(reason, "utf-8")

    def end(self) -> None:
        with suppress(OSError):
            self._file.unlink()

    @property
    def _file(self) -> Path:
        return state_dir("run") / self._name
