"""Whether a checkout's work is ready to merge: its base, what is not committed or pushed, and what would conflict."""

import os
import tempfile
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from ait.capture.repo import status
from ait.capture.repo.git import Git, GitError, Repo, locate, names
from ait.capture.repo.readiness import Base, Readiness

_USUAL_BASES = ("main", "master", "trunk", "develop")
_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"


def readiness(cwd: str | Path) -> Readiness | None:
    """None outside a repository. If git fails, `problem` says so, and nothing is raised."""
    if (repo := locate(cwd)) is None:
        return None
    checkout, found = Checkout(repo), Readiness(repo.branch, repo.operation)
    try:
        found = replace(found, uncommitted=len(checkout.uncommitted))
        found = replace(found, base=checkout.base, unpushed=checkout.unpushed())
        return replace(found, conflicts=checkout.conflicts())
    except GitError as error:
        return replace(found, problem=str(error))


class Checkout:
    """One look at a working tree and its branches. Any member may raise `GitError`."""

    def __init__(self, repo: Repo) -> None:
        self._repo, self._git = repo, Git(repo.root)

    @cached_property
    def uncommitted(self) -> frozenset[str]:
        return frozenset(status.read(self._git, None).origins)

    @cached_property
    def base(self) -> Base | None:
        """Git records no base, so it is taken to be the likely branch that this one left last."""
        bases = map(self._compared, self._likely_bases()) if self._head else ()
        return min(bases, key=lambda base: base.ahead, default=None)

    @cached_property
    def is_trunk(self) -> bool:
        """Whether it is on a branch that others are merged into."""
        return self._repo.branch in self._trunks

    @cached_property
    def unmerged(self) -> frozenset[str]:
        """The files that its own commits change, unless the base has them just so, as after a squash."""
        if (base := self.base) is None or not base.ahead:
            return frozenset()
        if not (fork := self._text("merge-base", base.commit_id, self._head)):
            return frozenset()
        return self._differing(fork) & self._differing(base.commit_id)

    def unpushed(self) -> int | None:
        if not (self._head and self._text("remote")):
            return None
        return int(self._text("rev-list", "--count", self._head, "--not", "--remotes", "--"))

    def committed_at(self, paths: list[str], since: float) -> dict[str, float]:
        """When each of `paths` was last committed, if that was after `since`."""
        if not (self._head and paths):
            return {}
        listing = ("rev-list", f"--max-age={int(since)}", "--timestamp", self._head, "--", *paths)
        rows = map(str.split, self._text("--literal-pathspecs", *listing).splitlines())
        commits = [status.Commit(name, float(time), "") for time, name in rows]
        return {path: max(c.time for c in made) for path, made in status.commits_by_path(self._git, commits).items()}

    def conflicts(self) -> tuple[str, ...] | None:
        if (base := self.base) is None:
            return None
        if not (base.ahead and base.behind):
            return ()
        try:
            with tempfile.TemporaryDirectory(prefix="ait-merge-") as scratch:
                self._borrow_objects(Path(scratch))
                apart = {"GIT_DIR": scratch, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
                trial = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", base.commit_id, self._head)
                tree, *paths = names(self._git.run(*trial, environment=apart)) or [""]
        except OSError as error:
            raise GitError(f"no folder could be made for a trial merge ({error.strerror})") from error
        except GitError as error:
            if "usage:" in str(error) or "unknown rev" in str(error):
                raise GitError("a trial merge needs git 2.38 or later") from error
            raise
        return tuple(dict.fromkeys(paths)) if tree else None

    def _borrow_objects(self, scratch: Path) -> None:
        """Make a git folder that has the repository's history and none of its settings, so no driver or filter."""
        common = self._repo.root / os.fsdecode(self._git.run("rev-parse", "--git-common-dir").removesuffix(b"\n"))
        for folder in ("refs", "info", "objects/info"):
            (scratch / folder).mkdir(parents=True)
        for name, target in (("borrowed", "objects"), ("shallow", "shallow"), ("info/attributes", "info/attributes")):
            (scratch / name).symlink_to(common / target)
        (scratch / "objects/info/alternates").write_text("../borrowed\n")
        (scratch / "HEAD").write_text(f"{self._head}\n")
        hashing = "sha256" if len(self._head) == 64 else "sha1"
        (scratch / "config").write_text(f"[core]\nrepositoryFormatVersion=1\n[extensions]\nobjectFormat={hashing}\n")

    @cached_property
    def _head(self) -> str:
        """Empty before the first commit."""
        return self._text("rev-parse", "--quiet", "--verify", "HEAD")

    @cached_property
    def _refs(self) -> dict[str, tuple[str, str, str]]:
        """Each branch's commit, the branch that it stands for, and its upstream."""
        listed = self._text("for-each-ref", "--format=%(refname) %(objectname) %(symref) %(upstream)", _LOCAL, _REMOTE)
        rows = ([*row.split(" "), "", ""] for row in listed.split("\n") if row)
        return {row[0]: (row[1], row[2], row[3]) for row in rows}

    @cached_property
    def _trunks(self) -> list[str]:
        defaults = (target.removeprefix(ref.removesuffix("HEAD")) for ref, (_, target, _) in self._refs.items())
        return list(dict.fromkeys([*filter(None, defaults), *_USUAL_BASES]))

    def _likely_bases(self) -> list[str]:
        own = self._repo.branch
        if self.is_trunk:
            return self._published(own)
        main_checkout = locate(self._repo.main) if self._repo.main != self._repo.root else None
        branches = [*self._trunks, *([main_checkout.branch] if main_checkout else [])]
        return [self._furthest(refs) for name in branches if name != own and (refs := self._copies(name))]

    def _published(self, branch: str) -> list[str]:
        upstream = self._refs.get(_LOCAL + branch, ("", "", ""))[2] or f"{_REMOTE}origin/{branch}"
        return [upstream] if upstream in self._refs else []

    def _copies(self, branch: str) -> list[str]:
        return [ref for ref in (_LOCAL + branch, *self._published(branch)) if ref in self._refs]

    def _furthest(self, copies: list[str]) -> str:
        """The local branch, unless it merely lags behind the remote's."""
        local, remote = (self._refs[ref][0] for ref in (copies[0], copies[-1]))
        lags = local != remote and self._text("merge-base", local, remote) == local
        return copies[-1] if lags else copies[0]

    def _compared(self, ref: str) -> Base:
        commit = self._refs[ref][0]
        behind, ahead = self._text("rev-list", "--left-right", "--count", f"{commit}...{self._head}", "--").split()
        return Base(ref.removeprefix(_LOCAL).removeprefix(_REMOTE), commit, int(ahead), int(behind))

    def _differing(self, commit: str) -> frozenset[str]:
        return frozenset(names(self._git.run("diff-tree", "-r", "-z", "--name-only", commit, self._head, "--")))

    def _text(self, *args: str) -> str:
        return self._git.run(*args).decode(errors="replace").strip()
