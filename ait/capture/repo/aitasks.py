"""Tasks and plans of the aitasks framework, found by id."""

import os
import re
from pathlib import Path

from msgspec import Struct

from ait.capture.repo.files import (
    UnreadableError,
    entries,
    is_private,
    leads_outside,
    read_text,
    real,
    split_front_matter,
)
from ait.capture.repo.git import locate
from ait.errors import AitError
from ait.text import one_line

_ID = r"([0-9]{1,9}(?:_[0-9]{1,9})?)"


class Task(Struct, frozen=True):
    id: str
    title: str
    root: Path
    path: Path
    plan_path: Path | None = None

    def text(self) -> str:
        """The task file. Raises UnreadableError if it cannot or must not be read."""
        return _read(self.root, self.path)

    def plan(self) -> str:
        return _read(self.root, self.plan_path) if self.plan_path else ""


def find_root(cwd: str | Path) -> Path | None:
    """The aitasks project around `cwd`: the nearest folder with its settings, or failing that with its tasks."""
    if not cwd:
        return None
    folders = (Path(cwd), *Path(cwd).parents)
    for folder in folders:
        if os.path.exists(f"{folder}/aitasks/metadata/project_config.yaml"):
            return folder
    return next((folder for folder in folders if _matching(folder / "aitasks", r"t[0-9]+")), None)


def find_task(cwd: str | Path, window_name: str = "", branch: str = "", explicit: str | None = None) -> Task | None:
    """The task that `explicit` names, else the window's, else the branch's. Only a wrong `explicit` is an error."""
    ids = [_checked(explicit)] if explicit else _implied(window_name, branch)
    root = find_root(cwd) if ids else None
    for task_id in ids:
        if root and (path := _file(root / "aitasks", "t", task_id)):
            return Task(task_id, _title(root, path, task_id), root, path, _file(root / "aiplans", "p", task_id))
    if explicit:
        raise AitError(
            f"There is no task {ids[0]} in {root / 'aitasks'}. Check the id; bundled archives are not searched."
            if root
            else f"Cannot look for task {ids[0]}: there is no aitasks folder in or above {cwd or 'the agent'}."
        )
    return None


def _checked(explicit: str) -> str:
    if match := re.fullmatch(f"[tT]?{_ID}", explicit.strip()):
        return match[1]
    raise AitError(f"{explicit!r} is not a task id. Use a number such as 16, or 16_2 for a child task.")


def _implied(window_name: str, branch: str) -> list[str]:
    ids = []
    if match := re.fullmatch(f"agent-(?:pick|qa|resume)-t?{_ID}", window_name):
        ids.append(match[1])
    if match := re.search(f"(?:(?:^|/)t|^aitasks?/){_ID}(?:[_-]|$)", branch):
        # `t16_2_factor_login` is child 2 of task 16, or task 16 with a slug that starts with a digit.
        ids += [match[1], match[1].partition("_")[0]]
    return ids


def _file(folder: Path, letter: str, task_id: str) -> Path | None:
    parent, _, child = task_id.partition("_")
    stem = letter + "_".join(f"0*{int(number)}" for number in task_id.split("_"))
    for place in (folder, folder / "archived"):
        if found := _matching(place / f"{letter}{parent}" if child else place, stem):
            return found[-1]
    return None


def _matching(folder: Path, stem: str) -> list[Path]:
    pattern = re.compile(rf"{stem}(?:[_ -].*)?\.md", re.IGNORECASE)
    return [path for path in entries(folder) if pattern.fullmatch(path.name)]


def _read(root: Path, path: Path) -> str:
    # The framework links its folders to `.aitask-data`, which a worktree shares with the main checkout.
    repo = locate(root)
    if leads_outside(path, root, *([repo.root, repo.main / ".aitask-data"] if repo else [])):
        raise UnreadableError(path, "a link that leads outside the repository")
    if is_private(target := real(path)) or target.suffix.lower() != ".md":
        raise UnreadableError(path, "a link to something other than Markdown")
    return read_text(path)


def _title(root: Path, path: Path, task_id: str) -> str:
    try:
        body = split_front_matter(_read(root, path))[1]
    except UnreadableError:
        body = ""
    fenced = False
    for line in body.split("\n"):
        fenced ^= line.startswith("```")
        if line.startswith("# ") and not fenced:
            return one_line(line[2:])
    return one_line(" ".join(path.stem.split("_")[task_id.count("_") + 1 :])) or f"Task {task_id}"
