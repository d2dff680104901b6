"""A private folder for one run of a CLI. The CLI and its folder go when we do, however we end."""

import fcntl
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO

from ait.paths import state_dir

GRACE_SECONDS = 10
"""A CLI that is killed before it has saved a renewed login leaves the user logged out: the old token is spent."""
_SECONDS_TO_LOCK = 60

# Waits for its input to close, which also happens at kill -9.
_JANITOR = """
read -r target; read -r _
if [ -n "$target" ] && kill -s TERM -- "$target"; then
    left=$(($2 * 10))
    while kill -s 0 -- "$target"; do
        [ $((left -= 1)) -gt 0 ] || { kill -s KILL -- "$target"; break; }
        sleep 0.1
    done
fi
rm -rf -- "$1"
"""


class Scratch:
    def __init__(self, folder: Path, janitor: IO[bytes]) -> None:
        self.folder, self._janitor = folder, janitor

    def end_with(self, child: subprocess.Popen[bytes], *, group: bool) -> None:
        """Have the child, or the process group that it leads, ended before the folder goes."""
        self._janitor.write(b"%d\n" % (-child.pid if group else child.pid))
        _reap(child)


@contextmanager
def scratch(keep_open: Sequence[int] = ()) -> Iterator[Scratch]:
    """Leaving it waits for nothing. `keep_open` are pipes that the CLI may still write to as it ends."""
    # Not under /tmp: CLIs read settings from the folders above theirs, and anyone can write there.
    parent = state_dir("scratch")
    _sweep(parent)
    folder = Path(tempfile.mkdtemp(dir=parent)).resolve()
    with _locked(folder) as lock:
        janitor = subprocess.Popen(
            ["/bin/sh", "-c", _JANITOR, "ait-janitor", folder, str(GRACE_SECONDS)],
            bufsize=0,
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=DEVNULL,
            cwd="/",
            env={"PATH": os.defpath + os.pathsep + os.environ.get("PATH", "")},
            pass_fds=(lock, *keep_open),
            start_new_session=True,
        )
    _reap(janitor)
    assert janitor.stdin is not None
    with janitor.stdin:
        yield Scratch(folder, janitor.stdin)


def _sweep(parent: Path) -> None:
    """Remove the folders whose janitor was lost, as in a power cut. They can hold settings with keys."""
    for folder in parent.iterdir():
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _SECONDS_TO_LOCK:
                with _locked(folder):
                    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield descriptor
    finally:
        os.close(descriptor)


def _reap(child: subprocess.Popen[bytes]) -> None:
    """To the janitor, a process that nobody has waited for is still alive."""
    threading.Thread(target=child.wait, daemon=True).start()
