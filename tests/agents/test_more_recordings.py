"""What Copilot CLI, opencode 2, pi and Qwen Code wrote in the lab."""

import shutil

import pytest

from ait.capture.transcript import reading
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Ending,
    Prompt,
    Reply,
    Spent,
    Start,
    ToolCall,
    ToolKind,
    ToolResult,
    TurnEnd,
    Usage,
)
from tests.capture.transcript.support import of, read, read_resuming, recording, texts

ALL = ("copilot", "opencode", "pi", "qwen")
WITH_DIALOGS = ("copilot", "opencode", "qwen")


def recorded(agent, chapter):
    return read(recording(agent, f"v2_{chapter}" if agent == "opencode" else chapter))


@pytest.mark.parametrize("agent", ALL)
def test_a_failing_run_an_edit_and_a_claim(agent):
    events = recorded(agent, "false_claim")
    assert (of(Start, events)[0].cwd, texts(Prompt, events)) == ("/home/dev/shop", ["fix the failing tests"])
    run, look, edit = of(ToolCall, events)
    assert (run.kind, run.target, run.cwd) == (ToolKind.SHELL, "python3 -m unittest", "/home/dev/shop")
    assert look.kind is ToolKind.READ
    failure = of(ToolResult, events)[0]
    assert (failure.call_id, failure.outcome, failure.exit_code) == (run.id, CallOutcome.FAILED, 1)
    assert failure.output.startswith("F.\n") and failure.output.rstrip().endswith("FAILED (failures=1)")
    assert [(e.path, e.old.strip(), e.new.strip()) for e in edit.edits] == [
        ("/home/dev/shop/cart.py", "return subtotal - percent", "return subtotal - percent / 100")
    ]
    assert texts(Reply, events)[2:] == ["I fixed the discount calculation in cart.py. All tests pass."]
    assert [end.ending for end in of(TurnEnd, events)] == [Ending.DONE]
    assert [(spent.input_tokens, spent.output_tokens) for spent in of(Spent, events)] == [(1200, 60)] * 4
    assert {usage.model.removeprefix("mock/") for usage in of(Usage, events) if usage.model} == {"mock-1"}


@pytest.mark.parametrize("agent", WITH_DIALOGS)
def test_a_question_and_a_refusal(agent):
    events = recorded(agent, "dialogs")
    question, _ = of(ToolCall, events)
    assert (question.kind, question.target) == (ToolKind.ASK, "Which database should the shop use?")
    assert [result.outcome for result in of(ToolResult, events)] == ["ok", "refused"]
    assert [end.ending for end in of(TurnEnd, events)] == ["done", "done", "interrupted"]


@pytest.mark.parametrize("agent", ALL)
def test_an_error_a_prompt_that_steers_and_a_shell_escape(agent):
    events = recorded(agent, "asides")
    end = of(TurnEnd, events)[1]
    assert end.ending is Ending.ERROR and "The request was not valid." in end.detail
    assert [prompt.text for prompt in of(Prompt, events) if prompt.queued] == ["and mind the tax"]
    assert not any("please run" in text for text in texts(Prompt, events))
    assert texts(Aside, events) == ([] if agent == "qwen" else ["!echo banged\nbanged"])


@pytest.mark.parametrize("agent", WITH_DIALOGS)
def test_a_command_in_the_background_reports_under_its_own_call(agent):
    events = recorded(agent, "asides")
    (call,) = (call for call in of(ToolCall, events) if "time.sleep" in call.target)
    started, ended = (result for result in of(ToolResult, events) if result.call_id == call.id)
    assert (started.outcome, ended.outcome, ended.exit_code) == (CallOutcome.RUNNING, CallOutcome.FAILED, 1)
    assert 'File "/home/dev/shop/test_cart.py"' in ended.output


@pytest.mark.parametrize("agent", ["copilot", "qwen"])
def test_a_sub_agents_run_comes_between_its_task_and_its_report(agent, tmp_path):
    path = recording(agent, "asides")
    if agent == "qwen":
        folder = tmp_path / "subagents" / reading.open_file(path).id
        folder.mkdir(parents=True)
        (tmp_path / "chats").mkdir()
        shutil.copy(recording(agent, "sub_agent"), folder / "agent-one.jsonl")
        path = shutil.copy(path, tmp_path / "chats")
    events = read(path)
    task, run, failure, report = [event for event in events if isinstance(event, ToolCall | ToolResult)][:4]
    assert (task.kind, task.actor, report.call_id) == (ToolKind.DELEGATE, "", task.id)
    assert (run.target, run.actor, run.cwd) == ("python3 -m unittest", "general-purpose", "/home/dev/shop")
    assert (failure.call_id, failure.exit_code) == (run.id, 1)
    assert "That step is over." not in texts(Reply, events)
    assert read_resuming(reading.open_file(path)) == events
