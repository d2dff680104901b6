import time
from copy import copy

import pytest
from msgspec.structs import replace

from ait.capture.panes.listing import Pane
from ait.capture.repo.git import Git
from ait.monitor.overlap_view import OverlapView
from ait.monitor.rows import Recorded
from ait.record import overlaps as module
from ait.record.advancing import advance
from ait.record.overlaps import Overlap, overlaps, shared_files
from tests.support.repository import Repository
from tests.support.scribe import Scribe


@pytest.fixture
def editor(tmp_path):
    def edit(checkout, name="cart.py"):
        scribe = Scribe(tmp_path / f"agent-{len(everyone)}", f"%{len(everyone)}")
        scribe.cwd = checkout
        scribe.prompt("Change it.")
        scribe.write(name, f"by = {len(everyone)}\n")
        scribe.finish("Changed.")
        everyone.append(replace(scribe.observed(), pane=Pane(scribe.key, 0)))

    edit.everyone = everyone = []
    return edit


@pytest.fixture
def found(store, editor):
    return lambda: overlaps(store, shared_files((agent, advance(store, agent).overview) for agent in editor.everyone))


@pytest.fixture
def tree(repo, tmp_path):
    repo.commit({"cart.py": "by = None\n", "src/tax.py": "rate = 1\n"})
    repo.git("worktree", "add", "-qb", "fix", str(tmp_path / "tree"))
    tree = copy(repo)
    tree.root = tmp_path / "tree"
    return tree


def test_in_one_checkout_until_it_is_long_committed(repo, tree, editor, found, monkeypatch):
    editor(repo.root, "src/tax.py")
    editor(repo.root / "src", "tax.py")
    editor(repo.root)
    assert found() == {"%0": (Overlap("src/tax.py", ("%1",)),), "%1": (Overlap("src/tax.py", ("%0",)),)}
    repo.commit(time=time.time())
    assert len(found()) == 2
    monkeypatch.setattr(module, "RECENT", 0)
    assert found() == {}


@pytest.mark.parametrize("where", ["repo", "tree"])
def test_a_new_edit_does_not_revive_anothers_old_commit(request, tree, editor, found, monkeypatch, where):
    checkout = request.getfixturevalue(where)
    monkeypatch.setattr(module, "RECENT", 0)
    editor(checkout.root)
    checkout.commit(time=time.time())
    editor(checkout.root)
    assert found() == {}


@pytest.mark.parametrize("how", [["merge", "-q", "fix"], ["merge", "-q", "--squash", "fix"]])
def test_across_worktrees_until_it_is_merged(repo, tree, editor, found, monkeypatch, how):
    monkeypatch.setattr(module, "RECENT", 0)
    editor(tree.root)
    tree.commit(time=time.time())
    repo.git("worktree", "add", "-qb", "other", "../other")
    editor(repo.root.parent / "other")
    assert set(found()) == {"%0", "%1"}
    repo.git(*how)
    repo.git("commit", "-qm", "Merge", "--allow-empty")
    assert found() == {}


def test_an_undone_edit_and_a_namesake_in_another_repository_are_none(repo, tree, editor, found, tmp_path):
    editor(repo.root)
    editor(Repository(tmp_path / "else/shop").root)
    editor(tree.root)
    tree.git("checkout", "cart.py")
    assert found() == {}


def test_outside_git_the_same_file_is_one(home, editor, found):
    editor(home)
    editor(home)
    assert found()["%0"] == (Overlap(str(home / "cart.py"), ("%1",)),)


def test_a_monitor_asks_git_only_about_shared_files_and_not_at_each_tick(repo, tree, editor, store, monkeypatch):
    def refresh():
        recorded = {agent.key: Recorded(advance(store, agent).overview) for agent in editor.everyone}
        with monkeypatch.context() as patch:
            patch.setattr(Git, "run", lambda *args, **more: asked.append(args) or run(*args, **more))
            asked.clear()
            view._not_before = 0
            view.refresh(editor.everyone, recorded)
        return bool(asked), len(view.overlaps)

    view, asked, run = OverlapView(store), [], Git.run
    editor(repo.root)
    editor(tree.root, "src/tax.py")
    assert refresh() == (False, 0)
    editor(tree.root)
    assert [refresh(), refresh()] == [(True, 2), (False, 2)]
