"""What ait must know of an agent's CLI to give it hooks."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct


class HookSettings(Struct, frozen=True):
    """An agent's `HOOKS`."""

    file: Callable[[], Path]
    events: dict[str, str]
    """From its name for an event to ours."""
    timeout: int
    """In the unit that the CLI uses."""
