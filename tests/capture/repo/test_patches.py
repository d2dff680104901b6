"""Real output of git, for names and changes that trip diff parsers."""

import os

import pytest

from ait.capture.repo.changes import collect


@pytest.mark.parametrize("name", ['quo"te', "tab\tbed", "a b/c d", "é"])
def test_a_change_of_mode_alone_keeps_its_name(repo, name):
    repo.commit({name: "x\n"})
    os.chmod(repo.root / name, 0o755)
    assert [(file.path, file.action) for file in collect(repo.root).files] == [(name, "new mode 100755")]


def test_crlf_a_missing_last_newline_and_lines_that_look_like_headers(repo):
    repo.commit({"a.txt": "-- old\n"})
    (repo.root / "a.txt").write_bytes(b"++ new\r\ndiff --git a/b b/b")
    (file,) = collect(repo.root).files
    assert (file.removed_lines, file.added_lines) == (["-- old"], ["++ new", "diff --git a/b b/b"])
