"""Which scripts only read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ait.facts.commands import reading
from ait.facts.commands.reading import only_reads


@pytest.mark.parametrize(
    "script",
    [
        "ls",
        "sed -n '1,80p' a.py",
        "rg -n 'a|b > c; `rm x`' src 2>/dev/null | head -5",
        "cd api && git -C .. diff HEAD~1 | grep -i todo",
        "find . -name '*.py' | sort | uniq -c",
        "bash -lc 'nl -ba a.py | sed -n \"3,9p\"'",
        "wc -l $(git ls-files)",
        "for f in a b; do\n  cat $f\ndone",
        "awk '$1 > 3' a.txt",
        "grep -q x a > /dev/null",
    ],
)
def test_a_script_that_only_reads(script):
    assert only_reads(script)


@pytest.mark.parametrize(
    "script",
    [
        "",
        "cat a > b",
        "cat a; make",
        "cat a\nrm a",
        "catalog",
        "cat a | tee b",
        "ls | xargs rm",
        "sed -n -i 1p a",
        "sed -Ei s/a/b/ a",
        "sed -n 's/a/b/w out' a",
        "sort -o a a",
        "uniq a b",
        "awk '{print > \"b\"}' a",
        "find . -delete",
        "find . -exec rm {} +",
        "git diff --output=a",
        "git difftool",
        "git -C log push",
        'echo "$(make)"',
        "echo `make`",
        "diff a <(make)",
        '[ -n "$(make)" ] && ls',
        "sh -c 'cat a' > b",
        "sh -c 'rm $0' ls",
        "ls;" * 600 + "(rm a)",
    ],
    ids=lambda script: script[:30],
)
def test_a_script_that_does_more(script):
    assert not only_reads(script)


_PIECES = ["cat", "rg", " a", " ", "|", ";", "&&", "'", '"', " > b", " 2>&1", "$(", ")", "rm", "\n", " -i", "git log"]


@given(st.lists(st.sampled_from(_PIECES), max_size=6).map("".join))
def test_the_parser_confirms_whatever_passes_without_it(rest):
    script = f"cat a{rest}"
    assert only_reads(script) == reading._all_read(script)
