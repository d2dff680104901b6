"""Passes the user's own keys to an agent, in order, while the monitor is in typing mode."""

from textual import events

from ait.capture.agent import Agent
from ait.monitor.board import Board
from ait.monitor.sources import Keystroke
from ait.tui.app import AitApp
from ait.tui.background import in_thread

_NAMES = {
    "enter": "Enter", "escape": "Escape", "tab": "Tab", "backspace": "BSpace", "delete": "DC", "insert": "IC",
    "up": "Up", "down": "Down", "left": "Left", "right": "Right", "home": "Home", "end": "End",
    "pageup": "PPage", "pagedown": "NPage", "space": "Space", **{f"f{n}": f"F{n}" for n in range(1, 13)},
}  # fmt: skip
_MODIFIERS = {"ctrl": "C-", "alt": "M-", "shift": "S-"}


def tmux_key(key: str) -> str | None:
    """tmux's name for one of Textual's keys. It would type an unknown name out letter by letter."""
    if key == "shift+tab":
        return "BTab"
    *modifiers, base = key.split("+")
    name = _NAMES.get(base, base if len(base) == 1 else None)
    if name is None or not set(modifiers) <= _MODIFIERS.keys():
        return None
    return "".join(_MODIFIERS[modifier] for modifier in modifiers) + name


class TypingMode:
    def __init__(self, app: AitApp, board: Board, agent: Agent) -> None:
        self._ait, self._board, self._agent = app, board, agent
        self._queued: list[Keystroke] = []
        self._sending = False

    def press(self, event: events.Key) -> None:
        if event.is_printable and event.character and not event.key.startswith(("alt+", "ctrl+")):
            self.send_key(event.character, False)
        elif name := tmux_key(event.key):
            self.send_key(name, True)

    def paste(self, text: str) -> None:
        if text:
            self.send_key(text, False)

    def send_key(self, key: str, named: bool) -> None:
        self._queued.append(Keystroke(key, named))
        if not self._sending:
            self._sending = True
            self._ait.in_background("passing on keys", self._drain, changes=True)

    async def _drain(self) -> None:
        try:
            while self._queued:
                await self._deliver(self._queued)
                self._board.source_of(self._agent).refresh_preview()
        finally:
            self._sending, self._queued = False, []

    async def _deliver(self, keys: list[Keystroke]) -> None:
        self._queued = []
        await in_thread(lambda: self._board.source_of(self._agent).type_keys(self._agent, keys))
