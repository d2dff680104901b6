"""An agent's CLI as a model: one run with no tools, in an empty folder, leaving nothing behind."""

import os
import select
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO

import msgspec

from ait.errors import AitError
from ait.models import accounts
from ait.models.choice import Choice
from ait.models.faults import Fault, ModelError
from ait.models.invocation import AnswerPiece, Launch
from ait.paths import state_dir

# Waits for its input to close, which happens however we end, kill -9 included. Then it clears up.
_JANITOR = """
read -r pid; read -r _
if [ -n "$pid" ] && kill -s TERM -- "-$pid"; then sleep 0.3; kill -s KILL -- "-$pid"; fi
rm -rf -- "$1"
"""


def pieces(choice: Choice, system: str, prompt: str, timeout: float) -> Generator[AnswerPiece, None, None]:
    assert choice.account is not None
    commands = accounts.commands(choice.cli)
    deadline = time.monotonic() + timeout
    complaints: deque[str] = deque(maxlen=20)
    with ExitStack() as stack:
        try:
            scratch, janitor = stack.enter_context(_scratch())
            child = _start(commands.review(choice.account, choice.model, system, scratch), prompt)
        except (OSError, AitError) as error:
            kind = Fault.MISSING if isinstance(error, FileNotFoundError) else Fault.OTHER
            raise ModelError(kind, f"Cannot start {choice.label}: {error}") from error
        with child, janitor:
            janitor.write(b"%d\n" % child.pid)
            for pipe, line in _lines(child, deadline):
                try:
                    event = msgspec.json.decode(line, type=dict) if pipe is child.stdout else {"stderr": line}
                except msgspec.DecodeError:
                    event = {"stderr": line}
                if "stderr" in event and line.strip() and not line.startswith(("    at ", "Warning:")):
                    complaints.append(line)
                yield commands.read(event)
            with suppress(subprocess.TimeoutExpired):
                child.wait(1)
    if child.returncode:
        yield AnswerPiece(error="\n".join(complaints) or f"exit status {child.returncode}")


@contextmanager
def _scratch() -> Iterator[tuple[Path, IO[bytes]]]:
    # Not under /tmp: CLIs read settings from the folders above theirs, and anyone can write there.
    folder = tempfile.mkdtemp(dir=state_dir("scratch"))
    with subprocess.Popen(
        ["/bin/sh", "-c", _JANITOR, "ait-janitor", folder],
        bufsize=0,
        stdin=PIPE,
        stdout=DEVNULL,
        stderr=DEVNULL,
        env={"PATH": os.defpath + os.pathsep + os.environ.get("PATH", "")},
        start_new_session=True,
    ) as janitor:
        assert janitor.stdin is not None
        yield Path(folder), janitor.stdin


def _start(launch: Launch, prompt: str) -> subprocess.Popen[bytes]:
    # With a pane's id, the CLI's hooks and status file would speak for the followed agent.
    env = {name: value for name, value in launch.env.items() if name not in ("TMUX", "TMUX_PANE")}
    # A CLI may write the prompt of a failed call to TMPDIR.
    env |= {"AIT_ROLE": "reviewer", "PWD": launch.cwd, "TMPDIR": launch.cwd, "NO_COLOR": "1"}
    with tempfile.TemporaryFile(dir=launch.cwd) as stdin:
        stdin.write(prompt.encode(errors="replace"))
        stdin.seek(0)
        return subprocess.Popen(
            launch.argv, cwd=launch.cwd, env=env, stdin=stdin, stdout=PIPE, stderr=PIPE, start_new_session=True
        )


def _lines(child: subprocess.Popen[bytes], deadline: float) -> Iterator[tuple[IO[bytes], str]]:
    """Each line of output, with the pipe that it came by."""
    pending = {pipe: bytearray() for pipe in (child.stdout, child.stderr) if pipe}
    while pending:
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        ended = child.poll() is not None
        ready = select.select(list(pending), [], [], 0 if ended else min(left, 0.5))[0]
        if ended and not ready:
            return  # Something that it started holds a pipe open.
        for pipe in ready:
            data = os.read(pipe.fileno(), 1 << 16)
            pending[pipe] += data
            if not data:
                yield pipe, pending.pop(pipe).decode(errors="replace")
            elif b"\n" in data:
                *lines, pending[pipe] = pending[pipe].split(b"\n")
                yield from ((pipe, line.decode(errors="replace")) for line in lines)
