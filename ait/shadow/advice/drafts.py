"""Spins a concern off as a draft task: in aitasks' format in its projects, else as plain Markdown."""

import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

from ait.capture.agent import Agent
from ait.capture.repo import aitasks, git
from ait.capture.repo.files import UnreadableError, leads_outside, split_front_matter
from ait.concerns import Concern
from ait.errors import AitError
from ait.paths import state_dir
from ait.privacy.masking import mask
from ait.text import one_line


def spin_off(agent: Agent, concerns: Sequence[Concern]) -> list[Path]:
    """Write one new file for each concern. Outside aitasks they go to the state folder, not the agent's tree."""
    root, repo = aitasks.find_root(agent.cwd), git.locate(agent.cwd)
    task = aitasks.find_task(agent.cwd, agent.pane.window_name, repo.branch if repo else "")
    batch, now = os.urandom(4).hex(), time.localtime()
    paths = []
    try:
        folder = _tasks_folder(root, repo) if root else state_dir("drafts")
        for index, concern in enumerate(concerns, 1):
            path = folder / f"draft_{time.strftime('%Y%m%d_%H%M', now)}_{_slug(concern, f'_{batch}_{index}')}.md"
            with path.open("x", encoding="utf-8") as file:
                file.write(_as_task(concern, task, now) if root else _as_note(concern, agent, now))
            paths.append(path)
    except OSError as error:
        raise AitError(f"Cannot write the draft {error.filename or ''}: {error.strerror}.") from error
    return paths


def _tasks_folder(root: Path, repo: git.Repo | None) -> Path:
    folder = root / "aitasks" / "new"
    # The framework links its folders to `.aitask-data`, which a worktree shares with the main checkout.
    if leads_outside(folder, root, *([repo.main / ".aitask-data"] if repo else [])):
        raise AitError(f"{folder} is a link that leads outside the project, so no draft is written there.")
    folder.mkdir(exist_ok=True)
    return folder


def _slug(concern: Concern, tail: str) -> str:
    region = re.sub(r"[^a-z0-9_]", "", concern.region.lower().replace(" ", "_")) or "concern"
    return f"shadow_{region}"[: 60 - len(tail)] + tail


def _as_task(concern: Concern, source: aitasks.Task | None, now: time.struct_time) -> str:
    stamp = time.strftime("%Y-%m-%d %H:%M", now)
    fields = {
        "priority": concern.priority,
        "effort": "medium",
        "depends": "[]",
        "issue_type": "feature",
        "status": "Ready",
        "labels": "[shadow-concern]",
        "draft": "true",
        "anchor": source and _topic_root(source),
        "followup_kind": "review_finding",
        "created_at": stamp,
        "updated_at": stamp,
    }
    header = "".join(f"{name}: {value}\n" for name, value in fields.items() if value)
    origin = f"task t{source.id}" if source else "an agent's work"
    return f"---\n{header}---\n\nA shadow raised this concern while it reviewed {origin}.\n\n{mask(concern.item())}\n"


def _topic_root(task: aitasks.Task) -> str:
    """The task's own anchor, else its parent, else itself."""
    try:
        header = split_front_matter(task.text())[0]
    except UnreadableError:
        header = ""
    # Not through YAML, which reads the id 130_2 as the number 1302.
    anchor = re.search(r"^anchor: *[\"']?t?([0-9]+(?:_[0-9]+)?)", header, re.MULTILINE | re.IGNORECASE)
    return anchor[1] if anchor else task.id.partition("_")[0]


def _as_note(concern: Concern, agent: Agent, now: time.struct_time) -> str:
    origin = f"Raised on {time.strftime('%Y-%m-%d %H:%M', now)} about {agent.name} in {one_line(agent.cwd)}."
    return f"# {one_line(mask(concern.body), 72)}\n\n{origin}\n\n{mask(concern.item())}\n"
