"""Settings: flags, then `AIT_*` variables, then `config.toml`. A repository's files have no say."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from ait.errors import AitError
from ait.paths import config_dir

Count = Annotated[int, Meta(ge=0)]
Words = Annotated[str, Meta(pattern=r"\S")]
Level = Literal["on", "low", "off"]


class DeclaredAgent(Struct, frozen=True):
    """An agent CLI that the user adds under `[agents.<name>]`."""

    programs: tuple[str, ...] = ()


class Host(Struct, frozen=True, forbid_unknown_fields=True):
    """A machine that is reached by another command than `ssh NAME`."""

    name: Words
    command: tuple[Words, ...] = ()


class ProjectSettings(Struct, frozen=True):
    """What the user sets for one project, under `[projects."<folder>"]`."""

    test_commands: tuple[Words, ...] = ()
    protected_paths: tuple[Words, ...] = ()
    checks: dict[str, Level] = {}


class Settings(Struct, frozen=True):
    model: str | None = None
    api_base: Annotated[str, Meta(pattern="(?i)^https?://")] | None = None
    persona: str = "sceptic"
    budget: Annotated[int, Meta(ge=2000)] = 20000
    timeout: Annotated[float, Meta(gt=0)] = 180
    review_every: Count = 3
    long_turn_calls: Count = 25
    max_calls_per_hour: Count = 30
    max_spend_per_day: Annotated[float, Meta(ge=0)] = 5
    shadow_placement: Literal["auto", "split", "window"] = "auto"
    shadow_width: Annotated[int, Meta(ge=24)] = 60
    auto_shadow: bool = False
    auto_review: bool = False
    notify: Literal["bell", "desktop", "off"] = "bell"
    notify_command: tuple[str, ...] = ()
    notify_urls: tuple[Words, ...] = ()
    hosts: tuple[Words | Host, ...] = ()
    clipboard: Literal["auto", "tmux"] = "auto"
    theme: Literal["dark", "light"] = "dark"
    keys: dict[str, str] = {}
    agents: dict[str, DeclaredAgent] = {}
    checks: dict[str, Level] = {}
    projects: dict[str, ProjectSettings] = {}

    @property
    def uses_litellm(self) -> bool:
        return (self.model or "").strip().lower().partition("/")[0] not in ("", "none", "cli")

    def for_project(self, *folders: Path) -> ProjectSettings:
        """All that is set for these folders and those above them. For a check's level, the deepest folder decides."""
        tables = sorted(((_folder(name), table) for name, table in self.projects.items()), key=lambda pair: pair[0])
        found = [table for above, table in tables if any(_is_within(folder, above) for folder in folders)]
        return ProjectSettings(
            tuple(command for table in found for command in table.test_commands),
            tuple(path for table in found for path in table.protected_paths),
            self.checks | {check: level for table in found for check, level in table.checks.items()},
        )


_TYPES = {
    "int": "a whole number", "float": "a number", "bool": "true or false", "str": "text in quotes",
    "object": "a table", "array": "a list",
}  # fmt: skip
_TABLES = ("keys", "agents", "checks", "projects")
_LISTS = ("notify_command", "notify_urls", "hosts")
_CHOICES = ("shadow_placement", "notify", "clipboard", "theme")


def config_file() -> Path:
    return config_dir() / "config.toml"


def load(**flags: object) -> Settings:
    """The settings in force. A flag that is None was not given."""
    values = _checked(_read_file(), str(config_file()))
    for name in Settings.__struct_fields__:
        variable = f"AIT_{name.upper()}"
        if name not in _TABLES and (value := os.environ.get(variable, "").strip()):
            values |= _checked({name: _words(value, variable) if name in _LISTS else value}, variable)
    values |= _checked({name: value for name, value in flags.items() if value is not None}, "The command line")
    return msgspec.convert(values, Settings, strict=False)


def save(**values: str | None) -> None:
    """Change some settings in `config.toml`, or with None remove them, keeping the user's comments and layout."""
    with _editing() as document:
        for name, value in values.items():
            if value is None:
                document.pop(_key(document, name), None)
            else:
                document[_key(document, name)] = value


def add_test_command(project: Path, command: str) -> None:
    import tomlkit

    with _editing() as document:
        name = _key(document, "projects")
        folder = next((key for key in document.get(name, ()) if _folder(key) == project), str(project))
        if name not in document:
            document[name] = tomlkit.table(is_super_table=True)
        if folder not in document[name]:
            document[name][folder] = {}
        table = document[name][folder]
        commands = table.setdefault(_key(table, "test_commands"), [])
        if command not in commands:
            commands.append(command)


@contextmanager
def _editing() -> Iterator[Any]:
    import tomlkit

    load()  # Refuse to rewrite a file that we cannot read.
    path = config_file().resolve()
    document = tomlkit.parse(_file_text())
    yield document
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".toml.new")
        draft.touch(mode=path.stat().st_mode if path.exists() else 0o600)
        draft.write_text(tomlkit.dumps(document), encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise AitError(f"Cannot write {path}: {error.strerror}.") from error


def nearest(word: str, valid: Iterable[str]) -> str:
    """The valid name that `word` is most likely a typo of."""
    from difflib import get_close_matches

    return get_close_matches(word, list(valid), n=1, cutoff=0)[0]


def _file_text() -> str:
    try:
        return config_file().read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        raise AitError(f"{config_file()} is not UTF-8. Save it again in that encoding.") from error
    except OSError as error:
        raise AitError(f"Cannot read {config_file()}: {error.strerror}.") from error


def _read_file() -> dict[str, Any]:
    if not (text := _file_text()):
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"line (\d+)", str(error))
        culprit = text.rstrip().split("\n")[: int(place[1]) if place else None][-1].strip()
        hint = 'Text needs "straight quotes", and true and false are in lower case.'
        raise AitError(f"{config_file()} is not valid TOML: {error}, in `{culprit[:200]}`. {hint}") from error


def _spelled(key: str) -> str:
    return key.lower().replace("-", "_")


def _key(table: Iterable[str], name: str) -> str:
    """As the user spelled it."""
    return next((key for key in table if _spelled(key) == name), name)


def _folder(name: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(name)))


def _is_within(folder: Path, above: Path) -> bool:
    """On macOS one folder has many spellings, which differ in letter case."""
    try:
        return folder.is_relative_to(above) or above.samefile(Path(*folder.parts[: len(above.parts)]))
    except OSError:
        return False


def _levels(table: object, origin: str) -> dict[str, str]:
    import pkgutil

    if not isinstance(table, dict):
        raise AitError(f'{origin}: checks cannot be {table!r}. Write a table, such as {{ loop = "off" }}.')
    # Listed and not imported, since the checks are a layer above, and slow to load.
    names = tuple(module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "checks/rules")]))
    levels = {name.replace("_", "-"): level for name, level in _known(table, names, origin).items()}
    for name, level in levels.items():
        if str(level).lower() not in get_args(Level):
            raise AitError(f"{origin}: {name} cannot be {level!r}. Use one of: {', '.join(get_args(Level))}.")
    return {name: level.lower() for name, level in levels.items()}


def _project(folder: str, table: object, origin: str) -> dict[str, Any]:
    origin = f'{origin}, [projects."{folder}"]'
    if not (isinstance(table, dict) and os.path.isabs(os.path.expanduser(folder))) or "\0" in folder:
        raise AitError(f'{origin}: name a project by its whole path, as in [projects."~/code/shop"].')
    values = _known(table, ProjectSettings.__struct_fields__, origin)
    for name in values.keys() - {"checks"}:
        try:
            msgspec.convert({name: values[name]}, ProjectSettings)
        except msgspec.ValidationError as error:
            raise AitError(f"{origin}: {name} cannot be {values[name]!r}. Give a list of texts in quotes.") from error
    return values | {"checks": _levels(values.get("checks", {}), origin)}


def _known(table: Mapping[str, Any], valid: tuple[str, ...], origin: str) -> dict[str, Any]:
    known = {}
    for key, value in table.items():
        if (name := _spelled(key)) not in valid:
            raise AitError(f"{origin}: unknown setting {key!r}. Did you mean {nearest(name, valid)!r}?")
        if name in known:
            raise AitError(f"{origin}: {key!r} is set twice, in different spellings. Remove one.")
        known[name] = value
    return known


def _words(text: str, variable: str) -> list[str]:
    import shlex

    try:
        return shlex.split(text)
    except ValueError as error:
        raise AitError(f"{variable} is split into words as by a shell, but has a quote that is not closed.") from error


def _checked(table: Mapping[str, Any], origin: str) -> dict[str, Any]:
    """Each source is validated alone, so that an error names the place to fix."""
    values = _known(table, Settings.__struct_fields__, origin)
    # A line added at the end of the file lands in its last table, where `model = "none"` would silently do nothing.
    keys = values.get("keys")
    for key in keys if isinstance(keys, dict) else ():
        if _spelled(key) in Settings.__struct_fields__:
            raise AitError(f"{origin}: {key} is a setting, but stands under [keys]. Move it above the first [table].")
    if isinstance(agents := values.get("agents"), dict):
        for name, agent in agents.items():
            if isinstance(agent, dict):
                agents[name] = _known(agent, DeclaredAgent.__struct_fields__, f"{origin}, [agents.{name}]")
    if "checks" in values:
        values["checks"] = _levels(values["checks"], f"{origin}, [checks]")
    if isinstance(projects := values.get("projects"), dict):
        values["projects"] = {folder: _project(folder, table, origin) for folder, table in projects.items()}
    for name, value in values.items():
        if name in _CHOICES and isinstance(value, str):
            values[name] = value.lower()
        try:
            msgspec.convert({name: values[name]}, Settings, strict=False)
        except msgspec.ValidationError as error:
            reason = str(error).partition(" - at ")[0].partition(", got ")[0]
            reason = re.sub(r"`(\w+)[^`]*`", lambda match: _TYPES.get(match[1], match[0]), reason)
            if name == "api_base":
                reason = "Begin it with http:// or https://"
            elif name in _CHOICES:
                reason = "Use one of: " + ", ".join(Settings.__annotations__[name].__args__)
            # A list may hold a notifier's key.
            raise AitError(
                f"{origin}: {name} cannot be {'that' if name in _LISTS else repr(value)}. {reason}."
            ) from error
    return values
