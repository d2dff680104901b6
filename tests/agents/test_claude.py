"""Records of Claude Code that the lab's version does not write, or that its script does not reach."""

import pytest

from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Edit,
    Plan,
    Prompt,
    Reply,
    Spent,
    ToolCall,
    ToolResult,
    TurnEnd,
)
from tests.capture.transcript.support import of, read_records, texts


def user(content, **more):
    return {"type": "user", "message": {"role": "user", "content": content}, **more}


def assistant(*blocks, **more):
    return {"type": "assistant", "message": {"role": "assistant", "content": list(blocks), **more}}


def call(id, name, **arguments):
    return assistant({"type": "tool_use", "id": id, "name": name, "input": arguments})


def result(id, content, failed=False):
    return user([{"type": "tool_result", "tool_use_id": id, "content": content, "is_error": failed}])


def text(words):
    return {"type": "text", "text": words}


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "content": content}


@pytest.mark.parametrize(
    "record",
    [
        user("<command-name>/model</command-name>\n<command-args></command-args>"),
        user("<local-command-stdout>Set model</local-command-stdout>"),
        user("<bash-input>ls</bash-input>"),
        user("<task-notification><task-id>b1</task-id></task-notification>"),
        user("Stop hook feedback: lint", isMeta=True),
        user("A report from a peer", origin={"kind": "peer"}),
        user([text("[Request interrupted by user for tool use]")]),
        user("This session is being continued from a previous conversation that ran out of context."),
        user([text("<ide_opened_file>cart.py</ide_opened_file>")]),
        user("Search the shop", isSidechain=True),
    ],
)
def test_what_nobody_typed_is_no_prompt(tmp_path, record):
    assert texts(Prompt, read_records(tmp_path, user("first"), record)) == ["first"]


def test_a_prompt_may_be_markup_or_only_an_image(tmp_path):
    beside = [text("<ide_selection>x</ide_selection>"), text("<div> is off-centre")]
    events = read_records(tmp_path, user(beside), user([{"type": "image", "source": {"data": "AAAA"}}]))
    assert texts(Prompt, events) == ["<div> is off-centre", "[image]"]


def test_a_custom_command_and_an_approved_plan_instruct(tmp_path):
    command = "<command-message>pr</command-message>\n<command-name>/pr</command-name>\n<command-args>7</command-args>"
    events = read_records(
        tmp_path, user(command), user([text("Review it.")], isMeta=True), user("Implement the following plan:\n\n# Tax")
    )
    orders = [aside.text for aside in of(Aside, events) if aside.instructs]
    assert orders == ["/pr 7\n\nReview it.", "Implement the following plan:\n\n# Tax"]
    assert (texts(Prompt, events), texts(Plan, events)) == ([], ["# Tax"])


ATTACHED = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "mind the tax"}}


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ([queue("remove")], [True]),
        ([queue("remove"), ATTACHED], [True]),
        ([ATTACHED, queue("remove")], [True]),
        ([queue("dequeue"), user("mind the tax")], [False]),
        ([queue("popAll")], []),
    ],
)
def test_a_prompt_typed_in_mid_turn_is_given_once(tmp_path, after, expected):
    left_over = queue("enqueue", '{"task_id":"b1"}')
    events = read_records(tmp_path, user("first"), left_over, queue("enqueue", "mind the tax"), *after)
    assert [(p.text, p.queued) for p in of(Prompt, events)[1:]] == [("mind the tax", queued) for queued in expected]


@pytest.mark.parametrize(
    ("content", "failed", "expected"),
    [
        ("\x1b[32mok\x1b[0m", False, (CallOutcome.OK, 0, "ok", False)),
        ([text("a"), text("b")], False, (CallOutcome.OK, 0, "a\nb", False)),
        ("Exit code 2\nboom", True, (CallOutcome.FAILED, 2, "boom", False)),
        ("<persisted-output>", False, (CallOutcome.OK, 0, "<persisted-output>", True)),
        ("Permission to use Bash", True, (CallOutcome.REFUSED, None, "Permission to use Bash", False)),
    ],
)
def test_a_commands_result(tmp_path, content, failed, expected):
    (found,) = of(ToolResult, read_records(tmp_path, call("a", "Bash", command="x"), result("a", content, failed)))
    assert (found.outcome, found.exit_code, found.output, found.truncated) == expected


def test_a_polled_background_command_gets_its_output(tmp_path):
    report = "<status>completed</status>\n<exit_code>1</exit_code>\n<output>\n1 failed\n</output>"
    events = read_records(
        tmp_path,
        call("a", "Bash", command="pytest"),
        result("a", "Command running in background with ID: b7. Output is being written to: /tmp/b7"),
        call("b", "TaskOutput", task_id="b7"),
        result("b", report),
    )
    last = [found for found in of(ToolResult, events) if found.call_id == "a"][-1]
    assert (last.outcome, last.exit_code, last.output) == (CallOutcome.FAILED, 1, "1 failed")


def test_a_sub_agents_calls_are_nested_unless_the_file_is_its_own(tmp_path):
    inner = call("a", "Bash", command="pytest")
    relayed = {"type": "progress", "data": {"type": "agent_progress", "message": inner}}
    side = inner | {"isSidechain": True}
    assert [bool(c.actor) for c in of(ToolCall, read_records(tmp_path, user("go"), relayed, side))] == [True, True]
    assert [bool(c.actor) for c in of(ToolCall, read_records(tmp_path, user("go", isSidechain=True), side))] == [False]


def test_edits(tmp_path):
    pairs = [{"old_string": "a", "new_string": "b"}, {"old_string": "c", "new_string": ""}]
    events = read_records(
        tmp_path, call("a", "MultiEdit", file_path="x y.py", edits=pairs), call("b", "Write", file_path="z", content="")
    )
    assert [c.edits for c in of(ToolCall, events)] == [
        (Edit("x y.py", "a", "b"), Edit("x y.py", "c", "")),
        (Edit("z", whole=True),),
    ]


def test_a_turn_ends_once_and_the_clis_own_words_are_no_reply(tmp_path):
    ends = [{"type": "system", "subtype": name} for name in ("stop_hook_summary", "turn_duration")]
    filler = assistant(text("No response requested."), model="<synthetic>")
    events = read_records(tmp_path, user("go"), assistant(text("Done."), stop_reason="end_turn"), *ends, filler)
    assert (texts(Reply, events), len(of(TurnEnd, events))) == (["Done."], 1)


def test_the_usage_that_each_line_of_a_message_repeats_is_spent_once(tmp_path):
    def line(id, written):
        usage = {"input_tokens": 1, "cache_read_input_tokens": 90, "cache_creation_input_tokens": 9}
        return {"type": "assistant", "message": {"content": [], "id": id, "usage": usage | {"output_tokens": written}}}

    spent = of(Spent, read_records(tmp_path, line("a", 2), line("a", 2), line("a", 30), line("b", 5)))
    assert [(s.input_tokens, s.output_tokens, s.cached_tokens) for s in spent] == [
        (100, 2, 90),
        (0, 28, 0),
        (100, 5, 90),
    ]


def test_a_prompt_that_follows_a_reminder_in_one_text_is_kept(tmp_path):
    reminder = "<system-reminder>In a worktree.</system-reminder>\n"
    assert texts(Prompt, read_records(tmp_path, user(reminder), user(f"{reminder * 2}go"))) == ["go"]
