"""Talking to git without taking a lock, and without running any program that a repository configures."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct

from ait.capture.repo.files import UnreadableError, is_private, read_text, real
from ait.errors import AitError
from ait.text import one_line

TIMEOUT = 20
FILTERED = "under a git filter"

_SETTINGS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "core.quotePath=false", "core.bigFileThreshold=1m")
# With no protocol allowed, a partial clone cannot fetch even where git is too old for GIT_NO_LAZY_FETCH.
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
# These say where the user's own ignore rules are. Other GIT_* variables could point git at another repository.
_INHERITED = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")


class GitError(AitError):
    """The repository could not be read."""


class Repo(Struct, frozen=True):
    root: Path
    main: Path
    """The main checkout, which differs from `root` in a linked worktree."""
    branch: str = ""
    """The branch, or a short commit id when none is checked out."""
    operation: str = ""
    """`rebase`, `merge` or the like, while one is under way."""

    @property
    def project(self) -> str:
        return self.main.name.removesuffix(".git")


def locate(cwd: str | Path) -> Repo | None:
    """The repository around `cwd`. It reads a few small files and starts no process."""
    if not os.path.isdir(cwd):
        return None
    folder = real(Path(cwd))
    for root in (folder, *folder.parents):
        git_dir = root / ".git"
        if pointer := _first_line(git_dir):
            git_dir = root / pointer.removeprefix("gitdir: ")
        if head := _first_line(git_dir / "HEAD"):
            return _describe(root, git_dir, head)
    return None


def repo_around(folder: str) -> Repo | None:
    """As `locate`, for an absolute folder that may have been deleted."""
    return locate(next(filter(os.path.isdir, (Path(folder), *Path(folder).parents)), "/"))


def _first_line(path: Path) -> str:
    try:
        return read_text(path).partition("\n")[0] if os.path.isfile(path) else ""
    except UnreadableError:
        return ""


def _describe(root: Path, git_dir: Path, head: str) -> Repo:
    main = root
    if common := _first_line(git_dir / "commondir"):
        shared = real(git_dir / common)
        main = shared.parent if shared.name.startswith(".") else shared
    markers = {
        "rebase-merge": "rebase",
        "rebase-apply": "rebase",
        "MERGE_HEAD": "merge",
        "CHERRY_PICK_HEAD": "cherry-pick",
        "REVERT_HEAD": "revert",
    }
    marker = next((name for name in markers if os.path.exists(f"{git_dir}/{name}")), "")
    ref = (marker and _first_line(git_dir / marker / "head-name")) or head
    _, named, branch = ref.partition("refs/heads/")
    # A repository that keeps its refs in a reftable has only a dummy name in HEAD.
    branch = branch.removeprefix(".invalid") if named else head[:7]
    return Repo(root, main, one_line(branch), markers.get(marker, ""))


class Git:
    """Runs read-only git commands in one repository."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def run(
        self, *args: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None, settings: Iterable[str] = ()
    ) -> bytes:
        """For commands that read no file of the working tree. Each of `settings` is a `key=value` for this run."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in _INHERITED}
        # --work-tree overrides core.worktree, which could name any folder.
        command = [
            "git",
            "--no-pager",
            "-C",
            str(self.root),
            "--work-tree=.",
            *_options([*_SETTINGS, *settings]),
            *args,
        ]
        variables = {**inherited, **(environment or {}), **_ENVIRONMENT}
        try:
            done = subprocess.run(command, input=stdin, capture_output=True, env=variables, timeout=TIMEOUT)
        except subprocess.TimeoutExpired as error:
            raise GitError(f"git did not answer within {TIMEOUT} s") from error
        except OSError as error:
            raise GitError(f"git could not be started ({error.strerror})") from error
        if done.returncode not in (0, 1):  # 1 only says that nothing matched.
            raise GitError("git said: " + one_line(done.stderr.decode(errors="replace"), 200))
        return done.stdout

    def run_unfiltered(
        self, *args: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None, settings: Iterable[str] = ()
    ) -> bytes:
        """For commands that read the working tree, where git would pipe files through configured filters."""
        return self.run(*self._filters_off, *args, stdin=stdin, environment=environment, settings=settings)

    @cached_property
    def _filters_off(self) -> list[str]:
        keys = names(self.run("config", "--null", "--name-only", "--get-regexp", r"^filter\."))
        drivers = sorted({key.rpartition(".")[0] for key in keys})
        if any("=" in driver for driver in drivers):
            raise GitError("a filter with '=' in its name cannot be switched off")
        blanks = ("clean=", "smudge=", "process=", "required=false")
        return _options(f"{driver}.{blank}" for driver in drivers for blank in blanks)

    def off_limits(self, paths: Iterable[str]) -> dict[str, str]:
        """Those of `paths` whose content must not be sent, each with the reason. Ignored counts even if tracked."""
        reasons: dict[str, str] = {}
        inside: dict[str, list[str]] = {}
        # Strings, and each folder resolved once: with pathlib, a few hundred paths would take 100 ms.
        root, resolve = os.path.join(self.root, ""), cache(os.path.realpath)
        for path in paths:
            named = os.path.join(root, path)
            folder, name = os.path.split(named)
            target = resolve(named) if os.path.islink(named) else os.path.normpath(os.path.join(resolve(folder), name))
            if is_private(path) or is_private(target):
                reasons[path] = "private"
            elif target.startswith(root):
                inside.setdefault(f"./{target.removeprefix(root)}", []).append(path)
            elif any(f"{resolve(parent)}/".startswith(root) for parent in _parents(os.path.normpath(named))):
                reasons[path] = "a link that leads outside the repository"
        if inside:
            listed = b"\0".join(map(os.fsencode, inside))
            # A filter such as git-crypt's keeps the file's real content out of the repository.
            answers = self.run("check-attr", "-z", "--stdin", "filter", stdin=listed).split(b"\0")
            for file, driver in zip(answers[::3], answers[2::3], strict=False):
                if driver not in (b"unspecified", b"unset", b""):
                    reasons |= dict.fromkeys(inside[os.fsdecode(file)], FILTERED)
            for ignored in names(self.run("check-ignore", "--no-index", "-z", "--stdin", stdin=listed)):
                reasons |= dict.fromkeys(inside[ignored], "ignored")
        return reasons


def names(output: bytes) -> list[str]:
    """The entries of NUL-separated output."""
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def _parents(path: str) -> list[str]:
    return [path[:index] for index, character in enumerate(path) if index and character == "/"]


def _options(settings: Iterable[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]
