"""What holds for one folder: the user's settings, and the bans in the project's rule files."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ait import config
from ait.capture import plugins
from ait.capture.repo import files, git
from ait.capture.repo.rule_files import read_rules, rule_files
from ait.checks.language import bans
from ait.errors import AitError


class Project(Struct):
    """It is read afresh by each checker, and never stored."""

    folder: str
    settings: config.ProjectSettings = config.ProjectSettings()
    below_root: str = ""
    """The way from the repository's root to the folder."""
    rules: list[tuple[bans.Ban, str]] = []
    """Each with the name of its file. A file can add a ban, and nothing else."""
    sources: list[str] = []
    """The files that it comes from, or would if they existed."""
    problems: list[str] = []


def load(folder: str) -> Project:
    project = Project(folder, sources=[str(config.config_file())])
    places = []
    if folder.startswith("/") and "\0" not in folder:
        repo, cwd = git.locate(folder), files.real(Path(folder))
        root = repo.root if repo else cwd
        project.below_root = str(cwd.relative_to(root))
        places = [cwd, repo.main / project.below_root] if repo else [cwd]
        names = {name for profile in plugins.profiles().values() for name in profile.rule_files}
        found = list(rule_files(root, cwd))
        project.sources += sorted({str(path) for path in (*found, *(base / n for base in (root, cwd) for n in names))})
        for path in found:
            with suppress(files.UnreadableError):
                project.rules += [(ban, path.name) for ban in bans.in_rules(read_rules(path, root))]
    try:
        project.settings = config.load().for_project(*places)
    except AitError as error:
        project.problems.append(str(error))
    return project
