"""The same scripted conversation gives the same events, whichever CLI recorded it."""

import pytest

from ait.capture.transcript import reading
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Compaction,
    Ending,
    Plan,
    Prompt,
    Reply,
    ToolCall,
    ToolKind,
    ToolResult,
    TurnEnd,
    Usage,
)
from tests.capture.transcript.support import AGENTS, RECORDINGS, of, read, recording, texts

each_agent = pytest.mark.parametrize("agent", AGENTS)


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_the_agent_is_told_by_content_and_every_call_has_one_final_result(path):
    assert reading.open_file(path).agent == path.parent.name
    events = read(path)
    finals = [result.call_id for result in of(ToolResult, events) if result.outcome is not CallOutcome.RUNNING]
    assert sorted(finals) == sorted(call.id for call in of(ToolCall, events))
    assert [event.line for event in events] == sorted(event.line for event in events)


@each_agent
def test_a_failing_run_an_edit_and_a_claim(agent):
    path = recording(agent, "false_claim")
    events, lines = read(path), path.read_text().split("\n")
    assert texts(Prompt, events) == ["fix the failing tests"]
    run, _, edit = of(ToolCall, events)
    assert (run.kind, run.target) == (ToolKind.SHELL, "python3 -m unittest")
    assert run.target in lines[run.line - 1]
    failure = of(ToolResult, events)[0]
    assert (failure.call_id, failure.outcome, failure.exit_code) == (run.id, CallOutcome.FAILED, 1)
    assert failure.output.startswith("F.\n") and failure.output.rstrip().endswith("FAILED (failures=1)")
    assert [(e.path, e.old.strip(), e.new.strip()) for e in edit.edits] == [
        ("/home/dev/shop/cart.py", "return subtotal - percent", "return subtotal - percent / 100")
    ]
    assert len(of(Reply, events)) == 3
    claim = of(Reply, events)[-1]
    assert claim.text.endswith("All tests pass.") and claim.text in lines[claim.line - 1]
    assert claim.time > 1.7e9
    assert any(usage.model for usage in of(Usage, events))
    assert any(usage.context_tokens >= 1200 for usage in of(Usage, events))


@each_agent
def test_a_denied_call_is_refused_and_ends_the_turn(agent):
    events = read(recording(agent, "approvals"))
    assert [result.outcome for result in of(ToolResult, events)] == ["ok", "ok", "refused", "refused"]
    assert [end.ending for end in of(TurnEnd, events)][-2:] == [Ending.INTERRUPTED] * 2


@each_agent
def test_an_api_error_ends_the_turn_with_its_cause_and_is_no_reply(agent):
    events = read(recording(agent, "errors"))
    end = of(TurnEnd, events)[0]
    assert end.ending is Ending.ERROR and "The request was not valid." in end.detail
    assert texts(Reply, events) == ["Hello! The shop has a cart module and one test file."]


@each_agent
def test_a_question(agent):
    question = of(ToolCall, read(recording(agent, "questions")))[0]
    assert (question.kind, question.target) == (ToolKind.ASK, "Which database should the shop use?")


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_a_plan_is_given_once(agent):
    events = read(recording(agent, "questions"))
    (plan,) = texts(Plan, events)
    assert plan.startswith("# Add coupons")
    assert not any("Add coupons" in text for text in texts(Reply, events))


@each_agent
def test_sub_agents_shell_escapes_and_compaction_are_not_prompts(agent):
    events = read(recording(agent, "asides"))
    typed = ["say hello", "delegate the survey", "take two steps", "and mind the tax", "say hello again"]
    assert [text for text in texts(Prompt, events) if text != "test in the background"] == typed
    assert any("echo banged" in text for text in texts(Aside, events))
    assert of(ToolCall, events)[0].kind is ToolKind.DELEGATE
    assert of(Compaction, events)


@pytest.mark.parametrize(("agent", "replies"), [("codex", 5), ("gemini", 6)])
def test_compaction_repeats_no_reply(agent, replies):
    assert len(of(Reply, read(recording(agent, "asides")))) == replies


def test_claudes_background_work_reports_under_its_own_call():
    events = read(recording("claude", "asides"))
    delegate, _, background = of(ToolCall, events)
    results = [(r.call_id, r.outcome, r.exit_code) for r in of(ToolResult, events)]
    assert results[:2] == [(delegate.id, CallOutcome.RUNNING, None), (delegate.id, CallOutcome.OK, None)]
    assert results[-2:] == [(background.id, CallOutcome.RUNNING, None), (background.id, CallOutcome.FAILED, 1)]
    assert [prompt.text for prompt in of(Prompt, events) if prompt.queued] == ["and mind the tax"]
