"""A tracker's first tick, made in a child process while this one loads a screen.

That tick searches and reads every pane. On a thread it would only take turns with the imports for Python's lock.
"""

import os
import pickle
import threading
from collections.abc import Callable
from contextlib import suppress

from ait.capture.tracking.tracker import Tracker


def head_start(tracker: Tracker) -> Callable[[], Tracker]:
    """What it returns waits for the child. It gives `tracker` as it was if the tick failed, to meet the same fault."""
    if threading.active_count() > 1:  # Another thread may hold a lock, which would never be released in the child.
        return lambda: tracker
    reading, writing = os.pipe()
    try:
        child = os.fork()
    except OSError:
        os.close(reading)
        os.close(writing)
        return lambda: tracker
    if child == 0:
        try:
            os.close(reading)
            tracker.tick()
            with open(writing, "wb") as pipe:
                pickle.dump(tracker, pipe)
        finally:
            os._exit(0)
    os.close(writing)

    def result() -> Tracker:
        with open(reading, "rb") as pipe:
            pickled = pipe.read()
        with suppress(ChildProcessError):  # Whoever started us may have set SIGCHLD to be ignored.
            os.waitpid(child, 0)
        try:
            ticked: Tracker = pickle.loads(pickled)
        except (EOFError, pickle.UnpicklingError):
            return tracker
        return ticked

    return result
