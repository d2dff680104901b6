"""An agent's CLI as a model: one run with no tools, in an empty folder, leaving nothing behind."""

import os
import select
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import IO

import msgspec

from ait.errors import AitError
from ait.models import accounts
from ait.models.choice import Choice
from ait.models.faults import Fault, ModelError
from ait.models.invocation import AnswerPiece, Launch
from ait.models.scratch import scratch


def pieces(choice: Choice, system: str, prompt: str, timeout: float) -> Generator[AnswerPiece, None, None]:
    assert choice.account is not None
    commands = accounts.commands(choice.cli)
    deadline = time.monotonic() + timeout
    complaints: deque[str] = deque(maxlen=20)
    with ExitStack() as stack:
        try:
            (output, output_end), (errors, errors_end) = _pipe(stack), _pipe(stack)
            place = stack.enter_context(scratch(keep_open=(output.fileno(), errors.fileno())))
            launch = commands.review(choice.account, choice.model, system, place.folder)
            with output_end, errors_end:
                child = _start(launch, prompt, output_end, errors_end)
        except (OSError, AitError) as error:
            kind = Fault.MISSING if isinstance(error, FileNotFoundError) else Fault.OTHER
            raise ModelError(kind, f"Cannot start {choice.label}: {error}") from error
        place.end_with(child, group=True)
        for pipe, line in _lines(child, (output, errors), deadline):
            try:
                event = msgspec.json.decode(line, type=dict) if pipe is output else {"stderr": line}
            except msgspec.DecodeError:
                event = {"stderr": line}
            if "stderr" in event and line.strip() and not line.startswith(("    at ", "Warning:")):
                complaints.append(line)
            yield commands.read(event)
        with suppress(subprocess.TimeoutExpired):
            child.wait(1)
        status = child.returncode
    if status:
        yield AnswerPiece(error="\n".join(complaints) or f"exit status {status}")


def _pipe(stack: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return stack.enter_context(open(reading, "rb", 0)), stack.enter_context(open(writing, "wb", 0))


def _start(launch: Launch, prompt: str, output: IO[bytes], errors: IO[bytes]) -> subprocess.Popen[bytes]:
    # With a pane's id, the CLI's hooks and status file would speak for the followed agent.
    env = {name: value for name, value in launch.env.items() if name not in ("TMUX", "TMUX_PANE")}
    # A CLI may write the prompt of a failed call to TMPDIR.
    env |= {"AIT_ROLE": "reviewer", "PWD": launch.cwd, "TMPDIR": launch.cwd, "NO_COLOR": "1"}
    with tempfile.TemporaryFile(dir=launch.cwd) as stdin:
        stdin.write(prompt.encode(errors="replace"))
        stdin.seek(0)
        return subprocess.Popen(
            launch.argv, cwd=launch.cwd, env=env, stdin=stdin, stdout=output, stderr=errors, start_new_session=True
        )


def _lines(
    child: subprocess.Popen[bytes], pipes: Sequence[IO[bytes]], deadline: float
) -> Iterator[tuple[IO[bytes], str]]:
    """Each line of output, with the pipe that it came by."""
    pending = {pipe: bytearray() for pipe in pipes}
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
