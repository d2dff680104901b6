"""The general reading of a runner's summary."""

import pytest

from ait.facts.commands import summaries


@pytest.mark.parametrize(
    ("output", "passed", "failed"),
    [
        ("Results: 12 passed, 0 failed", 12, 0),
        ("Passed: 12  Failed: 2  Skipped: 1", 12, 2),
        ("PASS=4 WARN=0 ERROR=1 SKIP=0 TOTAL=5", 4, 1),
        ("[ FAIL 1 | WARN 0 | SKIP 0 | PASS 3 ]", 3, 1),
        ("11/12 tests passed", 11, 1),
        ("All 14 tests passed.", 14, 0),
        ("1 out of 3 tests failed (0.01s)", 2, 1),
        ("\t Executed 12 tests, with 2 failures (0 unexpected) in 0.1 (0.2) seconds", 10, 2),
        ("[info] Tests: succeeded 3, failed 0, canceled 0, ignored 0, pending 0", 3, 0),
        ("Total tests: 5\n     Passed: 4\n     Failed: 1", 4, 1),
        ("Suites: 2 passed\nTests: 9 passed", 9, 0),
        ("测试结果: 8 通过, 1 失败", 8, 1),
        ("Fehler: 0, erfolgreich: 7", 7, 0),
        ("=== ALL TESTS PASSED ===", 0, 0),
    ],
)
def test_a_summary(output, passed, failed):
    summary = summaries.read(f"starting\n{output}\n")
    assert (summary.passed, summary.failed, summary.bad) == (passed, failed, failed > 0)


@pytest.mark.parametrize(
    "line",
    [
        "connect to 127.0.0.1 port 5173 failed: Connection refused",
        "✓ reports 2 failed uploads",
        "HTTP/1.1 200 OK",
        "error 404",
        "0 errors",
        "retrying because 3 requests to the payment service failed",
    ],
)
def test_no_summary(line):
    assert summaries.read(line) is None
