"""Textual's terminal driver, with two changes to how it reads input.

Its input thread wakes ten times a second to ask whether to exit, which would be all the CPU of an idle screen.
And it takes Alt-Enter, an agent's line break, for a plain Enter, which would submit the prompt.
"""

import codecs
import copy
import os
import select
import threading
import time
from contextlib import suppress
from typing import Any

from textual.app import App
from textual.constants import ESCAPE_DELAY
from textual.drivers.linux_driver import LinuxDriver
from textual.messages import ExitApp

from ait import log

_ALT_ENTER = b"\x1b\r"
_ALT_ENTER_IN_KITTY_PROTOCOL = b"\x1b[13;3u"
_REST_OF_A_KEY_SECONDS = 0.02


class TerminalDriver(LinuxDriver):
    """Textual's own input loop runs unchanged, but on a pipe that a relay fills from the terminal."""

    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self.exit_event = self._stop_event = _SelectableEvent()

    def run_input_thread(self) -> None:
        relay = _Relay(self.fileno, self._stop_event)
        reader = copy.copy(self)
        vars(reader).update(fileno=relay.output, exit_event=relay, process_message=self.process_message)
        relay.start()
        try:
            LinuxDriver.run_input_thread(reader)
        except Exception as error:
            log.fault("reading the terminal", error)
            raise
        finally:
            os.close(relay.output)
        relay.join()
        if not self.exit_event.is_set():  # The terminal has gone.
            self.send_message(ExitApp())


class _SelectableEvent(threading.Event):
    def __init__(self) -> None:
        super().__init__()
        self.readable, self._writable = os.pipe()

    def set(self) -> None:
        super().set()
        os.write(self._writable, b".")

    def clear(self) -> None:
        if self.is_set():
            os.read(self.readable, 64)
        super().clear()


class _Relay(threading.Thread):
    """Copies the terminal's input to `output` until `stop` is set."""

    def __init__(self, terminal: int, stop: _SelectableEvent) -> None:
        super().__init__(daemon=True)
        self._terminal, self._stop_asked = terminal, stop.readable
        self.output, self._input = os.pipe()
        self._relayed_at = 0.0
        self._ended = False

    def run(self) -> None:
        # One byte that is not UTF-8, as from a terminal in Latin-1, would end Textual's loop.
        decode = codecs.getincrementaldecoder("utf-8")(errors="ignore").decode
        with suppress(OSError), open(self._input, "wb") as pipe:
            try:
                while data := self._read():
                    self._relayed_at = time.monotonic()
                    pipe.write(decode(data).encode().replace(_ALT_ENTER, _ALT_ENTER_IN_KITTY_PROTOCOL))
                    pipe.flush()
            finally:
                self._ended = True

    def _read(self) -> bytes:
        if self._stop_asked in select.select([self._terminal, self._stop_asked], [], [])[0]:
            return b""
        data = os.read(self._terminal, 4096)
        if data.endswith(b"\x1b") and select.select([self._terminal], [], [], _REST_OF_A_KEY_SECONDS)[0]:
            data += os.read(self._terminal, 4096)
        return data

    def is_set(self) -> bool:
        """Answers Textual's question whether to exit, but not before there is something to do.

        Just after input it answers at once, since Textual tells Esc from the start of a sequence by the clock.
        """
        if time.monotonic() > self._relayed_at + ESCAPE_DELAY + 1:
            select.select([self.output], [], [])
        return self._ended
