"""The files that the user has told an agent CLI not to read. ait reads for an agent shadow, so it must obey too."""

import os
from collections.abc import Iterable
from pathlib import Path

from pathspec import GitIgnoreSpec

from ait.capture.agent import Agent
from ait.capture.repo.files import real
from ait.models import accounts
from ait.models.invocation import Account, Denies


def of_clis(shadow: str, agent: Agent, root: Path) -> Denies:
    """The rules of the shadow's CLI and of the followed agent's, as they stand now."""
    rules: list[Denies] = []
    for cli, command in accounts.shadow_commands().items():
        if cli in (shadow, agent.name):
            followed = accounts.followed(agent) if cli == agent.name else None
            rules += command.deny_rules(followed or Account((), dict(os.environ), cwd=agent.cwd), root)
    return lambda file: any(denies(Path(os.path.normpath(file))) for denies in rules)


def globs(folder: Path, patterns: Iterable[str]) -> Denies:
    """Patterns as in a `.gitignore` in `folder`. Letter case is ignored, as some file systems ignore it."""
    spec, base = GitIgnoreSpec.from_lines(pattern.lower() for pattern in patterns), real(folder)
    return lambda file: file.is_relative_to(base) and spec.match_file(str(file.relative_to(base)).lower())


def anchored(pattern: str, folder: Path, account: Account) -> Denies:
    """A path or glob that starts from `folder`, unless it begins with `/` or `~/`. Links in it are followed."""
    if pattern.startswith(("/", "~/")):
        folder, pattern = account.home if pattern[0] == "~" else Path("/"), pattern.removeprefix("~").lstrip("/")
    parts = Path(pattern).parts or ("**",)
    fixed = next((at for at, part in enumerate(parts) if set(part) & set("*?[")), len(parts) - 1)
    return globs(Path(folder, *parts[:fixed]), ["/" + "/".join(parts[fixed:])])


def strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
