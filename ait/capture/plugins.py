"""One module or folder per agent CLI. See docs/contributing.md.

The module, or the folder's `__init__`, holds the agent's `PROFILE`. A folder's optional parts load on demand, so that
listing agents does not pay for reading their transcripts. The package that uses a part defines its type.
"""

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Literal, TypeVar, get_args, overload

from msgspec import Struct

from ait.text import one_line

T = TypeVar("T")
PartName = Literal["screen", "transcript", "session", "hooks", "commands", "shadow"]

_FOLDER = Path(__file__).parents[1] / "agents"
_problems: dict[str, str] = {}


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
    rule_files: tuple[str, ...] = ()
    """The files in which a project gives it standing instructions, relative to a folder of the project."""
    settings_folder: str = ""
    """The name of the folder, in a project or a home, for its own settings, plans and notes."""
    session_variable: str = ""
    """The variable that names the session to the commands that it runs, if they do not run under its pane."""
    transcript_mark: str = ""
    """A pattern for the first line of its transcripts, which then alone tells them from other agents'."""
    tested_versions: tuple[str, ...] = ()
    """The releases on which the lab runs ait, oldest first. `ait doctor` compares the installed one with them."""


@cache
def names() -> tuple[str, ...]:
    """Whatever else lies among the agents, such as an editor's backup, is passed over."""
    found = (
        entry.stem
        for entry in _FOLDER.iterdir()
        if re.fullmatch(r"[a-z]\w*(?:\.py)?", entry.name) and (entry.suffix or (entry / "__init__.py").exists())
    )
    return tuple(sorted(set(found)))


@cache
def profiles() -> dict[str, Profile]:
    return {name: profile for name in names() if (profile := _value(name, "PROFILE", Profile))}


@overload
def part(agent: str, name: PartName) -> object: ...
@overload
def part(agent: str, name: PartName, kind: type[T]) -> T | None: ...
def part(agent: str, name: PartName, kind: type = object) -> object:
    """What the agent's module `name` holds under that name in capitals. None if it has none, or a broken one."""
    return _part(agent, name, kind)


def parts(name: PartName, kind: type[T]) -> dict[str, T]:
    """That part of each agent that has it."""
    return {agent: value for agent in names() if (value := part(agent, name, kind)) is not None}


def problems() -> list[str]:
    """One line for each module that cannot be loaded. This loads them all."""
    for agent in profiles():
        for name in get_args(PartName):
            part(agent, name)
    return list(_problems.values())


def label(agent: str) -> str:
    """The name to show. An agent that the user declared or tagged keeps the name that they gave it."""
    return profile.label if (profile := profiles().get(agent)) else agent


def named(word: str) -> str:
    """The agent that a user means by its name, label or program. Any other word is a name of their own."""
    word = one_line(word, 40).lower()
    spelled = word.replace("_", "-").replace(" ", "-")
    for name, profile in profiles().items():
        if spelled in (name, profile.label.lower().replace(" ", "-"), *profile.programs):
            return name
    return word


@cache
def _part(agent: str, name: PartName, kind: type) -> object:
    exists = agent in names() and (_FOLDER / agent / f"{name}.py").exists()
    return _value(f"{agent}.{name}", name.upper(), kind) if exists else None


def _value(module: str, name: str, kind: type[T]) -> T | None:
    if module in _problems:
        return None
    try:
        value = vars(import_module(f"ait.agents.{module}"))[name]
        if not isinstance(value, kind):
            raise TypeError(name)
    except Exception as error:
        from ait.log import fault

        _problems[module] = fault(f"loading {name} from ait.agents.{module}", error)
        return None
    return value
