"""Whether a project's settings may give an agent another account than the one that a reviewer would use."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ait.capture.repo import git
from ait.capture.repo.files import UnreadableError, read_text, real
from ait.errors import AitError
from ait.json_comments import without_comments
from ait.models.invocation import Account, CliCommands
from ait.text import one_line

OF_THE_RUNTIME = r"(?i:\w*_proxy)|NODE_(?!ENV$)\w+|BUN_\w+|SSL_\w+|HOME|XDG_\w+"
"""Variables that steer any CLI's connections, or say where its login is."""

_LAST_COMMA = r'("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])'
_VARIABLE = r"(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(.*)"


def doubt(commands: CliCommands, account: Account, cwd: str) -> str:
    """The first setting that is not known to be harmless, in words. Empty if there is none."""
    for folder in folders(cwd, account):
        for file in filter(os.path.isfile, (folder / name for name in commands.project_files)):
            try:
                name = next(_unknown(parse(file), commands.harmless), None)
            except (UnreadableError, ValueError, RecursionError):
                return f"{file} cannot be read"
            if name:
                return f"{file} sets {one_line(name, 80)}"
    return commands.doubt(replace(account, cwd=cwd))


def read_or_empty(file: Path) -> dict[str, Any]:
    """Settings that may be absent. Broken ones are an error, since they may hold an endpoint or a rule."""
    try:
        return parse(file) if os.path.isfile(file) else {}
    except (ValueError, RecursionError) as error:
        raise AitError(f"The settings in {file} are not valid: {one_line(str(error), 200)}.") from error


def at(settings: object, *path: str) -> Any:
    """The value under a path of keys, or None."""
    for key in path:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def parse(file: Path) -> dict[str, object]:
    """A file of settings: dotenv, TOML, or JSON that may have comments."""
    text = read_text(file)
    if file.name.startswith(".env"):
        return {re.sub("[.-]", "_", name.upper()): value for name, value in re.findall(_VARIABLE, text)}
    if file.suffix == ".toml":
        return tomllib.loads(text)
    settings = json.loads(re.sub(_LAST_COMMA, r"\1", without_comments(text)).strip() or "{}")
    if not isinstance(settings, dict):
        raise ValueError(f"{file} holds no settings")
    return settings


def folders(cwd: str, account: Account) -> list[Path]:
    """Where a CLI may find a project's settings: some look in every folder above, or in a worktree's main checkout."""
    repo, start = git.locate(cwd), Path(cwd)
    found = dict.fromkeys([start, *start.parents, *([repo.main] if repo else [])])
    return [folder for folder in found if not real(account.home).is_relative_to(real(folder))]


def _unknown(table: dict[str, object], harmless: str, prefix: str = "") -> Iterator[str]:
    for key, value in table.items():
        if re.fullmatch(harmless, name := prefix + key):
            continue
        yield from _unknown(value, harmless, f"{name}.") if isinstance(value, dict) else (name,)
