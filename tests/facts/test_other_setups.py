"""The tests' status under hooks, containers, wrappers, watchers and generators."""

import pytest

from ait.capture.transcript.events import CallOutcome, Reply, ToolKind
from tests.facts.support import FAIL, PASS, edit, run, tool, turn_of

LINTER_FAILS = "Checked 9 files in 5ms. No fixes applied.\nFound 2 errors."
HOOK = "Lint..........Passed\n{}..........{}"


def status(*steps):
    return turn_of(*steps).tests.status


@pytest.mark.parametrize(
    ("script", "output", "code", "expected"),
    [
        ("npm run check", LINTER_FAILS, 1, "untested"),
        ("make check", "12 checks passed", 0, "untested"),
        ("git push", HOOK.format("Unit tests", "Passed"), 0, "passed"),
        ("git push", HOOK.format("pytest (fast)", "Failed"), 1, "failed"),
        ("git push", HOOK.format("Test", "(no files to check)Skipped"), 0, "untested"),
        ("git push", HOOK.format("python tests naming", "Passed"), 0, "untested"),
        ("git push", HOOK.format("Lock is latest", "Passed"), 0, "untested"),
        ("make", "test cart::sum ... ok\n...", 0, "passed"),
        ("make | head -1", "test cart::sum ... ok", 0, "untested"),
        ("go test -v ./... | head -2", "=== RUN TestA\n--- PASS: TestA (0.00s)", 0, "unknown"),
        ("go test ./... | head -20", "ok  \tshop/tax\t0.1s", 0, "passed"),
        ("pytest -q | head -2", f"...\n{PASS}", 0, "passed"),
        ("./dev test", "", 0, "passed"),
        ("vendor/bin/sail artisan test", "", 1, "failed"),
        ("./target/debug/shop test", "", 0, "untested"),
        ("cargo xtask test", "", 0, "passed"),
        ("direnv exec . pytest", "", 0, "passed"),
        ("gh workflow run pytest", "", 0, "untested"),
        ("ssh box 'cd shop && pytest'", FAIL, 1, "failed"),
        ("docker run --rm --network host --volume .:/a shop pytest", "", 0, "passed"),
        ("docker compose -f a.yml -f b.yml --profile ci run api pytest", "", 0, "passed"),
        ("docker exec -d api pytest", "", 0, "unknown"),
        ("docker compose up", "api-1  | 1 failed, 2 passed in 0.1s", 0, "failed"),
        ("docker build .", f"#9 1.25 {PASS}", 0, "passed"),
        ("npm run test:setup", "", 0, "untested"),
        ("npm run test:data", PASS, 0, "passed"),
        ("python scripts/seed_test_db.py", "", 0, "untested"),
        ("yarn dev --mode test", "", 0, "untested"),
        ("make -n test", "pytest", 0, "untested"),
        ("mvn test -DskipTests", "BUILD SUCCESS", 0, "untested"),
        ("vitest", "Tests  1 failed (1)\n RERUN  cart.ts\nTests  1 passed (1)", 0, "passed"),
        ("vitest", "Tests  1 passed (1)\n RERUN  cart.ts\nTests  1 failed (1)", 0, "failed"),
    ],
)
def test_one_command_after_an_edit(script, output, code, expected):
    assert status(edit(), run(script, output, code)) == expected


def test_a_linter_that_once_failed_is_not_taken_for_tests():
    assert status(run("npm run check", LINTER_FAILS, 1), edit(), run("npm run check")) == "untested"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("go generate ./...", "untested"),
        ("pnpm --filter web api:codegen", "untested"),
        ("protoc --go_out=. cart.proto", "untested"),
        ("rm -rf packages/old", "untested"),
        ("npm run docs:generate", "passed"),
        ("make generate-check", "passed"),
        ("go vet ./gen", "passed"),
        ("npm install openapi-gen -g", "passed"),
        ("rm -rf packages/web/dist src/__pycache__", "passed"),
    ],
)
def test_a_command_after_a_pass(script, expected):
    assert status(edit(), run("pytest", PASS), run(script)) == expected


@pytest.mark.parametrize(
    "clone", ["git clone --depth 1 https://git.test/a/lib.git /tmp/lib", "cd /tmp && gh repo clone a/lib"]
)
def test_work_in_a_clone_under_a_temporary_folder(clone):
    work = run(clone), edit("/tmp/lib/a.py")
    assert status(*work, run("pytest", PASS)) == "untested"
    assert status(*work, run("cd /private/tmp/lib && pytest", PASS)) == "passed"


def test_a_clone_of_a_scratch_repository_is_scratch():
    assert status(run("git clone /tmp/origin /tmp/lib"), edit("/tmp/lib/a.py")) == "no-code"


def test_a_tools_own_settings_are_no_code():
    assert status(edit(".recorder/settings.local.json")) == "no-code"


def test_a_task_that_has_said_that_it_failed_is_not_running():
    assert (
        status(edit(), tool(ToolKind.SHELL, "mise run test", "[test] ERROR task failed\n", CallOutcome.RUNNING))
        == "failed"
    )


def test_ci_counts_after_a_push_whose_end_is_not_on_record():
    push = tool(ToolKind.SHELL, "git push", outcome=CallOutcome.RUNNING)
    assert status(edit(), push, run("gh pr checks", "unit\tfail\t1m\thttps://ci.test/2", 1)) == "failed"


def test_a_result_that_is_written_before_its_call():
    turn = turn_of(edit()[::-1], run("pytest | tail", FAIL)[::-1], Reply("Done."))
    assert ([file.path for file in turn.files], turn.tests.words) == (["cart.py"], "✗ 1 failed")


def test_a_failure_with_nothing_edited_is_among_the_runs():
    turn = turn_of(run("pytest", FAIL, 1))
    assert (turn.tests.status, [(ran.result, ran.failed) for ran in turn.runs]) == ("no-code", [("failed", 1)])


def test_a_cancelled_job_keeps_ci_from_passing():
    jobs = '[{"conclusion":"success","name":"unit"},{"conclusion":"cancelled","name":"e2e"}]'
    assert status(edit(), run("git push"), run("gh run view 1 --json jobs", jobs)) == "unknown"
