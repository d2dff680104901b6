"""One agent's own changes, in whichever repositories they lie. Those of others are only named."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from ait.capture.repo import files, outside_git, restored, status
from ait.capture.repo.authorship import CLOCK_TICK, Authorship, package_folders
from ait.capture.repo.changes import MAX_FILES, ChangeReader, Changes, LeftOut
from ait.capture.repo.git import Git, GitError, Repo, locate, names, repo_around
from ait.capture.repo.status import RepoStatus
from ait.patterns import regex
from ait.text import counted, one_line

NOT_ITS_WORK = "not changed by the agent"
STASHED = "stashed and restored by the agent, which hides who changed it"
DOUBTFUL = "saved while the agent worked, but perhaps not by it"
MAX_REPOSITORIES = 40
_MOST_NAMED = 30
_MOST_IN_A_LINE = 5
_LITTER = regex(
    r"\.(?:log|pid|out|tmp|tsbuildinfo|lcov)$|\.egg-info/|/(?:\.?coverage|htmlcov|test-results)(?:[/.]xml|/|$)"
)


def collect(
    cwd: str,
    author: Authorship,
    since: float | None,
    folders: Iterable[str] = (),
    elsewhere: Callable[[Path], Authorship] | None = None,
    *,
    with_doubtful: bool = False,
) -> Changes:
    """If git fails, the result says so, and nothing is raised.

    `folders` are where its commands ran. `elsewhere` replaces `author` for a repository outside its project.
    `with_doubtful` is for the user's own eyes: it takes in the files that may be the user's too.
    """
    if not os.path.isdir(cwd):
        return Changes(unread=(one_line(f"the agent's folder {cwd} is gone" if cwd else "its folder is unknown"),))
    home = locate(cwd)
    root = home.root if home else files.real(Path(cwd))
    search = _Search(root, author, since, elsewhere or (lambda _: author), with_doubtful)
    written = outside_git.Written() if home else outside_git.search(files.real(Path(cwd)), author)
    search.run(list(filter(None, [home, *map(locate, [*folders, *written.repositories])])), written)
    return replace(search.reader.changes(home), not_its_own=search.not_its_own)


class _Search:
    def __init__(
        self,
        root: Path,
        author: Authorship,
        since: float | None,
        elsewhere: Callable[[Path], Authorship],
        with_doubtful: bool,
    ) -> None:
        self._elsewhere, self._with_doubtful = elsewhere, with_doubtful
        self.reader = ChangeReader(root)
        self._root, self._author, self._since = root, author, since
        self._others: list[Path] = []
        self._doubtful: list[Path] = []
        self._edited: dict[Repo | None, list[str]] = defaultdict(list)
        around = cache(repo_around)
        for file in sorted(author.edited):
            self._edited[around(os.path.dirname(file))].append(file)

    @property
    def not_its_own(self) -> frozenset[str]:
        return frozenset(map(self.reader.name, (*self._others, *self._doubtful)))

    def run(self, worked_in: list[Repo], written: outside_git.Written) -> None:
        queue = list(dict.fromkeys([*worked_in, *filter(None, self._edited)]))
        for repo in queue:
            if repo in queue[MAX_REPOSITORIES:]:
                self.reader.unread.append(f"there are more than {MAX_REPOSITORIES} repositories to look into")
                break
            # An edit to one file of, say, a repository of dotfiles is no claim to all that changed there meanwhile.
            whole = repo in worked_in or repo.root.is_relative_to(self._root)
            try:
                found = list(self._visit(repo, whole=whole))
            except GitError as error:
                self.reader.fail(repo.root, error)
            else:
                worked_in += found
                queue += (inner for inner in dict.fromkeys(found) if inner not in queue)
        loose = (file for file in self._edited[None] if Path(file).is_relative_to(self._root))
        unedited = {file: () for file in written.files if file not in self._author.edited}
        own, doubtful = self._sort_out(self._author, unedited, set(unedited))
        self._doubtful += map(Path, sorted(doubtful))
        wanted = dict.fromkeys([*filter(os.path.lexists, loose), *sorted(own)])
        self.reader.read_whole(list(wanted))
        for file in [file for file in written.ignored if file not in wanted][:_MOST_NAMED]:
            self.reader.leave_out(Path(file), "ignored")
        self.reader.unread += filter(None, [written.unread])
        self.reader.left_out += (*self._named(self._doubtful, DOUBTFUL), *self._named(self._others, NOT_ITS_WORK))
        if missed := [self.reader.name(file) for file in self._doubtful if _would_be_reviewed(file)]:
            more = f" and {len(missed) - _MOST_IN_A_LINE} more" if len(missed) > _MOST_IN_A_LINE else ""
            self.reader.unread.append(str(LeftOut(", ".join(missed[:_MOST_IN_A_LINE]) + more, DOUBTFUL)))

    def _named(self, listed: list[Path], reason: str) -> Iterator[LeftOut]:
        yield from (LeftOut(self.reader.name(file), reason) for file in listed[:_MOST_NAMED])
        if len(listed) > _MOST_NAMED:
            yield LeftOut(counted(len(listed) - _MOST_NAMED, "more file"), reason)

    def _sort_out(
        self, author: Authorship, written: Mapping[str, tuple[float, ...]], new: set[str]
    ) -> tuple[set[str], set[str]]:
        own, doubtful = author.sort_out(written, new)
        return (own | doubtful, set()) if self._with_doubtful else (own, doubtful)

    def _visit(self, repo: Repo, *, whole: bool) -> Iterator[Repo]:
        """Reads the agent's work in `repo`, and gives the further repositories that its commands may have changed."""
        git = Git(repo.root)
        edited = [os.path.relpath(file, repo.root) for file in self._edited.get(repo, ())]
        found = status.read(git, self._since, () if whole else edited)
        nested = [path for path in found.origins if os.path.lexists(repo.root / path / ".git")]
        packages = package_folders(repo.root, found.origins.keys() - edited)
        rest = sorted(found.origins.keys() - {*edited, *packages, *(path for path in nested if path.endswith("/"))})
        commits = status.commits_by_path(git, found.commits)
        by_command, moved = self._by_time(git, found, rest, commits)
        uncommitted = [path for path in by_command if found.origins[path] != ["committed"]]
        borrowed, unknown = restored.sort_out(git, uncommitted[:MAX_FILES], self._author_in(git))
        by_command = [path for path in by_command if path not in borrowed and path not in unknown]
        by_command, doubtful = self._by_evidence(git, found, by_command, commits)
        by_command += sorted(moved)
        self._doubtful += (repo.root / path for path in doubtful)
        for path in sorted(unknown):
            self.reader.miss(LeftOut(self.reader.name(repo.root / path), STASHED))
        own = [path for path in edited if path in found.origins] + sorted(by_command, key=found.is_untracked)
        self.reader.read(git, found, own)
        self.reader.name_packages(repo.root, packages.values())
        unseen = git.off_limits(path for path in edited if path not in found.origins)
        self.reader.left_out += (LeftOut(self.reader.name(repo.root / path), why) for path, why in unseen.items())
        its_commits = {commit for path in own for commit in commits.get(path, ())}
        self.reader.commits += (commit.subject for commit in found.commits if commit in its_commits)
        swept = {path for path in commits if any(self._author.was_running(commit.time) for commit in commits[path])}
        others = sorted(set(rest).difference(by_command, unknown, doubtful))
        self._others += (repo.root / path for path in others if found.origins[path] != ["committed"] or path in swept)
        if whole and self._author.ran_commands:
            yield from self._reachable(git, [path for path in nested if path not in packages])

    def _author_in(self, git: Git) -> Authorship:
        return self._author if git.root.is_relative_to(self._root) else self._elsewhere(git.root)

    def _by_evidence(
        self, git: Git, found: RepoStatus, paths: list[str], commits: dict[str, list[status.Commit]]
    ) -> tuple[list[str], list[str]]:
        """Those of `paths` that are its own, and those that may be."""
        author, places = self._author_in(git), {path: f"{git.root}/{path}" for path in paths}
        new = set(filter(found.is_untracked, paths))
        if len(new) < len(paths) and not author.trusts_git:
            new |= status.added(git, found).intersection(paths)
        written = {
            file: tuple(commit.time for commit in commits.get(path, ()) if author.was_running(commit.time))
            for path, file in places.items()
        }
        own, doubtful = self._sort_out(author, written, {places[path] for path in new})
        return [path for path in paths if places[path] in own], [path for path in paths if places[path] in doubtful]

    def _by_time(
        self, git: Git, found: RepoStatus, paths: list[str], commits: dict[str, list[status.Commit]]
    ) -> tuple[list[str], set[str]]:
        """Those of `paths` that were written or committed while its commands ran, and those that it moved."""
        author = self._author_in(git)

        def is_own(path: str) -> bool:
            file, times = f"{git.root}/{path}", [commit.time for commit in commits.get(path, ())]
            if any(map(author.was_running, times)):
                return not _is_older(file, self._since)  # `git add -A` sweeps up the user's files too.
            if found.origins[path] == ["committed"]:
                return bool(times) and author.wrote_before_commit(file, max(times))
            return author.wrote(file, moves=not found.is_untracked(path))

        own = set(filter(is_own, paths))
        # A move and a mere `chmod` leave the same times behind.
        stirred = [path for path in paths if path not in own and author.wrote(f"{git.root}/{path}", moves=True)]
        return sorted(own), status.moved_here(git, found, list(filter(found.is_untracked, stirred))[:MAX_FILES])

    def _reachable(self, git: Git, nested: list[str]) -> Iterator[Repo]:
        """Submodules, nested repositories, and those worktrees that it made. Any other worktree is somebody else's."""
        if (git.root / ".gitmodules").is_file():
            listed = git.run("config", "--null", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
            nested = nested + [entry.partition("\n")[2] for entry in names(listed)]
        inner = [git.root / path for path in nested if not files.leads_outside(git.root / path, git.root)]
        lines = os.fsdecode(git.run("worktree", "list", "--porcelain")).split("\n")
        linked = [Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")][1:]
        for folder in [*inner, *linked]:
            if (repo := locate(folder)) and repo.root == files.real(folder):
                is_worktree = repo.main != repo.root
                if not is_worktree or self._author.wrote(f"{folder}/.git", moves=False):
                    yield repo


def _would_be_reviewed(file: Path) -> bool:
    return not (files.is_private(file) or _LITTER.search(str(file)) or files.is_binary(file))


def _is_older(file: str, time: float | None) -> bool:
    try:
        return time is not None and os.lstat(file).st_ctime + CLOCK_TICK < time
    except OSError:
        return False
