"""The end of a link on the agents' machine. It lives as long as the link, and opens no port."""

import os
import re
import select
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from importlib.metadata import version
from typing import IO, Any

import msgspec
from msgspec.structs import replace

from ait import config, log
from ait.capture.agent import Agent
from ait.errors import AitError
from ait.monitor.background import BackgroundTask
from ait.monitor.feed import Duty, Feed
from ait.monitor.local_server import LocalServer
from ait.monitor.one_look import Look, look
from ait.monitor.remote import failures, wire
from ait.monitor.remote.changes import ChangeWriter, without_secrets
from ait.monitor.remote.failures import NeedsUserError
from ait.monitor.remote.wire import Message
from ait.recap.values import Recap
from ait.tmux.server import NoServerError, Tmux, TmuxError

ABANDONED_AFTER = 60.0
"""Seconds of silence. sshd can take hours to notice that a laptop has gone."""
_NOTICES = ("select", "refresh", "refresh_preview", "mark_seen")


class RemoteEnd:
    def __init__(self, tmux: Tmux, output: IO[bytes]) -> None:
        self._tmux, self._settings, self._output = tmux, config.load(), output
        self._writing = threading.Lock()
        self._writer = ChangeWriter()
        self._sending = BackgroundTask(self._send_changes, self._crashed)
        self._is_watching = False
        self._beat_at = 0.0

    @cached_property
    def _server(self) -> LocalServer:
        return LocalServer(self._tmux, self._settings, Duty.REMOTE)

    def serve(self, requests: int) -> None:
        """Until the file `requests` ends, or falls silent."""
        self._send("hello", {"protocol": wire.PROTOCOL, "version": version("ait-shadow")})
        self._sending.start()
        try:
            for message in _messages(requests):
                if message.kind == "call":
                    threading.Thread(target=self._answer, args=(message,), daemon=True).start()
                elif message.kind == "tell":
                    self._heed(message)
        except AitError as error:
            self._crashed(error)
        finally:
            self._sending.stop()
            if self._is_watching:
                self._server.stop()

    def look(self, with_overlaps: bool) -> Look:
        try:
            found = look(self._tmux, self._settings, with_overlaps=with_overlaps)
        except NoServerError:
            return Look([])
        return replace(found, rows=list(map(without_secrets, found.rows)))

    def gather(self, pane: str | None, since: float | None, read: bool) -> Recap:
        from ait.monitor import recaps

        recap = recaps.gather(self._tmux, self._settings, pane, since)
        if read:
            recaps.mark_read(self._server.store, recap)
        return recap

    def _heed(self, message: Message) -> None:
        if message.name == "watch" and not self._is_watching:
            self._server.listener = self._sending.ask
            self._is_watching = True
            self._server.start()
            self._server.start_the_rest()
        elif message.name in _NOTICES:
            with suppress(NeedsUserError):  # Another version's idea of it.
                getattr(self._server, message.name)(**self._arguments(getattr(Feed, message.name), message.body))

    def _answer(self, call: Message) -> None:
        try:
            # Keys that were held up on the way would answer a dialog that the user never saw.
            if time.monotonic() - call.stamp > wire.STALE_AFTER + wire.BEAT:
                raise AitError("That took too long to arrive, so it was not done.")
            if (method := wire.calls().get(call.name)) is None:
                raise failures.too_old()
            target = self if call.name in vars(wire.Reports) else self._server
            self._send("result", getattr(target, call.name)(**self._arguments(method, call.body)), call.id)
        except Exception as error:
            self._send("error", _explained(error), call.id)

    def _arguments(self, method: Callable[..., object], given: dict[str, object]) -> dict[str, Any]:
        types = wire.types_of(method)
        if given.keys() - types.keys():  # It may be a condition, without which the deed must not be done.
            raise failures.too_old()
        try:
            arguments = {name: msgspec.convert(value, types[name]) for name, value in given.items()}
        except msgspec.ValidationError as error:
            raise failures.too_old() from error
        return {name: self._whole(value) if isinstance(value, Agent) else value for name, value in arguments.items()}

    def _whole(self, agent: Agent) -> Agent:
        """As the user saw it, with what did not travel, or was changed to be safe to show."""
        known = next((each for each in self._server.agents or () if each.key == agent.key), None)
        if known is None:
            return agent
        session = known.session if known.session_id == agent.session_id else agent.session
        return replace(agent, cwd=known.cwd, process=known.process, session=session)

    def _send_changes(self) -> float:
        if self._is_watching:
            if self._server.crash:
                raise self._server.crash
            view = self._server.view()
            if view.rows is not None and (changes := self._writer.changes(view)):
                self._send("changes", changes)
        if time.monotonic() >= self._beat_at:
            self._send("beat")
        return max(0.0, self._beat_at - time.monotonic())

    def _crashed(self, error: Exception) -> None:
        self._send("error", _explained(error))

    def _send(self, kind: str, body: object = None, number: int = 0) -> None:
        line = wire.encode(wire.from_host(kind, body, number))
        if len(line) > wire.MAX_BYTES:
            raise AitError(f"The answer is larger than the {wire.MAX_BYTES >> 20} MB that can be sent at once.")
        with self._writing:
            self._beat_at = time.monotonic() + wire.BEAT
            try:
                self._output.write(line)
                self._output.flush()
            except OSError:
                pass  # The link has gone, and the end of the requests will tell.


def adopt_environment(tmux: Tmux) -> None:
    """sshd gives us next to none. The user's folders, programs and keys are in the one that tmux was started with."""
    with suppress(TmuxError):
        for name, value in re.findall(r"(?m)^(\w+)=(.*)$", tmux.run("show-environment", "-g")):
            if name == "PATH":
                os.environ[name] = os.pathsep.join([value, os.environ.get(name, os.defpath)])
            elif not name.startswith("TMUX"):
                os.environ.setdefault(name, value)


def _explained(error: Exception) -> str:
    return str(error) if isinstance(error, AitError) else log.fault("serving another machine", error)


def _messages(file: int) -> Iterator[Message]:
    lines = wire.LineSplitter()
    while (
        not lines.overflows and select.select([file], [], [], ABANDONED_AFTER)[0] and (chunk := os.read(file, 1 << 16))
    ):
        yield from lines.feed(chunk)
