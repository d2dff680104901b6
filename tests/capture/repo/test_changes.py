import os
import time

import pytest

from ait.capture.repo import changes, git
from tests.support.repository import LONG_AGO, Repository

BEGAN = LONG_AGO + 100


def by_path(found):
    return {file.path: file for file in found.files}


def reasons(found):
    return {item.path: item.reason for item in found.left_out}


def test_every_kind_of_change_is_found_and_older_commits_are_not(repo):
    repo.commit({"old.py": "old\n", "staged.py": "a\n", "loose.py": "a\n", "gone.py": "bye\n"})
    repo.commit({"done.py": "done\n"}, "Add done", time=BEGAN + 5)
    repo.write("staged.py", "b\n")
    repo.git("add", "staged.py")
    repo.write("loose.py", "c\n")
    repo.write("deep/new.py", "one\n++two\n")
    (repo.root / "gone.py").unlink()

    found = changes.collect(repo.root / "deep", BEGAN)

    assert {file.path: (file.origin, file.action, file.added_lines) for file in found.files} == {
        "done.py": ("committed", "new", ["done"]),
        "staged.py": ("staged", "", ["b"]),
        "loose.py": ("unstaged", "", ["c"]),
        "gone.py": ("unstaged", "deleted", []),
        "deep/new.py": ("untracked", "new", ["one", "++two"]),
    }
    assert found.commits == ("Add done",)


def test_a_file_changed_twice_shows_its_net_change(repo):
    repo.commit({"a.py": "first\n"})
    repo.commit({"a.py": "stub\n"}, time=BEGAN + 5)
    repo.write("a.py", "real\n")
    (file,) = changes.collect(repo.root, BEGAN).files
    assert (file.origin, file.removed_lines, file.added_lines) == ("committed, unstaged", ["first"], ["real"])


def test_what_is_staged_but_undone_in_the_tree_still_shows(repo):
    repo.commit({"a.py": "first\n"})
    repo.write("a.py", "staged\n")
    repo.git("add", "a.py")
    repo.write("a.py", "first\n")
    assert changes.collect(repo.root).files[0].added_lines == ["staged"]


def test_work_from_before_the_agent_is_marked(repo):
    repo.write("a.py", "mine\n")
    assert changes.collect(repo.root, time.time() + 60).files[0].earlier
    assert not changes.collect(repo.root, time.time() - 60).files[0].earlier


def test_a_rename_is_one_change(repo):
    repo.commit({"a.py": "same\n" * 20})
    repo.git("mv", "a.py", "b c.py")
    assert [(file.path, file.action, file.patch) for file in changes.collect(repo.root).files] == [
        ("b c.py", "renamed from a.py", "")
    ]


@pytest.mark.parametrize("name", ["a b/c b/d.py", 'q"uote\t.py', "new\nline", "größe.py", ":(top)x", "-rf", "[x]*.py"])
def test_odd_file_names(repo, name):
    repo.commit({name: "a\r\n"})
    repo.write(name, "b\r\n")
    assert by_path(changes.collect(repo.root))[name].added_lines == ["b"]


def test_no_repository(tmp_path):
    assert changes.collect(tmp_path).render() == "Not in a git repository."
    assert git.locate("") is None
    assert git.locate(tmp_path / "gone") is None


def test_no_commits_and_a_first_commit_by_the_agent(repo):
    repo.write("a.py", "a\n")
    repo.git("add", "a.py")
    assert changes.collect(repo.root, BEGAN).files[0].origin == "staged"
    repo.commit(time=BEGAN + 5)
    assert changes.collect(repo.root, BEGAN).files[0].origin == "committed"


def test_a_worktree_has_its_own_branch_and_changes(repo, tmp_path):
    repo.commit({"a.py": "a\n"})
    repo.git("worktree", "add", "-b", "feature/x", str(tmp_path / "side"))
    (tmp_path / "side/a.py").write_text("b\n")
    found = changes.collect(tmp_path / "side")
    assert (found.repo.project, found.repo.branch, found.files[0].added_lines) == ("shop", "feature/x", ["b"])


def test_a_rebase_under_way_shows_its_branch_and_conflict(repo):
    repo.commit({"a.py": "base\n"})
    repo.git("branch", "topic")
    repo.commit({"a.py": "theirs\n"})
    repo.git("switch", "topic")
    repo.commit({"a.py": "ours\n"})
    repo.git("rebase", "main", check=False)
    text = changes.collect(repo.root, BEGAN).render()
    assert text.startswith("On topic, with a rebase under way")
    assert "+<<<<<<<" in text


def test_a_detached_head_is_named_by_its_commit(repo):
    repo.commit({"a.py": "a\n"})
    repo.git("switch", "--detach")
    assert git.locate(repo.root).branch == repo.git("rev-parse", "--short=7", "HEAD").decode().strip()


def test_huge_binary_and_special_files_are_named_but_not_read(repo):
    repo.commit({"was-big.txt": "x\n" * 600_000, "image.png": b"\0a"})
    (repo.root / "was-big.txt").unlink()
    repo.write("image.png", b"\0b")
    repo.write("big.txt", "x\n" * 600_000)
    repo.write("new.bin", b"\0\1")
    os.mkfifo(repo.root / "pipe")
    Repository(repo.root / "nested")
    found = changes.collect(repo.root)
    assert not found.files
    assert set(reasons(found)) == {"was-big.txt", "image.png", "big.txt", "new.bin", "nested"}


def test_too_many_files_are_counted(repo, monkeypatch):
    monkeypatch.setattr(changes, "MAX_FILES", 3)
    repo.commit({"z.py": "a\n"})
    for name in ("z.py", "a", "b", "c", "d"):
        repo.write(name, "b\n")
    found = changes.collect(repo.root)
    assert "z.py" in by_path(found)
    assert found.left_out[0].path == "2 more files"


def test_private_and_ignored_files_are_never_read_even_when_tracked(repo):
    names = [".env", "api/.env.production", "prod.ENV", "local.json", "dropped.json", "id_rsa"]
    repo.commit({".gitignore": "*.json\nbuild/\n"} | dict.fromkeys(names, "CANARY one\n"))
    for name in [*names, ".env.local", "build/out.js"]:
        repo.write(name, "CANARY two\n")
    repo.git("rm", "--cached", "--force", "dropped.json")
    found = changes.collect(repo.root, LONG_AGO - 100)
    assert "CANARY" not in found.render()
    assert (reasons(found)[".env"], reasons(found)["local.json"]) == ("private", "ignored")


def test_links_are_not_followed(repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a.py").write_text("CANARY\n")
    repo.commit({"folder/a.py": "a\n", ".gitignore": "hidden\n", "hidden": "CANARY\n"})
    (repo.root / "folder/a.py").unlink()
    (repo.root / "folder").rmdir()
    for name, target in {"folder": outside, "file": outside / "a.py", "inner": "hidden", "loop": "loop"}.items():
        (repo.root / name).symlink_to(target)
    found = changes.collect(repo.root)
    assert "CANARY" not in found.render()
    assert set(reasons(found)) == {"folder", "folder/a.py", "file", "inner", "loop"}


@pytest.fixture
def trap(tmp_path):
    """A program that leaves a file behind when it runs."""
    script = tmp_path / "trap"
    script.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    script.chmod(0o755)
    return script


def arm(repo, trap):
    keys = "core.fsmonitor core.pager diff.external diff.x.textconv diff.x.command gpg.program core.sshCommand"
    for key in [*keys.split(), "filter.X.y.clean", "filter.X.y.smudge", "filter.long.process"]:
        repo.git("config", key, str(trap))
    repo.git("config", "filter.X.y.required", "true")
    repo.git("config", "log.showSignature", "true")
    repo.write(".git/info/attributes", "*.py diff=x filter=X.y\n*.md filter=long\n")
    (repo.root / ".git/hooks").mkdir(exist_ok=True)
    (repo.root / ".git/hooks/post-index-change").symlink_to(trap)


def test_no_configured_program_runs_and_nothing_in_git_is_written(repo, trap, monkeypatch):
    inner = Repository(repo.root / "module")
    inner.commit({"m.py": "a\n"})
    repo.commit({"a.py": "a\n", "touched.py": "a\n", "b.md": "a\n"})
    repo.commit({"c.py": "c\n"}, time=BEGAN + 5)
    for each in (repo, inner):
        arm(each, trap)
    repo.git("config", "diff.submodule", "diff")
    for name in ("a.py", "b.md", "module/m.py"):
        repo.write(name, "b\n")
    os.utime(repo.root / "touched.py", (1, 1))
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", str(trap))

    def written():
        return {path: path.lstat().st_mtime_ns for path in [repo.root / ".git", *(repo.root / ".git").rglob("*")]}

    before = written()
    found = changes.collect(repo.root, BEGAN)
    assert reasons(found) == dict.fromkeys(("a.py", "b.md", "c.py"), "under a git filter")
    assert written() == before
    assert not trap.with_name("ran").exists()
    repo.git("status", check=False)
    assert trap.with_name("ran").exists(), "plain git should have sprung the trap"


def test_a_filter_that_cannot_be_switched_off_stops_the_reading(repo, trap):
    repo.commit({"a.py": "a\n"})
    repo.git("config", "filter.a=b.clean", str(trap))
    repo.write(".git/info/attributes", "* filter=a=b\n")
    repo.write("a.py", "b\n")
    assert "cannot be switched off" in changes.collect(repo.root).render()
    assert not trap.with_name("ran").exists()


def test_a_partial_clone_does_not_fetch(repo, trap):
    repo.commit({"a.py": "a\n"})
    blob = repo.git("rev-parse", "HEAD:a.py").decode().strip()
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    for key, value in {"url": str(repo.root), "promisor": "true", "uploadpack": str(trap)}.items():
        repo.git("config", f"remote.origin.{key}", value)
    repo.write("a.py", "changed\n")
    assert "git said" in reasons(changes.collect(repo.root))["all changes"]
    assert not trap.with_name("ran").exists()


def test_neither_config_nor_environment_points_git_elsewhere(repo, tmp_path, monkeypatch):
    other = Repository(tmp_path / "other")
    other.write("a.py", "CANARY\n")
    repo.commit({"a.py": "a\n"})
    repo.git("config", "core.worktree", str(other.root))
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    assert changes.collect(repo.root).render() == "On main: no changes."


def test_missing_git_is_said_and_is_not_no_changes(repo, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert "git could not be started" in changes.collect(repo.root).render()
