"""A source on another machine. It keeps a link up for as long as somebody has a use for it."""

import subprocess
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.capture.panes.listing import Pane
from ait.config import Host
from ait.errors import AitError
from ait.monitor.feed import Duty, View
from ait.monitor.leader import Leadership
from ait.monitor.remote import commands, failures, wire
from ait.monitor.remote.failures import LinkError, NeedsUserError, Pause
from ait.monitor.remote.link import Link
from ait.monitor.remote.mirror import Mirror

GIVE_UP_AFTER = 20.0
"""Seconds of silence after which a new connection is the better hope."""
LINGER = 10.0
"""A hidden monitor that does not lead hangs up after this, so that many monitors do not make many sessions."""
LONGEST_WAIT = 30.0
_STEP = 1.0


class RemoteHost:
    """A `Feed`. Any method of `Source` that is not written here is carried out there."""

    def __init__(self, host: Host, role: Duty = Duty.MONITOR) -> None:
        self.host = host
        self.listener: Callable[[], None] = lambda: None
        self.crash: Exception | None = None
        self.own_pane: Pane | None = None
        self._role = role
        self._wake = threading.Event()
        self._leadership = Leadership(self._wake.set)
        self._lock = threading.Lock()
        self._mirror = Mirror(host.name)
        self._link = Link(host)
        self._view = View()
        self._trouble = ""
        self._selected: tuple[Agent | None, bool] = (None, False)
        self._hidden_since: float | None = None
        self._stopped = False

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in wire.calls():
            raise AttributeError(name)
        return partial(self._call, name)

    @property
    def leads(self) -> bool:
        return self._leadership.leads

    def view(self) -> View:
        return self._view

    def start(self) -> None:
        """The first paint waits for no host."""

    def start_the_rest(self) -> None:
        if self._role is not Duty.ONLOOKER:
            self._leadership.apply(f"/hosts/{self.host.name}")
        threading.Thread(target=self._run, daemon=True).start()

    def stop(self) -> None:
        self.listener, self._stopped = lambda: None, True
        self._wake.set()
        self._link.close()

    def set_seen(self, seen: bool) -> None:
        if seen == (self._hidden_since is not None):
            # One that has never connected has no link to keep.
            self._hidden_since = None if seen else time.monotonic() - (0 if self._link.is_live else LINGER)
            self._wake.set()

    def select(self, agent: Agent | None, preview: bool) -> None:
        (old, shown), self._selected = self._selected, (agent, preview)
        if _followed(old) != _followed(agent) or shown != preview:
            self._tell("select", agent=agent, preview=preview)

    def refresh(self) -> None:
        if self._link.is_live:
            self._tell("refresh")

    def refresh_preview(self) -> None:
        self._tell("refresh_preview")

    def mark_seen(self, agent: Agent) -> None:
        self._tell("mark_seen", agent=agent)
        self._update(lambda: self._mirror.mark_seen(agent.key))

    def key_pressed(self) -> None:
        """Reading there does not hold up the keys here."""

    def jump(self, agent: Agent) -> str | None:
        """A terminal that is attached over there is not the user's, so it is left alone."""
        if not self._link.is_live:
            raise AitError(f"{self.host.name}: The link is down.")
        return agent.pane.id

    def attach(self, session: str) -> None:
        if code := subprocess.run(commands.attach_command(self.host, session), check=False).returncode:
            tried = commands.login_command(self.host)
            raise AitError(f"The pane on {self.host.name} was not opened, or was cut off (exit {code}). Try `{tried}`.")

    def _call(self, name: str, *positional: object, **named: object) -> Any:
        try:
            return self._link.call(name, *positional, **named)
        except AitError as error:
            raise AitError(f"{self.host.name}: {error}") from error

    def _tell(self, name: str, **arguments: object) -> None:
        if self._link.version and not self._link.ended.is_set():
            self._link.tell(name, **arguments)

    @property
    def _is_wanted(self) -> bool:
        hidden = self._hidden_since
        return not self._stopped and (self.leads or hidden is None or time.monotonic() - hidden < LINGER)

    def _run(self) -> None:
        try:
            self._keep_connected()
        except Exception as error:
            self.crash = error
            self.listener()

    def _keep_connected(self) -> None:
        wait = 1.0
        while self._sleep_until_wanted():
            began = time.monotonic()
            try:
                self._connect()
                self._watch_link()
            except LinkError as error:
                self._set_trouble(str(error))
                if isinstance(error, NeedsUserError):
                    pause = Pause(self.host)
                    # Where the pause could not be stored, it still holds for us.
                    self._rest(failures.PAUSE, pause if pause.reason else None)
                    continue
                wait = 1.0 if self._link.version and time.monotonic() - began > LONGEST_WAIT else wait
                self._rest(wait)
                wait = min(LONGEST_WAIT, wait * 2)
            finally:
                self._link.close()

    def _sleep_until_wanted(self) -> bool:
        while not (self._is_wanted or self._stopped):
            self._wake.wait()
            self._wake.clear()
            if self.leads:  # Whatever happened meanwhile was the last leader's to tell.
                self._update(self._forget)
        return not self._stopped

    def _forget(self) -> None:
        self._mirror, self._trouble = Mirror(self.host.name), ""

    def _rest(self, seconds: float, pause: Pause | None = None) -> None:
        until = time.monotonic() + seconds
        while not self._stopped and (left := until - time.monotonic()) > 0 and (pause is None or pause.reason):
            self._wake.wait(min(left, wire.BEAT))
            self._wake.clear()

    def _connect(self) -> None:
        with self._lock:
            self._mirror.begin()
            self._link = Link(self.host, self._take_changes)
        self._link.open()
        self._link.tell("watch")
        self._link.tell("select", agent=self._selected[0], preview=self._selected[1])

    def _watch_link(self) -> None:
        link = self._link
        while self._is_wanted:
            if link.ended.wait(_STEP):
                raise link.failure
            if not link.is_live:
                self._set_trouble("It has stopped answering.")
                if link.silence > GIVE_UP_AFTER:
                    raise LinkError(self._trouble)
            elif self._trouble or not self._mirror.is_current:
                self._update(self._catch_up)
        self._set_trouble("Connecting again…")

    def _take_changes(self, link: Link, changes: object) -> None:
        def take() -> None:
            if link is self._link and not link.ended.is_set():
                self._mirror.take(changes, link.ahead)
                self._trouble = "" if self._mirror.is_current else self._trouble

        self._update(take)

    def _catch_up(self) -> None:
        self._mirror.publish()
        self._trouble = "" if self._mirror.is_current else self._trouble

    def _set_trouble(self, trouble: str) -> None:
        self._update(partial(setattr, self, "_trouble", trouble))

    def _update(self, change: Callable[[], None]) -> None:
        with self._lock:
            change()
            before, view = self._view, self._mirror.view
            if self._trouble:
                rows = tuple(replace(row, cut_off=True) for row in view.rows or ())
                view = replace(view, rows=rows, trouble=self._trouble, no_server=False)
            self._view = view = replace(view, warning=view.warning and f"{self.host.name}: {view.warning}")
        if view != before:
            self.listener()


def _followed(agent: Agent | None) -> object:
    """What of the selected agent decides its preview and its advice."""
    return agent and (agent.key, agent.session, agent.shadow)
