"""Whether automatic reviews are on. Every monitor on a machine follows a change, with no restart."""

import threading
import time
from pathlib import Path
from typing import Any

from ait import config
from ait.config import Settings
from ait.errors import AitError
from ait.paths import state_dir


class ReviewSwitch:
    """The latest word counts: the settings at the start, an edit of `config.toml`, or the key in any monitor."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        """As they are now, so that no review goes to a model that the user has since replaced."""
        self.on = settings.auto_review
        self.since = time.time()
        """When it was turned on, or else when this monitor started."""
        self._set_on = self.on
        self._config_file, self._press_file = config.config_file(), _last_press()
        self._config, self._pressed = _stamp(self._config_file), _stamp(self._press_file)
        self._lock = threading.Lock()

    def refresh(self) -> None:
        # Each change is read only once, so a thread that wrote back an older value would undo it for good.
        with self._lock:
            self._take_changes()

    def _take_changes(self) -> None:
        on = self.on
        if (stamp := _stamp(self._config_file)) != self._config:
            self._config = stamp
            try:
                self.settings = config.load()
                set_on = self.settings.auto_review
            except AitError:
                set_on = False  # The edit that broke the file may have been meant to turn them off.
            if set_on != self._set_on:
                on = self._set_on = set_on
        if (stamp := _stamp(self._press_file)) != self._pressed:
            self._pressed, on = stamp, bool(stamp and stamp[1])
        if on and not self.on:
            self.since = time.time()
        self.on = on


def turn(on: bool) -> None:
    """The setting is for later monitors. The file is for running ones, where `AIT_AUTO_REVIEW` may hide the setting."""
    setting: dict[str, Any] = {"auto_review": on}
    try:
        if on:
            config.save(**setting)
        _last_press().write_text("on" if on else "")
    except OSError as error:
        raise AitError(f"Cannot write {error.filename}: {error.strerror}.") from error
    if not on:
        config.save(**setting)  # Last, so that settings which cannot be written do not keep the reviews going.


def _last_press() -> Path:
    """Empty for off."""
    return state_dir() / "auto-review"


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
