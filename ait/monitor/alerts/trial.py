"""For `ait doctor`: whether each notifier can be used, and a test alert."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from ait.config import Settings
from ait.errors import AitError
from ait.monitor.alerts.changes import EventKind
from ait.monitor.alerts.events import Event
from ait.monitor.alerts.notifiers import Notifier, notifiers


def try_notifiers(settings: Settings, *, send: bool) -> Iterator[tuple[bool, str]]:
    """For each, whether all went well, and what happened."""
    words = "This is a test from `ait doctor`."
    event = Event(
        event=EventKind.FINISHED, pane="", agent="ait", project="test", detail=words, time=round(time.time()),
        title="ait: a test alert", summary=words,
    )  # fmt: skip

    def attempt(notifier: Notifier) -> tuple[bool, str]:
        try:
            if send:
                notifier.send(event)
                return True, f"{notifier.name} took a test alert."
            notifier.check()
        except AitError as error:
            return False, str(error)
        return True, f"{notifier.name} is set. `ait doctor --test-alert` tries it."

    if not (found := notifiers(settings)):
        yield not send, "Neither notify_urls nor notify_command is set, so no alert reaches you when you are away."
    with ThreadPoolExecutor(4) as pool:
        yield from pool.map(attempt, found)
