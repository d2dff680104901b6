"""A review is told what the checks were told."""

import pytest

from ait.capture.agent import Agent
from ait.capture.transcript.events import CallOutcome, ToolCall, ToolKind, ToolResult
from ait.facts.commands.runs import Result
from ait.shadow.review.evidence.conversation import Conversation
from tests.checks.scripts import recording
from tests.facts.test_commands import RECORDINGS, first_run


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("name", RECORDINGS)
def test_the_evidence_agrees_with_the_facts(talk, name, piped):
    command, output, code = recording(name)
    if piped:
        command, code = f"{command} 2>&1 | tail -40", 0
    talk.run(command, output, CallOutcome.FAILED if code else CallOutcome.OK)
    step, run = talk.conversation.steps[-1], first_run(command, output, code)
    assert step.failed == (run.result is Result.FAILED) == (".failed" in name)
    assert run.quote.partition("\n")[0].strip()[:80] in step.shown[0]


def test_a_failed_run_in_a_log_is_a_failure_and_in_source_code_is_not(talk):
    for command in ("tail test.log", "cat test_report.py"):
        talk.run(command, "2 failed, 1 passed in 0.1s")
    assert [step.failed for step in talk.conversation.steps[-2:]] == [True, False]


def test_a_crash_that_a_pipe_hides_is_quoted(talk):
    talk.run("python tool.py | tail", "Traceback (most recent call last):\n  File 'tool.py'\nKeyError: 'port'")
    assert "KeyError: 'port'" in talk.conversation.steps[-1].shown[0]


def test_packages_that_pass_do_not_crowd_out_the_one_that_fails(talk):
    cases = [f"--- FAIL: Test{name} (0.00s)" for name in "ABC"]
    passing = [f"ok  \tshop/{name}\t0.1s" for name in "abcde"]
    talk.run("go test ./...", "\n".join([*cases, "FAIL\tshop/cart\t0.2s", *passing]), CallOutcome.FAILED)
    assert "shop/cart" in talk.conversation.steps[-1].shown[0]


def test_work_before_the_first_instruction_is_a_round_of_its_own(talk):
    talk.run("make", "")
    talk.user("Now the cart.")
    assert [step.turn for step in talk.conversation.steps] == [1, 2]


def test_a_hidden_exit_code_does_not_read_as_a_success():
    call, result = ToolCall("a", ToolKind.SHELL, "exec", "make"), ToolResult("a", CallOutcome.OK, exit_hidden=True)
    assert Conversation(Agent("", "codex", ""), [call, result]).steps[0].status == "exit code not shown"
