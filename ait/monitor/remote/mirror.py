"""Our copy of a host's view. It outlives a connection, so that the rows stay while the link is down."""

import time
from contextlib import suppress

import msgspec
from msgspec.structs import fields, replace

from ait.monitor.feed import View
from ait.monitor.remote import values
from ait.monitor.remote.changes import ROW, ChangeReader
from ait.monitor.remote.spells import Spells
from ait.monitor.rows import Row

CATCHING_UP = 4.0
"""After a break the old rows stay until the host has read its records again, but no longer than this."""


class Mirror:
    """For one thread at a time."""

    def __init__(self, host: str) -> None:
        self.view = View()
        self.is_current = False
        """Whether `view` comes from the present connection."""
        self._host = host
        self._spells = Spells()
        self._types = {field.name: field.type for field in fields(View) if field.name != "rows"}
        self.begin()

    def begin(self) -> None:
        """A new connection sends everything again."""
        self.is_current = False
        self._reader = ChangeReader()
        self._rows: dict[str, Row | None] = {}
        self._told: dict[str, tuple[object, float]] = {}
        self._fields: dict[str, object] = {}
        self._first_heard: float | None = None

    def take(self, changes: object, ahead: float) -> None:
        for name, raw in self._reader.read(msgspec.convert(changes, dict[str, str | None])).items():
            if name.startswith(ROW):
                self._take_row(name, raw, ahead)
            elif name in self._types:
                with suppress(msgspec.ValidationError):  # Another version's idea of it.
                    self._fields[name] = self._field(name, raw, ahead)
        self._first_heard = self._first_heard or time.monotonic()
        self.publish()

    def mark_seen(self, key: str) -> None:
        self._spells.mark_seen(key)
        self.publish()

    def publish(self) -> None:
        if self._first_heard is None:
            return
        rows = list({row.agent.key: row for row in self._rows.values() if row}.values())
        if not self.is_current and self.view.rows is not None:
            if self._fields.get("trouble") and not self._fields.get("no_server"):
                return  # Its tmux has not answered yet, which is not to say that the agents have gone.
            if not self._has_caught_up(rows) and time.monotonic() < self._first_heard + CATCHING_UP:
                return
            self._spells.resume(self.view.rows, rows)
        view = replace(View(), rows=tuple(map(self._spells.carried, rows)), **self._fields)
        if None in self._rows.values():
            view = replace(view, warning="Some agents cannot be shown. Give both machines the same version of ait.")
        # Concerns that came during a break are news.
        known = self.view.known_at_start
        self.view, self.is_current = view if known is None else replace(view, known_at_start=known), True

    def _has_caught_up(self, rows: list[Row]) -> bool:
        is_read = all(row.recorded.overview or row.problem or not row.agent.session for row in rows)
        return is_read and self._fields.get("known_at_start") is not None

    def _take_row(self, name: str, raw: object, ahead: float) -> None:
        if raw is None:
            self._rows.pop(name, None)
            self._told.pop(name, None)
            return
        if row := values.received_row(raw, self._host, ahead):
            # A spell's start is put on our clock once. A later correction of the clocks would look like a new spell.
            told, agent = (round(row.agent.since + ahead, 3), row.agent.verdict.state), row.agent
            if name not in self._told or self._told[name][0] != told:
                self._told[name] = (told, min(agent.since, time.time()))
            row = replace(row, agent=replace(agent, since=self._told[name][1]))
        self._rows[name] = row

    def _field(self, name: str, raw: object, ahead: float) -> object:
        if name == "preview":
            return values.received_preview(raw)
        value = values.received(raw, self._types[name], ahead)
        return (values.key_here(value[0], self._host), value[1]) if name == "advice" else value
