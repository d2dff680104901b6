"""litellm in one process that all workers share, since it takes over a second and 250 MB to load.

The first to need it starts it, and it ends with its last connection. Those with another environment, and so perhaps
other keys or another proxy, get a process of their own. A connection carries one call, and closing it cancels that.
"""

import fcntl
import hashlib
import os
import pickle
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Generator
from contextlib import ExitStack, chdir, suppress

from ait.models.choice import Choice
from ait.models.invocation import AnswerPiece
from ait.paths import state_dir
from ait.tmux.server import PANE_VARIABLES

LENGTH_BYTES = 4
_LOADS_WITHIN = 120
_WORKER_STARTS_WITHIN = 10
_OF_THE_SHELL = ("_", "OLDPWD", "SHLVL")
_held: list[socket.socket] = []


def preload() -> None:
    """Have it load now, for a worker that is about to start."""
    with suppress(OSError):  # The call meets the same trouble, and reports it.
        timer = threading.Timer(_WORKER_STARTS_WITHIN, _connect().close)
        timer.daemon = True
        timer.start()


def keep_loaded() -> None:
    """Have it load now, and stay for as long as this process."""
    with suppress(OSError):
        _held.append(_connect())
    while len(_held) > 1:
        _held.pop(0).close()


def pieces(choice: Choice, system: str, prompt: str, timeout: float) -> Generator[AnswerPiece, None, None]:
    try:
        with _connect() as connection, connection.makefile("rb") as answer:
            # It greets once litellm is loaded, which is no part of the model's time.
            connection.settimeout(_LOADS_WITHIN)
            pickle.load(answer)
            deadline = time.monotonic() + timeout
            call = pickle.dumps((choice, system, prompt, timeout))
            connection.sendall(len(call).to_bytes(LENGTH_BYTES) + call)
            while (left := deadline - time.monotonic()) > 0:
                connection.settimeout(left)
                if (piece := pickle.load(answer)) is None:
                    return
                yield piece
            raise TimeoutError
    except TimeoutError:
        raise
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        yield AnswerPiece(error=f"the process that runs litellm was lost: {error}")


def _connect() -> socket.socket:
    environment = {name: value for name, value in os.environ.items() if name not in PANE_VARIABLES + _OF_THE_SHELL}
    identity = socket.gethostname(), sys.executable, __file__, sorted(environment.items())
    name = f"litellm-{hashlib.sha256(ascii(identity).encode()).hexdigest()[:24]}"
    with ExitStack() as stack:
        # A socket's path is limited to about 100 bytes, so it is reached from inside its private folder.
        stack.enter_context(chdir(state_dir("run")))
        fcntl.flock(stack.enter_context(open("starting-litellm", "a")), fcntl.LOCK_EX)
        with suppress(FileNotFoundError, ConnectionRefusedError):
            return _connected(name)
        with suppress(FileNotFoundError):
            os.unlink(name)  # Its process was killed.
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(name)
        listener.listen()
        connection = _connected(name)
        _start(listener, os.path.abspath(name), environment)
        return connection


def _connected(name: str) -> socket.socket:
    with socket.socket(socket.AF_UNIX) as attempt:
        attempt.connect(name)
        return attempt.dup()


def _start(listener: socket.socket, path: str, environment: dict[str, str]) -> None:
    # With -P, and outside the project, no file of the repository can be imported in place of ours.
    argv = [sys.executable, "-P", "-m", "ait.models.api_server", path]
    silent = subprocess.DEVNULL
    server = subprocess.Popen(
        argv, stdin=listener.fileno(), stdout=silent, stderr=silent, cwd="/", env=environment, start_new_session=True
    )
    threading.Thread(target=server.wait, daemon=True).start()
