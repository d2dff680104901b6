import os
import signal
from contextlib import contextmanager


@contextmanager
def stalled(tmux):
    server = int(tmux.run("display-message", "-p", "#{pid}"))
    os.kill(server, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(server, signal.SIGCONT)
