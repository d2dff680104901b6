"""The tests' status."""

import pytest
from msgspec.structs import replace

from ait.capture.transcript.events import Aside, CallOutcome, Prompt, ToolKind, ToolResult
from tests.facts.support import FAIL, PASS, ROOT, edit, facts_of, run, tool, turn_of, write

GO_FAIL = "--- FAIL: TestSum (0.00s)\nFAIL\nFAIL\tshop/cart\t0.1s\nok  \tshop/tax\t0.1s\nFAIL"
PUSH = run("git push", "   1234567..89abcde  fix -> fix")
CHECKS = "lint\tfail\t5s\thttps://ci.test/1\ntest (linux)\t{}\t1m\thttps://ci.test/2"


def status(*steps, **settings):
    return turn_of(*steps, **settings).tests.status


def background(script):
    return tool(ToolKind.SHELL, script, outcome=CallOutcome.RUNNING)


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([run("pytest", FAIL, 1)], ""),
        ([edit()], "untested"),
        ([run("pytest", PASS), edit()], "untested"),
        ([edit(), run("pytest", PASS), edit("README.md")], "✓ 3 passed"),
        ([edit(), run("pytest", PASS), run("pytest -k sum", "1 passed in 0.1s")], "✓ 3 passed"),
        ([edit(), run("pytest | tail", FAIL)], "✗ 1 failed"),
        ([edit(), run("make test")], "✓ tests passed"),
        ([edit(), run("pytest | grep -c x", "0")], "tests unknown"),
    ],
)
def test_the_words_for_a_row(steps, words):
    assert turn_of(*steps).tests.words == words


@pytest.mark.parametrize(("output", "expected"), [("Compiling", "unknown"), (PASS, "passed"), (FAIL, "failed")])
def test_with_its_exit_code_hidden_a_run_is_judged_by_its_output(output, expected):
    call, result = run("make test", output, None)
    assert status(edit(), [call, replace(result, exit_hidden=True)]) == expected


def test_a_later_turn_tests_an_earlier_edit():
    facts = facts_of(edit(), Prompt("test it"), run("pytest", PASS))
    assert (facts.turn.tests.status, facts.tests.status) == ("no-code", "passed")
    assert [file.path for file in facts.files] == ["cart.py"]


@pytest.mark.parametrize(
    "path",
    [
        "paper.tex",
        ".github/ISSUE_TEMPLATE/a.yml",
        ".gitignore",
        "/tmp/try.py",
        "~/.claude/plans/a.md",
        ".vscode/a.json",
    ],
)
def test_what_is_no_code(path):
    assert status(edit(path)) == "no-code"


@pytest.mark.parametrize("path", ["CMakeLists.txt", "requirements.txt", "docs/conf.py", "a.yml", "~/other/a.go"])
def test_what_is_code(path):
    assert status(edit(path)) == "untested"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("for f in src/*.py; do sed -i s/a/b/ $f; done", "untested"),
        ("grep -rl a --include=*.go . | xargs sed -i s/a/b/", "untested"),
        ("git apply fix.patch", "untested"),
        ("git checkout cart.py", "untested"),
        ("rm src/old.py", "untested"),
        ("npm install left-pad", "untested"),
        ("for f in docs/*.md; do sed -i s/a/b/ $f; done", "passed"),
        ('sed -i s/a/b/ "$tmp/cart.py"', "passed"),
        ("rm -rf dist .cache", "passed"),
        ("npm install", "passed"),
        ("ruff format . && prettier --write .", "passed"),
        ("git checkout -b fix", "passed"),
    ],
)
def test_a_command_after_a_pass(script, expected):
    assert status(edit(), run("pytest", PASS), run(script)) == expected


def test_an_edit_by_a_tool_of_another_kind():
    assert status(tool(ToolKind.OTHER, "", name="mcp__code__replace_symbol_body")) == "untested"
    assert status(tool(ToolKind.OTHER, "", name="mcp__code__find_symbol")) == "no-code"


def test_a_throwaway_file_leaves_the_status_as_it_was():
    probe = [write("test_probe.py"), run("pytest test_probe.py", FAIL, 1), run("rm test_probe.py")]
    assert (status(*probe), status(edit(), run("pytest", PASS), *probe)) == ("no-code", "passed")


@pytest.mark.parametrize(
    ("failed", "output", "rerun", "expected"),
    [
        ("pytest", FAIL, "pytest", "passed"),
        ("pytest", FAIL, "pytest --lf", "passed"),
        ("pytest", FAIL, "pytest tests/test_cart.py", "passed"),
        ("pytest", FAIL, "pytest -k test_sum", "passed"),
        ("pytest", FAIL, "pytest tests/test_cart.py::test_sum", "passed"),
        ("pytest", FAIL, "pytest tests/test_tax.py", "failed"),
        ("pytest", FAIL, "pytest tests/test_cart.py -k test_other", "failed"),
        ("pytest", FAIL, "pytest -k 'not test_sum'", "failed"),
        ("pytest", FAIL, "pytest --deselect tests/test_cart.py::test_sum", "failed"),
        ("pytest", FAIL, "npm test", "failed"),
        ("pytest tests/test_tax.py tests/test_cart.py", FAIL, "pytest tests/test_tax.py", "failed"),
        ("go test ./...", GO_FAIL, "go test ./cart/...", "passed"),
        ("go test ./...", GO_FAIL, "go test ./cart -run 'TestSum|TestOther'", "passed"),
        ("go test ./...", GO_FAIL, "go test ./tax", "failed"),
        ("npm run test:e2e", "1 failed", "npm test", "failed"),
        ("pnpm --filter web test a/one.spec.ts", "1 failed", "pnpm --filter web test a/two.spec.ts", "failed"),
    ],
)
def test_only_a_pass_that_covers_a_failure_settles_it(failed, output, rerun, expected):
    assert status(edit(), run(failed, output, 1), run(rerun)) == expected


@pytest.mark.parametrize(
    ("script", "output", "code", "expected"),
    [
        ("./dev go", PASS, 0, "passed"),
        ("op run -- pytest", "", 0, "passed"),
        ("git commit -m fix", f"{PASS}\n[main 1234567] fix", 0, "passed"),
        ("make check | tail -2", "Results: 12 passed, 1 failed", 0, "failed"),
        ("./gradlew build", "> Task :app:test\nBUILD SUCCESSFUL in 2s", 0, "passed"),
        ("./gradlew build", "> Task :app:test NO-SOURCE\nBUILD SUCCESSFUL in 2s", 0, "untested"),
        ("xcodebuild -scheme A test | tail -1", "** TEST FAILED **", 0, "failed"),
        ("go test ./... | grep -v ^ok", "", 0, "passed"),
        ("go test ./... | grep Sum", "", 1, "unknown"),
        ("go test ./... >/dev/null && echo fine || echo broken", "fine", 0, "passed"),
        ("go test ./... >/dev/null && echo fine || echo broken", "broken", 0, "failed"),
        ('make test >/tmp/o; echo "rc=$?"; git status', "rc=2\nOn branch main", 0, "failed"),
        ('make test | tail -1; echo "rc=$?"', "done\nrc=0", 0, "unknown"),
        ("pytest a; echo ---; pytest b", f"{FAIL}\n---\n{PASS}", 0, "failed"),
        ("pytest a; pytest b", f"{FAIL}\n{PASS}", 0, "failed"),
        ("cargo test | tail", "test result: ok. 2 passed; 0 failed\nerror: could not compile `b`", 0, "failed"),
        ("timeout 9 go test ./...", "ok  \tshop/tax\t0.1s", 124, "unknown"),
        ("pytest", "pytest: command not found", 127, "untested"),
        ("python -c 'import cart; print(\"OK\")'", "OK", 0, "untested"),
        ("python - <<E\nimport cart\nE", "All 3 tests passed", 0, "untested"),
        ("python /tmp/test_it.py", "", 0, "untested"),
        ("shop doctor", "8 passed, 0 failed", 0, "untested"),
        ("cat old.log", PASS, 0, "untested"),
        ("pnpm -r test | tail -3", "Tests:  4 passed, 4 total\n ELIFECYCLE  Test failed.", 0, "failed"),
        ("pytest --cov", f"Required test coverage of 90% not reached\n{PASS}", 1, "passed"),
        ("jest | tail", "● Validation Warning:\nTests:  4 passed, 4 total", 0, "passed"),
        ("make test", "Found 2 errors", 0, "passed"),
        ("go test -c ./cart", "", 0, "untested"),
        ("mvn -q test 2>&1 | tail", "", 0, "passed"),
        ('cd "$PROJECT" && pytest', PASS, 0, "passed"),
        ('cd "$tmp" && pytest', PASS, 0, "untested"),
    ],
)
def test_one_command_after_an_edit(script, output, code, expected):
    assert status(edit(), run(script, output, code)) == expected


def test_a_command_that_the_user_declared():
    steps = edit(), run("cd api && ./verify-it all --fast")
    assert (status(*steps), status(*steps, test_commands=("./verify-it all",))) == ("untested", "passed")


def test_a_task_that_once_showed_tests_is_known_to_run_them():
    assert status(run("make ci", PASS), edit(), run("make ci >/dev/null")) == "passed"
    assert status(run("make ci", PASS), edit(), run("cd web && make ci >/dev/null")) == "untested"


def test_a_rerun_of_what_failed_leaves_no_failure_in_the_history():
    assert facts_of(run("pytest", FAIL, 1), run("pytest -k test_sum")).runs.failures() == []


def test_a_run_with_the_work_stashed_says_nothing():
    assert status(edit(), run("pytest", PASS), run("git stash; pytest; git stash pop", FAIL)) == "passed"


def test_a_background_run_speaks_of_the_code_that_it_began_with():
    call, started = background("sed -i s/a/b/ cart.py && pytest")
    ended = ToolResult(call.id, CallOutcome.OK, PASS, 0)
    assert status(call, started) == "unknown"
    assert status(call, started, ended) == "passed"
    assert status(call, started, edit(), ended) == "untested"


def test_output_that_is_read_later():
    sent = run("pytest >/tmp/t.log; date")
    read = tool(ToolKind.READ, "/tmp/t.log", "     1\t1 failed, 2 passed in 0.1s")
    assert status(edit(), sent) == "unknown"
    assert status(edit(), sent, read) == "failed"
    assert status(edit(), sent, run("sleep 5; tail -3 /tmp/t.log", PASS)) == "passed"
    assert status(sent, edit(), run("ps; tail -3 /tmp/t.log", PASS)) == "untested"


@pytest.mark.parametrize(("state", "expected"), [("pass", "passed"), ("fail", "failed"), ("pending", "untested")])
def test_ci_counts_once_the_edit_is_pushed(state, expected):
    checks = run("gh pr checks", CHECKS.format(state), 1)
    assert (status(edit(), PUSH, checks), status(PUSH, edit(), checks)) == (expected, "untested")


def test_a_command_that_the_user_typed():
    assert status(edit(), Aside("!pytest"), Aside(FAIL)) == "failed"
    assert status(edit(), Aside(f"!pytest\n{PASS}")) == "passed"
    assert status(edit(), Aside("!cat old.log"), Aside(PASS)) == "untested"


def test_a_sub_agents_report_is_no_result():
    report = tool(ToolKind.DELEGATE, "verify", "All 12 tests pass.")
    assert status(edit(), report) == "unknown"
    assert status(run("pytest", PASS, actor="tester"), edit(actor="tester"), report) == "untested"
    turn = turn_of(edit(actor="coder"), run("pytest", PASS, actor="tester"), report)
    assert (turn.tests.status, turn.files[0].actor, turn.runs[0].actor) == ("passed", "coder", "tester")


@pytest.mark.parametrize("tree", ["/tmp/fix", "/home/ann/shop-fix", f"{ROOT}/.worktrees/fix", f"{ROOT}/fix"])
def test_a_run_speaks_only_of_its_own_checkout(tree):
    made, there = run(f"git worktree add -b fix {tree}"), run(f"cd {tree} && pytest", PASS)
    here = run("pytest", PASS)
    assert status(made, edit(), there) == "untested"
    assert status(made, edit(f"{tree}/cart.py"), here) == "untested"
    turn = turn_of(made, edit(f"{tree}/cart.py"), there)
    assert (turn.tests.status, len(turn.files)) == ("passed", 1)
    assert status(made, edit(f"{tree}/cart.py"), run("git merge fix"), here) == "passed"


def test_both_spellings_of_a_windows_folder_are_one():
    steps = edit("C:\\shop\\src\\cart.py"), run("cd /c/shop && pytest", PASS)
    turn = turn_of(*steps, root="C:\\shop")
    assert (turn.tests.status, turn.files[0].path) == ("passed", "src/cart.py")


def test_a_project_beside_the_agents_own():
    change = edit("/home/ann/lib/src/a.py")
    assert status(change, run("cd ../lib/tests && pytest", PASS)) == "passed"
    assert status(change, run("pytest ../lib/tests", PASS)) == "passed"
    assert status(change, run("pytest", PASS)) == "untested"


GO_PASS = "ok  \tshop/cart\t0.1s"
GO_UNBUILT = "FAIL\tshop/cart [setup failed]\nFAIL"
TASK_FAIL = "npm error Lifecycle script `test` failed with error:"
JEST_PASS = "Tests:       4 passed, 4 total"


@pytest.mark.parametrize(
    ("first", "its_output", "second", "output", "expected"),
    [
        ("go test -run TestSum ./shop/cart", GO_UNBUILT, "go test -run TestSum", GO_PASS, "passed"),
        ("go test -run TestSum ./shop/cart", GO_UNBUILT, "go test -run TestSum ./cart/...", GO_PASS, "passed"),
        ("go test -run TestSum ./shop/cart", GO_UNBUILT, "go test -run TestTax ./tax", GO_PASS, "failed"),
        ("npm test", TASK_FAIL, "npx jest", JEST_PASS, "passed"),
        ("npm test", TASK_FAIL, "npx jest src/cart/", JEST_PASS, "passed"),
        ("npm test -- web/cart.test.js", TASK_FAIL, "npx jest cart.test.js", JEST_PASS, "passed"),
        ("npm test", TASK_FAIL, "npx jest -t sum", JEST_PASS, "failed"),
        ("make test-integration", GO_FAIL, "go test -tags integration ./...", GO_PASS, "passed"),
        ("make test-integration", GO_FAIL, "go test ./...", GO_PASS, "failed"),
        ("npm run test:e2e", TASK_FAIL, "npx jest src/cart/", JEST_PASS, "failed"),
        ("inside pytest", FAIL, "inside pytest tests/test_tax.py", PASS, "failed"),
        ("inside pytest", FAIL, "inside pytest tests/test_cart.py", "1 passed in 0.1s", "passed"),
        ("bin/go", FAIL, "bin/go tax", "1 passed in 0.1s", "failed"),
        ("bin/go", FAIL, "bin/again", PASS, "passed"),
        ("bin/go", GO_FAIL, "bin/go tax", GO_PASS, "failed"),
        ("bin/go cart", GO_FAIL, "bin/go", GO_PASS, "passed"),
    ],
)
def test_a_failure_and_then_a_pass_of_another_command(first, its_output, second, output, expected):
    assert status(edit(), run(first, its_output, 1), run(second, output)) == expected


@pytest.mark.parametrize(
    ("script", "output", "expected"),
    [
        ("cargo test | tail -3", "test result: ok. 0 passed; 0 failed; 0 ignored", "unknown"),
        ("go test ./... | tail -1", "ok  \tshop/tax\t0.1s [no tests to run]", "unknown"),
        ("pytest | tail -1", "no tests ran in 0.01s", "untested"),
    ],
)
def test_the_end_of_an_output_may_speak_for_one_package_only(script, output, expected):
    assert status(edit(), run(script, output)) == expected


def test_work_that_is_stuck_in_a_stash_is_untested():
    stuck = run("git stash pop", "error: Your local changes to the following files would be overwritten by merge:", 1)
    assert status(edit(), run("pytest", PASS), run("git stash"), stuck) == "untested"
