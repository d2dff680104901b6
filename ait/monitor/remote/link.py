"""One connection to one host, from its start to its end."""

import inspect
import itertools
import os
import queue
import signal
import subprocess
import threading
import time
import zlib
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

import msgspec
from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.config import Host
from ait.errors import AitError
from ait.monitor.remote import commands, failures, values, wire
from ait.monitor.remote.failures import LinkError, NeedsUserError, Pause
from ait.monitor.remote.wire import Message
from ait.recap.values import Recap
from ait.text import one_line

PATIENCE = 30.0
"""Seconds for a login and the start of ait there."""
_UNREADABLE = (ValueError, OverflowError, RecursionError, zlib.error, msgspec.ValidationError)


class Link:
    """Any thread may use it. Only `open`, `call` and `close` wait."""

    def __init__(self, host: Host, take_changes: Callable[["Link", object], None] = lambda *_: None) -> None:
        self.host = host
        self.version = ""
        self.ahead = 0.0
        """By how many seconds the host's clock is ahead of ours."""
        self.ended = threading.Event()
        self.failure = LinkError("The connection was closed.")
        self._take_changes = take_changes
        self._process: subprocess.Popen[bytes] | None = None
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._answers: dict[int, queue.SimpleQueue[Message]] = {}
        self._ids = itertools.count(1)
        self._greeted = False
        self._settled = threading.Event()
        self._heard_at = time.monotonic()
        self._stamp = 0.0
        self._leads: deque[float] = deque(maxlen=8)
        self._complaints = b""

    @property
    def silence(self) -> float:
        return time.monotonic() - self._heard_at

    @property
    def is_live(self) -> bool:
        return self._greeted and not self.ended.is_set() and self.silence < wire.STALE_AFTER

    def open(self, patience: float = PATIENCE) -> None:
        argv, pipe = commands.link_command(self.host), subprocess.PIPE
        # With no terminal and no helper, nothing can ask for a password: not even a jump host's ssh, or sudo.
        environment = os.environ | {"SSH_ASKPASS_REQUIRE": "never"}
        try:
            process = subprocess.Popen(
                argv, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
            )
        except OSError as error:
            raise LinkError(f"Cannot run {one_line(argv[0])}: {error.strerror}.") from error
        self._process = process
        listening = _started(self._listen, process.stderr)
        _started(self._write, process.stdin)
        _started(self._read, process, listening)
        if not self._settled.wait(patience):
            self._end(LinkError(f"No answer within {patience:.0f} s."))
        if self.ended.is_set():
            self.close()
            if isinstance(self.failure, NeedsUserError):
                Pause(self.host).begin(str(self.failure))
            raise self.failure
        Pause(self.host).end()

    def close(self) -> None:
        self._end(self.failure)
        if (process := self._process) and process.poll() is None:
            # The whole group, for a jump host's ssh. The end of its input is what ends the other side.
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGTERM)

    def tell(self, name: str, **arguments: object) -> None:
        """Send a notice, which has no answer."""
        self._send("tell", name, arguments)

    def call(self, name: str, *positional: object, **named: object) -> Any:
        """Carry out a method of `Source` or `Reports` there."""
        method = wire.calls()[name]
        arguments = inspect.signature(method).bind(None, *positional, **named).arguments
        del arguments["self"]
        if not self.is_live:
            raise LinkError("The link is down, so nothing was done.")
        number = next(self._ids)
        answers = self._answers.setdefault(number, queue.SimpleQueue())
        try:
            self._send("call", name, arguments, number)
            answer = self._wait_for(answers)
        finally:
            del self._answers[number]
        if answer.kind == "error":
            raise AitError(one_line(str(answer.body)[:2000]))
        return self._result(answer.body, wire.types_of(method)["return"])

    def _wait_for(self, answers: queue.SimpleQueue[Message]) -> Message:
        while self.is_live or not answers.empty():
            with suppress(queue.Empty):
                return answers.get(timeout=0.2)
        raise self.failure if self.ended.is_set() else LinkError("It stopped answering.")

    def _result(self, body: object, kind: Any) -> Any:
        try:
            result = values.received(body, kind, self.ahead)
        except _UNREADABLE as error:
            raise LinkError("Its answer cannot be read. Give both machines the same version of ait.") from error
        if isinstance(result, Recap):
            return replace(result, agents=tuple(replace(agent, host=self.host.name) for agent in result.agents))
        return result

    def _send(self, kind: str, name: str, arguments: dict[str, object], number: int = 0) -> None:
        known = {key: values.as_known_there(v) if isinstance(v, Agent) else v for key, v in arguments.items()}
        line = wire.encode(Message(kind, name, values.to_send(known, self.ahead), number, stamp=self._stamp))
        if len(line) > wire.MAX_BYTES:
            raise LinkError(f"That is more than the {wire.MAX_BYTES >> 20} MB that can be sent at once.")
        self._outbox.put(line)

    def _end(self, failure: LinkError) -> None:
        if not self.ended.is_set():
            self.failure = failure
            self.ended.set()
            self._settled.set()
            self._outbox.put(None)

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            pipe.write(commands.SCRIPT)
            pipe.flush()
            self._settled.wait()  # Until ait has started, the shell would swallow our words.
            while (line := self._next_line()) is not None:
                pipe.write(line)
                pipe.flush()

    def _next_line(self) -> bytes | None:
        try:
            return self._outbox.get(timeout=wire.BEAT)
        except queue.Empty:
            return wire.encode(Message("beat"))

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                self._complaints = (self._complaints + chunk)[-4096:]

    def _read(self, process: subprocess.Popen[bytes], listening: threading.Thread) -> None:
        assert process.stdout
        try:
            with process.stdout as pipe:
                self._read_lines(pipe.fileno())
            self._end(self._why_it_ended(process, listening))
        except AitError as error:
            self._end(error if isinstance(error, LinkError) else LinkError(str(error)))
        except _UNREADABLE:
            self._end(LinkError("It sent something that cannot be read."))
        finally:
            self.close()
            process.wait()

    def _read_lines(self, pipe: int) -> None:
        lines = wire.LineSplitter()
        while not self.ended.is_set() and (chunk := os.read(pipe, 1 << 16)):
            for message in lines.feed(chunk):
                self._take(message)
            if lines.overflows:
                raise LinkError(f"It sent a line of more than {wire.MAX_BYTES >> 20} MB.")
            if lines.pending.startswith(wire.MARK):  # A long answer on a slow link is a sign of life.
                self._heard_at = time.monotonic()

    def _take(self, message: Message) -> None:
        self._heard_at, self._stamp = time.monotonic(), message.stamp
        self._compare_clocks(message.clock)
        if message.kind == "hello":
            self._greet(msgspec.convert(message.body, dict[str, Any]))
        elif message.kind == "changes":
            self._take_changes(self, message.body)
        elif message.kind == "error" and not message.id:
            raise LinkError(one_line(str(message.body)[:2000]))
        elif message.kind in ("result", "error") and (answers := self._answers.get(message.id)) and answers.empty():
            answers.put(message)

    def _greet(self, hello: dict[str, Any]) -> None:
        if (protocol := msgspec.convert(hello.get("protocol"), int)) < wire.PROTOCOL:
            raise failures.too_old()
        if protocol > wire.PROTOCOL:
            raise NeedsUserError("Its ait is too new. Run `git pull && pipx install --force .` in your own clone.")
        self.version, self._greeted = one_line(str(hello.get("version")), 40), True
        self._settled.set()

    def _compare_clocks(self, clock: float) -> None:
        if 0 < clock < 1e11:
            # Delay only makes a clock seem behind, so the best of the latest few is the truest.
            self._leads.append(clock - time.time())
            if abs(max(self._leads) - self.ahead) > 0.5:
                self.ahead = round(max(self._leads) * 8) / 8  # In eighths, a time comes back exactly as it went.

    def _why_it_ended(self, process: subprocess.Popen[bytes], listening: threading.Thread) -> LinkError:
        if self._greeted:
            return LinkError("The connection was lost.")
        listening.join(1)
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
        return failures.why_it_ended(self.host, process.returncode, self._complaints.decode(errors="replace"))


def _started(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
