"""The alerts for somebody who is away: `notify_command` and `notify_urls`, each sent by a process of its own.

A URL is a password, and a command's words may hold one. So a message names only the setting.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ait.config import Settings
from ait.errors import AitError
from ait.monitor.alerts.events import Event
from ait.text import one_line

DEADLINE = 30.0
_SEND_URL = (sys.executable, "-P", "-m", "ait.monitor.alerts.send_url")


class CommandNotifier(Struct, frozen=True):
    words: tuple[str, ...]
    name: str = "notify_command"

    def check(self) -> None:
        if not shutil.which(self._program):
            raise AitError(f"{self.name} failed: its program was not found, or cannot be run.")

    def send(self, event: Event) -> None:
        if code := _run(self.name, [self._program, *self.words[1:]], event.as_json(), subprocess.DEVNULL)[0]:
            raise AitError(f"{self.name} failed with exit code {code}.")

    @property
    def _program(self) -> str:
        program = os.path.expanduser(self.words[0])
        return str(Path.home() / program) if "/" in program else program


class UrlNotifier(Struct, frozen=True):
    url: str
    number: int

    @property
    def name(self) -> str:
        service = re.match(r"([a-zA-Z0-9]{2,16})://", self.url)
        return f"Entry {self.number} of notify_urls" + (f" ({service[1]})" if service else "")

    def check(self) -> None:
        self._ask({})

    def send(self, event: Event) -> None:
        self._ask({"title": event.title, "body": event.body or event.title})

    def _ask(self, message: dict[str, str]) -> None:
        code, reason = _run(self.name, _SEND_URL, json.dumps({"url": self.url, **message}), subprocess.PIPE)
        if code:
            raise AitError(f"{self.name} failed: {one_line(reason, 200) or 'Apprise could not run.'}")


Notifier = CommandNotifier | UrlNotifier


def notifiers(settings: Settings) -> list[Notifier]:
    command = [CommandNotifier(settings.notify_command)] if settings.notify_command else []
    return [*command, *(UrlNotifier(url, number) for number, url in enumerate(settings.notify_urls, 1))]


def _run(name: str, argv: Sequence[str], line: str, output: int) -> tuple[int, str]:
    """In the home folder, so that no repository chooses what runs, and with no terminal to write to."""
    try:
        process = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=output, stderr=subprocess.DEVNULL, cwd=Path.home(),
            start_new_session=True,
        )  # fmt: skip
    except (OSError, ValueError) as error:
        raise AitError(f"{name} could not be started: {getattr(error, 'strerror', 'a word is not valid')}.") from None
    with process:
        try:
            printed = process.communicate(f"{line}\n".encode(), DEADLINE)[0] or b""
        except subprocess.TimeoutExpired:
            raise AitError(f"{name} took more than {DEADLINE:.0f} s, and was stopped.") from None
        finally:
            if process.returncode is None:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, printed.decode(errors="replace")
