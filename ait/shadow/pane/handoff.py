"""What a launcher passes to a new shadow. It goes by a private file, so that no key appears in a command line."""

import json
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from ait.capture.agent import Agent
from ait.config import Settings
from ait.errors import AitError
from ait.paths import state_dir
from ait.tmux.server import PANE_VARIABLES

_ABANDONED_AFTER = 60


class Handoff(Struct, frozen=True):
    agent: Agent
    settings: Settings
    cli: str | None
    """The coding agent to run as the shadow. None for a panel shadow."""
    task: str | None
    eager: bool
    """Whether it reviews at once."""
    environment: dict[bytes, bytes] = {}


def write(order: Handoff) -> Path:
    # Not msgspec's own formats: they refuse the lone surrogates that stand for a path's bytes where it is not UTF-8.
    encoded = json.dumps(msgspec.to_builtins(msgspec.structs.replace(order, environment=dict(os.environb)))).encode()
    try:
        folder = state_dir("run")
        for old in folder.glob("handoff-*"):
            with suppress(FileNotFoundError):
                if time.time() - old.stat().st_mtime > _ABANDONED_AFTER:
                    old.unlink()
        with tempfile.NamedTemporaryFile(prefix="handoff-", dir=folder, delete=False) as file:
            file.write(encoded)
    except OSError as error:
        raise AitError(
            f"Cannot prepare the shadow in {error.filename or 'the state folder'}: {error.strerror}."
        ) from error
    return Path(file.name)


def accept(path: Path) -> Handoff:
    """Take on the launcher's environment. Removing the file tells the launcher that we have started."""
    handoff = msgspec.convert(json.loads(path.read_bytes()), Handoff)
    path.unlink()
    own = {name: os.environ[name] for name in PANE_VARIABLES if name in os.environ}
    os.environ.clear()
    os.environb.update(handoff.environment)
    for name in PANE_VARIABLES:
        os.environ.pop(name, None)
    os.environ.update(own)
    return handoff
