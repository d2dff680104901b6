"""What an agent's commands wrote in a folder that is no repository, where only the files' times can tell."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ait.capture.repo import files
from ait.capture.repo.authorship import Authorship, is_package_folder

MAX_ENTRIES = 50_000


class Written(Struct):
    files: list[str] = []
    ignored: list[str] = []
    repositories: list[str] = []
    unread: str = ""


def search(root: Path, author: Authorship) -> Written:
    """A `.gitignore` in `root` holds even before there is a repository."""
    if not author.ran_commands:
        return Written()
    if files.real(Path.home()).is_relative_to(root) or root == files.real(Path(tempfile.gettempdir())):
        return Written(unread="what its commands wrote, since every other program writes in its folder too")
    from pathspec import GitIgnoreSpec

    rules = ""
    with suppress(files.UnreadableError):
        rules = files.read_text(root / ".gitignore")
    try:
        ignored = GitIgnoreSpec.from_lines(rules.split("\n"))
    except ValueError:
        return Written(unread="what its commands wrote, since .gitignore has a pattern that is not valid")
    found, seen = Written(), 0
    for folder, inner, names in os.walk(root):
        if (seen := seen + len(inner) + len(names)) > MAX_ENTRIES:
            found.unread = f"what its commands wrote past the first {MAX_ENTRIES:,} files of a folder outside git"
            break
        if folder != str(root) and ".git" in (*inner, *names):
            found.repositories.append(folder)
            inner.clear()
            continue
        inner[:] = sorted(name for name in inner if name != ".git" and not is_package_folder(f"{folder}/{name}"))
        for file in (os.path.join(folder, name) for name in sorted(names)):
            if author.wrote(file, moves=False):
                (found.ignored if ignored.match_file(os.path.relpath(file, root)) else found.files).append(file)
    return found
