"""A view travels in parts: one for each row, and one for each other field. Only a part that has changed is sent.

It is compressed against its last version, so a spinner's step costs a few bytes and not a screen.
"""

import base64
import json
import zlib
from collections.abc import Mapping

from msgspec.structs import asdict, replace

from ait.errors import AitError
from ait.monitor.feed import View
from ait.monitor.remote.wire import MAX_BYTES, as_json
from ait.monitor.rows import Row

ROW = "row:"
MAX_PARTS = 2000


class ChangeWriter:
    def __init__(self) -> None:
        self._sent: dict[str, tuple[object, bytes]] = {}

    def changes(self, view: View) -> dict[str, str | None]:
        """By the part's name. None stands for one that has gone."""
        parts = {name: value for name, value in asdict(view).items() if name != "rows"}
        parts |= {ROW + row.agent.key: row for row in view.rows or ()}
        found: dict[str, str | None] = dict.fromkeys(self._sent.keys() - parts.keys())
        for name in found:
            del self._sent[name]
        for name, value in parts.items():
            before, old = self._sent.get(name, (self, b""))
            if value is not before and value != before:
                new = as_json(without_secrets(value) if isinstance(value, Row) else value)
                packer = zlib.compressobj(wbits=-15, zdict=old)
                found[name] = base64.b64encode(packer.compress(new) + packer.flush()).decode()
                self._sent[name] = (value, new)
        return found


class ChangeReader:
    def __init__(self) -> None:
        self._parts: dict[str, bytes] = {}
        self._bytes = 0

    def read(self, changes: Mapping[str, str | None]) -> dict[str, object]:
        """The new value of each part that has changed, as plain JSON. A row that has gone is None."""
        values: dict[str, object] = {}
        for name, packed in changes.items():
            old = self._parts.pop(name, b"")
            self._bytes -= len(old)
            if packed is None:
                values[name] = None
                continue
            room = MAX_BYTES - self._bytes
            new = zlib.decompressobj(wbits=-15, zdict=old).decompress(base64.b64decode(packed), room + 1)
            if len(new) > room or len(self._parts) >= MAX_PARTS or len(name) > 200:
                raise AitError(f"It sent more than {MAX_BYTES >> 20} MB, or more than {MAX_PARTS} agents.")
            self._parts[name], values[name] = new, json.loads(new)
            self._bytes += len(new)
        return values


def without_secrets(row: Row) -> Row:
    """An agent's command line can hold a key, and only its own machine has a use for it."""
    process = row.agent.process
    return replace(row, agent=replace(row.agent, process=replace(process, argv=()))) if process else row
