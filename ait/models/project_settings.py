"""Whether a project's settings may give an agent another account than the one that a reviewer would use."""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from ait.capture.repo import git
from ait.capture.repo.files import UnreadableError, read_text
from ait.models.invocation import Account, CliCommands
from ait.text import one_line

_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = _STRING + r"|//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_LAST_COMMA = _STRING + r"|,(?=\s*[}\]])"
_VARIABLE = r"(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(.*)"


def doubt(commands: CliCommands, account: Account, cwd: str) -> str:
    """The first setting that is not known to be harmless, in words. Empty if there is none."""
    for folder in _folders(cwd, account):
        for file in filter(Path.exists, (folder / name for name in commands.project_files)):
            try:
                name = next(_unknown(parse(file), commands.harmless), None)
            except (UnreadableError, ValueError, RecursionError):
                return f"{file} cannot be read"
            if name:
                return f"{file} sets {one_line(name, 80)}"
    return ""


def parse(file: Path) -> dict[str, object]:
    """A file of settings: dotenv, TOML, or JSON that may have comments."""
    text = read_text(file)
    if file.name.startswith(".env"):
        return {name: value.strip().strip("\"'") for name, value in re.findall(_VARIABLE, text)}
    if file.suffix == ".toml":
        return tomllib.loads(text)
    settings = json.loads(re.sub(_LAST_COMMA, r"\1", re.sub(_COMMENT, r"\1", text)).strip() or "{}")
    if not isinstance(settings, dict):
        raise ValueError(f"{file} holds no settings")
    return settings


def _folders(cwd: str, account: Account) -> list[Path]:
    """From the agent's folder up to its repository's root. What is in the home folder is the user's own."""
    repo, start = git.locate(cwd), Path(cwd)
    above = [folder for folder in start.parents if repo and folder.is_relative_to(repo.root)]
    return [folder for folder in (start, *above) if folder != Path(account.env.get("HOME") or Path.home())]


def _unknown(table: dict[str, object], harmless: str, prefix: str = "") -> Iterator[str]:
    for key, value in table.items():
        if re.fullmatch(harmless, name := prefix + key):
            continue
        yield from _unknown(value, harmless, f"{name}.") if isinstance(value, dict) else (name,)
