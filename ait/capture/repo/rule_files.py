"""The files in which a project gives its agents standing instructions."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from ait.capture import plugins
from ait.capture.repo import files


def rule_files(root: Path, cwd: Path) -> Iterator[Path]:
    """Those of any agent, in any letter case, from the root down to the agent's folder, as the agents read them."""
    named = {posixpath.split(name.lower()) for profile in plugins.profiles().values() for name in profile.rule_files}
    for folder in (folder for folder in (*reversed(cwd.parents), cwd) if folder.is_relative_to(root)):
        for inner in sorted({inner for inner, _ in named}, reverse=True):
            yield from (path for path in files.entries(folder / inner) if (inner, path.name.lower()) in named)


def read_rules(path: Path, root: Path) -> str:
    if files.leads_outside(path, root) or ".git" in files.real(path).parts:
        raise files.UnreadableError(path, "a link that leads outside the project's files")
    return files.read_text(path)
