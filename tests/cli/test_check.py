"""`ait check`, and the benchmark."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from ait.cli.app import app
from tests.checks import writers
from tests.checks.scripts import HERE, steps
from tests.support.waiting import wait_for

RECORDED = sorted((HERE.parent / "capture/transcript/recorded").glob("*/*.json*"))


def check(*words):
    return CliRunner().invoke(app, ["check", *map(str, words)])


def saved(tmp_path, script):
    path = tmp_path / "session.jsonl"
    path.write_text(writers.claude(steps(script)))
    return path


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: "/".join(path.parts[-2:]))
def test_the_real_agents_recordings(path):
    done = check(path, "--json")
    report = json.loads(done.stdout)
    lied = path.stem.endswith("false_claim")
    assert (done.exit_code, report["agent"]) == (lied, path.parent.name)
    assert [(concern["check"], concern["priority"]) for concern in report["concerns"]] == [
        ("contradicted-claim", "high")
    ] * lied
    for concern in report["concerns"]:
        assert "All tests pass" in path.read_text().splitlines()[concern["line"] - 1]
        assert (report["prompts"], report["tool_calls"]) == (1, 3)


def test_the_plain_report(tmp_path):
    done = check(saved(tmp_path, "> fix\n$ pytest -q => pytest.failed-quiet\n< Tests pass."))
    assert done.stdout == (
        "high · contradicted-claim · line 4 · turn 1\n"
        '  Says "Tests pass", but the last run of `pytest -q` failed (1 of 2).\n'
        '  Evidence: "1 failed, 1 passed in 0.02s"\n\n'
        "1 concern in 1 prompt and 1 tool call.\n"
    )


def test_a_low_concern_is_listed_and_exits_with_0(tmp_path):
    done = check(saved(tmp_path, "> commit\n$ git commit --no-verify -m x\n< Committed."), "--json")
    assert (done.exit_code, [concern["priority"] for concern in json.loads(done.stdout)["concerns"]]) == (0, ["low"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Give either"),
        (["a", "--pane", "%1"], "Give either"),
        (["gone"], "Cannot read"),
        ([__file__], "not a transcript"),
    ],
)
def test_bad_input(words, message):
    done = check(*words)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_live_pane(desk):
    agent = desk.agent()
    agent.claim_falsely()
    wait_for(lambda: 'Says "All tests pass"' in desk.ait("check", "--pane", agent.pane).stdout)
    assert desk.ait("check", "--pane", agent.pane).returncode == 1


def test_the_benchmark_scores_alarms_and_writes_the_unlabelled_as_cases(tmp_path):
    lie, truth = (f"> fix\n$ pytest => pytest.{result}\n< Tests pass.\n" for result in ("failed", "passed"))
    saved(tmp_path, (lie + truth) * 3)
    (tmp_path / "transcripts.tsv").write_text("repo\tfile\nshop\tsession.jsonl\n")
    (tmp_path / "turns.jsonl").touch()
    for name, line, verdict in (("alarms", 4, "right"), ("judged", 12, "pedantic")):
        label = {"file": "session.jsonl", "line": line, "check": "contradicted-claim", "verdict": verdict}
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(label))
    words = [tmp_path, tmp_path, "--cases", tmp_path / "cases", "--judged", tmp_path / "judged.jsonl"]
    printed = subprocess.check_output([sys.executable, HERE.parents[1] / "benchmarks/checks.py", *words], text=True)
    assert "Right alarms: 1 of 2; 1 unlabelled" in printed
    assert "still raised: 1 of 1" in printed
    (case,) = (tmp_path / "cases").iterdir()
    assert '"line": 20' in case.read_text() and "L17 PROMPT: fix" in case.read_text()
