"""Which checkout a path lies in, since a run in one says nothing about an edit in another."""

import posixpath
from itertools import pairwise

from ait.facts.commands.shell import Command
from ait.facts.past_runs import PastRun
from ait.facts.roles import is_scratch, is_temporary, locate, within
from ait.patterns import regex

_USUAL_WORKTREE = regex(r"(?:.*/)?[\w.-]*worktrees?/[^/]+")
_FOLDER_OPTION = regex(r"""\s(?:-C|--(?:prefix|dir|directory|cwd|manifest-path|package-path))[ =]["']?([\w./~@-]+)""")
_TAKES_VALUE = ("-b", "-B", "--reason", "--branch", "--depth", "--origin", "-o", "-c")


def added_by(git: Command, folder: str, root: str) -> str:
    """The located folder that `git worktree add` makes. Empty for any other git command."""
    if git.program != "worktree" or git.args[:1] != ("add",):
        return ""
    pairs = zip(git.args, git.args[1:], strict=False)
    path = next((arg for before, arg in pairs if not arg.startswith("-") and before not in _TAKES_VALUE), "")
    return path and locate(path, folder, root)


def cloned_by(command: Command, folder: str, root: str) -> str:
    """The located temporary folder that `command` shows to be a clone of a real repository, or else nothing."""
    words = (command.program, *command.args)
    names = [arg for before, arg in pairwise(words) if not arg.startswith("-") and before not in _TAKES_VALUE]
    if words[:3] == ("gh", "repo", "clone"):
        names = names[2:]
    elif command.program != "clone":
        return folder if words[:3] == ("gh", "pr", "checkout") and is_scratch(folder) else ""
    if not names or is_scratch(locate(names[0], folder, root) if ":" not in names[0] and words[0] != "gh" else "."):
        return ""
    clone = locate(names[1] if names[1:] else posixpath.basename(names[0]).removesuffix(".git"), folder, root)
    return clone if is_scratch(clone) else ""


def place_of(past: PastRun, root: str) -> str:
    """Where the tests lie, which an option or a path may put far from the command's own folder."""
    far = (pick for pick in past.run.runner.selection if pick.startswith(("/", "../")) or "worktree" in pick)
    option = _FOLDER_OPTION.search(past.run.command)
    return locate(option[1] if option else next(far, "."), past.folder, root) if past.folder[0] != "$" else past.folder


def of(path: str, worktrees: list[str]) -> str:
    """`.` is the agent's own. A path outside it, in no known worktree, stands for itself."""
    if known := [worktree for worktree in worktrees if within(path, worktree)]:
        return max(known, key=len)
    if "worktree" in path and (usual := _USUAL_WORKTREE.match(path)):
        return usual[0]
    if path.startswith("$"):  # Most such variables hold the project's own folder.
        return path if worktrees or is_temporary(path) else "."
    return path if path.startswith("/") or is_scratch(path) else "."


def are_one(edited: str, ran: str, root: str) -> bool:
    """Takes what `of` gave for an edited file and for the folder of a run."""
    if edited == ran:
        return True
    edited, ran = (root if place == "." else place for place in (edited, ran))
    if not (edited.startswith("/") and ran.startswith("/")) or (_USUAL_WORKTREE.fullmatch(edited) and edited != root):
        return False
    if within(edited, ran):
        return True
    # Both lie in a project beside the agent's: they share more of their path than either shares with it.
    shared = posixpath.commonpath((edited, ran))
    return root not in (edited, ran) and not within(root, shared) and not _USUAL_WORKTREE.fullmatch(ran)
