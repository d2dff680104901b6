"""The server as libtmux sees it, for what the user does: split, stamp, jump, kill and buffers. Polls never load it."""

import atexit
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

from ait.tmux import server
from ait.tmux.server import Tmux, TmuxError, literal

# libtmux asks stdout for its encoding on import, and the stand-in that Textual puts there has none.
with redirect_stdout(sys.__stdout__):
    from libtmux import Pane, Server
    from libtmux.common import tmux_cmd
    from libtmux.exc import TmuxCommandNotFound


class ActionServer(Server):
    """Every call has a deadline, and a failure is a `TmuxError`."""

    def __init__(self, tmux: Tmux) -> None:
        super().__init__()
        self._tmux = tmux

    def cmd(self, cmd: str, *args: Any, target: str | int | None = None) -> tmux_cmd:
        return self.cmd_list([(cmd, *(() if target is None else ("-t", str(target))), *map(str, args))])

    def cmd_list(self, commands: Sequence[Sequence[str]]) -> tmux_cmd:
        """Run commands as one list, which no other client can come between and which stops at the first failure."""
        done = _CallWithDeadline(self._tmux.command_line(commands)[1:])
        if done.returncode:
            raise self._tmux.failure(commands[0][0], "\n".join(done.stderr))
        return done

    def pane(self, pane_id: str) -> Pane:
        """Not `Pane.from_pane_id`, which reads every field of the pane first."""
        return Pane(server=self, pane_id=pane_id)

    def fill_buffer(self, text: str) -> None:
        # libtmux gives tmux no input, and an argument would be limited to 16 KB and be shown by `ps`.
        try:
            with tempfile.NamedTemporaryFile(prefix="ait-", buffering=0) as private:
                private.write(text.encode())
                self.load_buffer(literal(private.name))
        except OSError as error:
            raise TmuxError(f"Cannot pass the text to tmux: {error.strerror}.") from error


class _CallWithDeadline(tmux_cmd):
    """libtmux waits for ever, so it waits on a thread.

    Killing the client does not end that wait: a stalled server holds the client's output open until it wakes.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._error: Exception | None = None
        waiting = threading.Thread(target=self._run, args=(words,), daemon=True)
        atexit.register(self._end_client)
        try:
            waiting.start()
            waiting.join(server.DEADLINE)
            if waiting.is_alive():
                raise server.stalled()
        finally:
            self._end_client()
            atexit.unregister(self._end_client)
        if self._error:
            raise server.not_installed() if isinstance(self._error, TmuxCommandNotFound) else self._error

    def _run(self, words: Sequence[str]) -> None:
        try:
            super().__init__(*words)
        except Exception as error:
            self._error = error

    def _end_client(self) -> None:
        if hasattr(self, "process"):
            self.process.kill()
            self.process.wait()
