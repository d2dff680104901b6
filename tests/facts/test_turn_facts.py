"""A turn's files, git acts, question, time and cost."""

import pytest
from msgspec.structs import replace

from ait.capture.transcript.events import Reply, Spent, ToolKind
from tests.facts.support import edit, run, tool, turn_of


@pytest.mark.parametrize(
    ("script", "paths"),
    [
        ("cat > a.py <<E\nx = 1\nE", ["a.py"]),
        ("(cd web && sed -i s/a/b/ a.ts); sed -i s/a/b/ b.py", ["web/a.ts", "b.py"]),
        ("F=src/a.py; sed -i s/a/b/ $F", ["src/a.py"]),
        ("D=src; cd $D && echo x >> a.py", ["src/a.py"]),
        ("./generate | tee src/a.py build.log", ["src/a.py"]),
        ("jq . package.json > /tmp/p && mv /tmp/p package.json", ["package.json"]),
        ("git mv a.py lib", ["lib/a.py"]),
        ("patch -p1 <<E\n--- a/a.py\n+++ b/a.py\nE", ["a.py"]),
        ("python - <<E\np = Path('a.py')\np.write_text(open('in.txt').read())\nopen('b.py', 'w')\nE", ["a.py", "b.py"]),
        ("node -e \"fs.writeFileSync('a.js', '')\"", ["a.js"]),
        ("cargo add serde", ["Cargo.toml"]),
        ("black . && rm -rf dist && cp a.py /tmp/a.py", []),
    ],
)
def test_the_files_that_a_script_changes(script, paths):
    assert [file.path for file in turn_of(run(script)).files] == paths


@pytest.mark.parametrize(
    ("script", "output", "code", "expected"),
    [
        ("git commit -m Fix", "[main 1234567] Fix", 0, [("commit", True, "1234567", "Fix")]),
        (
            "git commit -qF - <<E\nFix\n\nWhy\nE\ngit log --oneline",
            "1234567 Fix",
            0,
            [("commit", True, "1234567", "Fix")],
        ),
        ("git commit -m Fix && git push", "lint failed", 1, [("commit", False, "", "Fix"), ("push", False, "", "")]),
        ("git push | tail -1", " * [new branch]      fix -> fix", 0, [("push", True, "fix", "")]),
        ("git push | tail -3", " ! [rejected]  main -> main (fetch first)", 0, [("push", False, "", "")]),
        ("git push | tail -1", "hint: see the manual", 0, [("push", None, "", "")]),
        ("git push --dry-run", "", 0, []),
        (
            "gh pr create -t Fix",
            "https://a.test/o/r/pull/7",
            0,
            [("pull-request", True, "https://a.test/o/r/pull/7", "Fix")],
        ),
        ("gh pr merge 7", "", 0, [("merge", True, "", "")]),
        ("gh pr merge 7 --auto", "", 0, [("merge", None, "", "")]),
    ],
)
def test_commits_pushes_and_pull_requests(script, output, code, expected):
    made = turn_of(run(script, output, code)).git
    assert [(act.kind, act.succeeded, act.ref, act.subject) for act in made] == expected


@pytest.mark.parametrize(
    ("closing", "question"),
    [
        ("Done. **Shall I push?**", "Shall I push?"),
        ("Which one?\r\n\r\n1. Keep it\r\n2. Drop it", "Which one?"),
        ("Shall I push?\n\nI can also wait.", "Shall I push?"),
        ("改好了。要提交吗？", "要提交吗？"),
        ("直しました。コミットしますか。", "コミットしますか。"),
        ("هل أتابع؟", "هل أتابع؟"),
        ("Να συνεχίσω;", "Να συνεχίσω;"),
        ("Why did it fail?\n\nThe cache was stale.\n\nIt is fixed.", ""),
        ("It now uses `a ? b : c` and https://a.test/?q=1", ""),
        ('The dialog asks "Are you sure? " first.', ""),
        ("Run:\n```\nok? yes\n```", ""),
        ("First this; then that;", ""),
    ],
)
def test_the_closing_question(closing, question):
    assert turn_of(Reply(closing)).asks == question


def timed(events, *times):
    return [replace(event, time=time) for event, time in zip(events, times, strict=True)]


def test_time_and_cost():
    first, second = timed(run("make"), 10, 20), timed(run("cd web && npm run build"), 15, 30)
    steps = [
        *(first[0], second[0], first[1], second[1]),
        timed(run("ls"), 31, 32),
        timed(tool(ToolKind.ASK, "Which?"), 40, 100),
        timed(run("make"), 110, 120)[0],
        *(Spent(100, 20), Spent(5, 5, dollars=0.25)),
    ]
    turn = turn_of(*steps, over=False)
    assert (turn.write_spans, turn.folders) == (((10, 30), (110, None)), (".", "web"))
    assert (turn.seconds_asking, turn.tokens, turn.cost) == (60, 130, 0.25)
    assert turn_of(edit()).cost is None


def test_no_quote_ends_in_half_a_word():
    (made,) = turn_of(run("pytest", f"FAILED a.py::test_a - {'x ' * 130}{'Q' * 60}", 1)).runs
    assert made.quote.startswith("FAILED") and "Q" not in made.quote
