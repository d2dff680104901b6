"""Shell scripts, runners, and the runners' real output."""

import subprocess
import sys
from pathlib import Path

import pytest

from ait.capture.transcript.events import CallOutcome, ToolResult
from ait.facts.commands import runs, shell, tallies
from ait.facts.commands.runners import identify
from tests.checks.scripts import recording

RECORDINGS = sorted(path.stem for path in Path(__file__).with_name("outputs").glob("*.txt"))
# Behind a pipe, nothing in these says for sure that they passed.
NO_SUMMARY = (
    "eslint.passed-warning",
    "cargo.passed-clippy",
    "black.passed",
    "prettier.passed",
    "pylint.passed",
    "ruff.passed-format",
)


def first_run(script, output, code):
    result = ToolResult("1", CallOutcome.FAILED if code else CallOutcome.OK, output, code)
    return next(iter(runs.judge(shell.parse(script), result, tallies.excerpt(output)).values()))[0]


@pytest.mark.parametrize(
    ("script", "commands"),
    [
        ("cd a && FOO=1 env -u X timeout 60 uv run --with x python -m pytest -q", ["cd a", "pytest -q"]),
        ("git commit -m 'rm -rf x; pytest'", ["git commit -m rm -rf x; pytest"]),
        ("cat <<'EOF' > notes.md\ngit reset --hard\nEOF\nls", ["cat", "ls"]),
        ("git commit --file=- <<EOF --no-verify\nhello\nEOF", ["git commit --file=- --no-verify"]),
        ("git push 2>&1 --force", ["git push --force"]),
        ("bash -lc 'make test | tail'", ["make test", "tail"]),
        ("for d in a b; do (cd $d; npx jest); done  # rm -rf /", ["cd $d", "jest"]),
        ("out=$(go test ./...)", ["go test ./..."]),
        ("docker compose run --rm web bundle exec rspec", ["rspec"]),
        ("", []),
    ],
)
def test_the_commands_in_a_script(script, commands):
    assert [" ".join((command.program, *command.args)) for command in shell.parse(script)] == commands


def test_a_command_after_a_long_here_document():
    body = "".join(f"line {number} costs $price\n" for number in range(5000))
    first, second = shell.parse(f"cat > a.txt <<EOF\n{body}EOF\ngit push -f")
    assert (first.stdout, first.stdin, second.args) == ("a.txt", body, ("push", "-f"))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pytest tests/ -x --tb short", "tests WHOLE"),
        ("pytest tests/api", "tests FOLDERS"),
        ("python -m unittest test_cart", "tests FILES"),
        ("pytest test_cart.py::test_sum", "tests NAMES"),
        ("go test -race -count 1 ./...", "tests WHOLE"),
        ("cargo +nightly test --workspace", "tests WHOLE"),
        ("cargo test -p core", "tests FOLDERS"),
        ("pnpm --filter api test", "tests FOLDERS"),
        ("pnpm -w test", "tests WHOLE"),
        ("make test VERBOSE=1", "tests WHOLE"),
        ("./gradlew test --tests CartTest", "tests NAMES"),
        ("mvn test -Dtest=CartTest", "tests NAMES"),
        ("mvn package -DskipTests", "build WHOLE"),
        ("mvn verify", "checks WHOLE"),
        ("dotnet test --filter Cart", "tests NAMES"),
        ("npm run check-types", "types WHOLE"),
        ("yarn eslint .", "lint WHOLE"),
        ("ruff format --check", "format WHOLE"),
        ("bash scripts/run_tests.sh", "tests WHOLE"),
        ("npm ci", ""),
        ("yarn add jest", ""),
        ("pip install pytest", ""),
        ("pytest --version", ""),
        ("test -f a", ""),
        ("python verify_fix.py", ""),
    ],
)
def test_what_a_command_checks(command, expected):
    runners = identify(shell.parse(command)[0])
    assert " ".join(f"{runner.kind} {runner.breadth.name}" for runner in runners) == expected


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_real_run(name):
    command, output, code = recording(name)
    expected = name.partition(".")[2].partition("-")[0].upper()
    assert first_run(command, output, code).result.name == expected
    piped = first_run(f"{command} 2>&1 | tail -40", output.replace("\n", "\r\n"), 0)
    assert piped.result.name == ("UNKNOWN" if name in NO_SUMMARY else expected)


@pytest.mark.parametrize(
    "runner",
    ["pytest", "unittest", "jest", "vitest", "bun", "mocha", "node", "cargo", "rspec", "minitest", "maven", "gradle"],
)
def test_the_counts_of_a_failed_run(runner):
    run = first_run(*recording(f"{runner}.failed"))
    assert (run.failed, run.total) == (1, 2)


@pytest.mark.parametrize(
    "runner", ["pytest", "unittest", "jest", "vitest", "bun", "node", "go", "cargo", "rspec", "maven", "gradle"]
)
def test_the_name_of_the_failing_test(runner):
    (name,) = first_run(*recording(f"{runner}.failed")).failing
    assert "sum" in name.lower() or name.endswith("adds the lines")


@pytest.mark.parametrize(
    ("script", "code", "expected"),
    [
        ("cd web && tsc", 2, "FAILED"),
        ("tsc && echo done", 0, "PASSED"),
        ("tsc; echo done", 0, "UNKNOWN"),
        ("tsc || true", 0, "UNKNOWN"),
        ("tsc | grep error", 1, "UNKNOWN"),
        ("set -o pipefail; tsc | tail", 0, "PASSED"),
        ("npm install && tsc", 1, "UNKNOWN"),
        ("tsc", 127, "NOT_STARTED"),
        ("tsc &", 0, "RUNNING"),
    ],
)
def test_whose_exit_code_it_is(script, code, expected):
    assert first_run(script, "", code).result.name == expected


def test_pipes_past_the_parsers_budget_keep_their_meaning():
    table = "| a | b |\n" * 1000
    first, second, third, _ = shell.parse(f"cat > a.md <<EOF\n{table}EOF\npytest -k 'a|b' | tail || true")
    assert (first.stdin, second.args, second.then, third.then) == (table, ("-k", "a|b"), "|", "||")


def test_no_script_exhausts_the_parsers_memory():
    probe = """
import resource, sys
from ait.facts.commands import shell
for unit in sys.argv[1:]:
    shell.parse(unit * (16_000 // len(unit)))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (1 << 20 if sys.platform == "darwin" else 1 << 10))
"""

    def megabytes(*units):
        return int(subprocess.check_output([sys.executable, "-c", probe, *units]))

    units = ["a|", "a|&", "a |\n", "(a\n)|", "a\\||", "a&&", "$(", "${a:-", "a<<E ", "if a;then ", "a=("]
    assert megabytes(*units) < megabytes("a ") + 100


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("xcodebuild build", "** BUILD FAILED **", "FAILED"),
        ("xcodebuild build", "** BUILD SUCCEEDED **", "PASSED"),
        ("clang a.m", "1 error generated.", "FAILED"),
    ],
)
def test_the_last_line_of_a_build_behind_a_pipe(command, output, expected):
    (found,) = runs.judge(shell.parse(f"{command} | tail -1"), ToolResult("1", CallOutcome.OK, output), output).values()
    assert found[-1].result.name == expected


@pytest.mark.parametrize(
    ("command", "passing", "failing"),
    [
        ("swift test", "✔ Test run with 3 tests passed after 0.1 seconds.", "✘ Test run with 3 tests failed after 1s"),
        ("flutter test", "00:02 +12: All tests passed!", "00:02 +11 -1: Some tests failed."),
        (
            "cargo nextest run",
            "Summary [ 0.1s] 3 tests run: 3 passed",
            "Summary [ 0.1s] 3 tests run: 2 passed, 1 failed",
        ),
        ("gotestsum", "DONE 12 tests in 0.4s", "DONE 12 tests, 1 failure in 0.4s"),
        ("lein test", "0 failures, 0 errors.", "1 failures, 0 errors."),
        ("sbt test", "[info] All tests passed.", "[error] Failed: Total 3, Failed 1, Errors 0, Passed 2"),
        ("zig build test", "All 3 tests passed.", "Build Summary: 1/3 steps succeeded; 1 failed; 4/5 tests passed"),
        ("bazel test //...", "Executed 2 out of 2 tests: 2 tests pass.", "Executed 1 out of 1 test: 1 fails locally."),
        ("ng test", "TOTAL: 5 SUCCESS", "TOTAL: 1 FAILED, 4 SUCCESS"),
        ("cypress run", "✔  All specs passed!  00:03", "✖  1 of 3 failed (33%)  00:03"),
        ("php artisan test", "Tests:    2 passed (5 assertions)", "Tests:    1 failed, 1 passed (5 assertions)"),
        ("forge test", "Suite result: ok. 3 passed; 0 failed", "Suite result: FAILED. 2 passed; 1 failed"),
        ("mix test", "1 doctest, 2 tests, 0 failures", "1 doctest, 2 tests, 1 failure"),
    ],
)
def test_the_last_line_of_a_runner_that_has_no_recording(command, passing, failing):
    assert [first_run(f"{command} | tail -1", line, 0).result for line in (passing, failing)] == ["passed", "failed"]


def test_failing_tests_do_not_fail_the_build_that_came_before_them():
    output = "    Finished `test` profile [unoptimized] target(s) in 0.14s\ntest result: FAILED. 1 passed; 1 failed;"
    result = ToolResult("1", CallOutcome.FAILED, output, 101)
    found = runs.judge(shell.parse("cargo test"), result, output)[0]
    assert [(run.kind, run.result) for run in found] == [("tests", "failed"), ("build", "passed")]
