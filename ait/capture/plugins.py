"""One module or folder per agent CLI. See docs/adding-an-agent.md.

The module, or the folder's `__init__`, holds the agent's `PROFILE`. A folder's optional parts load on demand, so that
listing agents does not pay for reading their transcripts: `screen`, `transcript`, `session`, `hooks` and `commands`.
"""

from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from msgspec import Struct

from ait.text import one_line

T = TypeVar("T")

_FOLDER = Path(__file__).parents[1] / "agents"


class Profile(Struct, frozen=True):
    """How to recognise an agent. Patterns stay text, so that only those in use are compiled."""

    label: str
    programs: tuple[str, ...] = ()
    """Names of its executable or script, in lower case and without `.exe`."""
    folders: tuple[str, ...] = ()
    """Where it is installed, such as its npm package. These find it under any other name."""
    verbs: tuple[str, ...] | None = None
    """The only subcommands that start a session, for a name that it shares with another tool."""
    title: str = ""
    """A pattern for the start of a pane title that it sets."""
    marks: str = ""
    """A pattern for text that only its own screen furniture has."""


@cache
def names() -> tuple[str, ...]:
    entries = _FOLDER.iterdir()
    return tuple(sorted(entry.stem for entry in entries if not entry.name.startswith(("_", "."))))


@cache
def part(agent: str, name: str) -> ModuleType | None:
    """One part of an agent's support, or None if it has no such part."""
    if agent not in names() or not (_FOLDER / agent / f"{name}.py").exists():
        return None
    return import_module(f"ait.agents.{agent}.{name}")


def load(agent: str, name: str, kind: type[T]) -> T | None:
    """One part of an agent's support: the value that its module `name` holds under that name in capitals."""
    value = vars(module).get(name.upper()) if (module := part(agent, name)) else None
    return value if isinstance(value, kind) else None


@cache
def profiles() -> dict[str, Profile]:
    return {name: import_module(f"ait.agents.{name}").PROFILE for name in names()}


def label(agent: str) -> str:
    """The name to show. An agent that the user declared or tagged keeps the name that they gave it."""
    return profiles()[agent].label if agent in names() else agent


def named(word: str) -> str:
    """The agent that a user means by its name, label or program. Any other word is a name of their own."""
    word = one_line(word, 40).lower()
    spelled = word.replace("_", "-").replace(" ", "-")
    for name, profile in profiles().items():
        if spelled in (name, profile.label.lower().replace(" ", "-"), *profile.programs):
            return name
    return word
