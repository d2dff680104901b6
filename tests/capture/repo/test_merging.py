import os
import shutil

import pytest

from ait.capture.repo.merging import readiness
from tests.support.repository import Repository

LINES = "".join(f"line {number}\n" for number in range(20))


def diverge(repo, ours, theirs):
    repo.commit({"cart.py": LINES})
    repo.git("checkout", "-qb", "fix")
    repo.git("checkout", "-q", "main")
    repo.commit({"cart.py": LINES.replace(*theirs)})
    repo.git("checkout", "-q", "fix")
    repo.commit({"cart.py": LINES.replace(*ours)})


def counts(found):
    return found.base.name, found.base.ahead, found.base.behind


def everything_in(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


@pytest.mark.parametrize(("theirs", "conflicts"), [(("line 2\n", "B\n"), ("cart.py",)), (("line 15\n", "B\n"), ())])
def test_a_trial_merge_writes_nothing_and_runs_no_driver_or_filter(repo, home, theirs, conflicts):
    diverge(repo, ("line 2\n", "A\n"), theirs)
    ran = home / "ran"
    repo.write(".gitattributes", "* merge=own filter=own\n")
    for scope in ("--local", "--global"):
        for name in ("merge.own.driver", "filter.own.clean", "filter.own.smudge"):
            repo.git("config", scope, name, f"touch {ran}")
        repo.git("config", scope, "merge.default", "own")
        repo.git("config", scope, "merge.renormalize", "true")
    before = everything_in(repo.root)
    found = readiness(repo.root)
    assert (counts(found), found.conflicts, found.uncommitted, found.unpushed) == (("main", 1, 1), conflicts, 1, None)
    assert everything_in(repo.root) == before
    assert not ran.exists()


def test_gits_own_union_merge_is_no_conflict(repo):
    diverge(repo, ("line 2\n", "A\n"), ("line 2\n", "B\n"))
    repo.write(".gitattributes", "cart.py merge=union\n")
    assert readiness(repo.root).conflicts == ()


def test_a_worktree_in_an_awkward_folder_has_the_branch_that_it_left_as_its_base(tmp_path):
    repo = Repository(tmp_path / 'a:b "c"')
    repo.commit({"cart.py": LINES})
    repo.git("checkout", "-qb", "release")
    repo.commit({"notes": "1"})
    repo.git("worktree", "add", "-qb", "fix", str(tmp_path / "tree"))
    repo.commit({"cart.py": "theirs\n"})
    repo.root = tmp_path / "tree"
    repo.commit({"cart.py": "ours\n"})
    found = readiness(repo.root)
    assert (counts(found), found.conflicts) == (("release", 1, 1), ("cart.py",))


def test_the_remotes_default_branch_is_the_base_when_the_local_one_lags(repo, tmp_path):
    repo.git("checkout", "-qb", "stable")
    repo.commit({"cart.py": LINES})
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    repo.commit({"more": "1"})
    repo.root = tmp_path / "clone"
    repo.git("fetch", "-q")
    assert counts(readiness(repo.root)) == ("origin/stable", 0, 1)
    repo.git("checkout", "-qb", "fix")
    repo.commit({"mine": "1"})
    found = readiness(repo.root)
    assert (counts(found), found.unpushed, found.conflicts) == (("origin/stable", 1, 1), 1, ())
    repo.git("push", "-q", "origin", "fix")
    assert readiness(repo.root).unpushed == 0


def test_with_no_base_or_no_commit_or_no_repository(repo, home):
    assert readiness(home) is None
    repo.write("cart.py", LINES)
    assert (readiness(repo.root).uncommitted, readiness(repo.root).problem) == (1, "")
    repo.commit()
    assert (readiness(repo.root).base, readiness(repo.root).conflicts) == (None, None)


def test_unrelated_histories_cannot_be_told(repo):
    repo.commit({"cart.py": LINES})
    repo.git("checkout", "-q", "--orphan", "pages")
    repo.commit({"index.html": "hello"})
    found = readiness(repo.root)
    assert (found.conflicts, "unrelated" in found.problem) == (None, True)


def test_an_older_git_cannot_tell_and_gives_the_rest(repo, home, monkeypatch):
    diverge(repo, ("line 2\n", "A\n"), ("line 2\n", "B\n"))
    refuse = 'case "$*" in *merge-tree*) echo "usage: git merge-tree <base-tree>" >&2; exit 129;; esac'
    (home / "git").write_text(f'#!/bin/sh\n{refuse}\nexec {shutil.which("git")} "$@"\n')
    (home / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}{os.pathsep}{os.environ['PATH']}")
    found = readiness(repo.root)
    assert (counts(found), found.conflicts, "2.38" in found.problem) == (("main", 1, 1), None, True)
