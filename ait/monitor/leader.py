"""One monitor of each tmux server is the leader: it keeps watching while hidden, so that the others can sleep.

tmux does not tell a pane that it has come into view. The leader sees that in its listing, and signals the monitor.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ait.capture.panes.listing import Pane
from ait.store.locks import FileLock

WAKE = signal.SIGURG
"""Ignored by default, so it cannot hurt a process that has merely inherited a monitor's pid."""


class Leadership:
    def __init__(self, leads: Callable[[], None]) -> None:
        self.leads = False
        self._announce = leads
        self._applied = False
        self._in_view: set[str] = set()
        self._news = False
        self._quiet_until = 0.0

    def apply(self, socket_path: str) -> None:
        """Take the post now if it is free, else when its holder exits."""
        if self._applied:
            return
        self._applied = True
        with suppress(OSError):  # With no way to share the work, every monitor does its own.
            if not (post := FileLock.of_server("leader", socket_path)).take_if_free():
                threading.Thread(target=self._wait_for, args=(post,), daemon=True).start()
                return
        self.leads = True

    def wake_others(self, panes: list[Pane], news: bool) -> None:
        """Wake those that have come into view. With news, wake the hidden ones too, so that they are seen current."""
        monitors = [pane for pane in panes if pane.monitor]
        self._news |= news
        if everyone := self._news and time.monotonic() >= self._quiet_until:
            # Each of them will read the whole server, so a larger one is announced less often.
            self._news, self._quiet_until = False, time.monotonic() + max(1, len(panes) * len(monitors) / 100)
        for pane in monitors:
            due = pane.id not in self._in_view if pane.visible else everyone
            if due and (pid := pane.monitor_pid) and pid != os.getpid():
                with suppress(OSError):
                    os.kill(pid, WAKE)
        self._in_view = {pane.id for pane in monitors if pane.visible}

    def _wait_for(self, post: FileLock) -> None:
        post.take()
        self.leads = True
        self._announce()
