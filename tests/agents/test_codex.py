"""The shapes that Codex has given its messages, commands and results over time."""

import json

import pytest

from ait.agents.codex.outputs import read_output
from ait.agents.codex.scripts import acts, parsed_acts
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Edit,
    Ending,
    Prompt,
    Reply,
    ToolCall,
    ToolKind,
    ToolResult,
    TurnEnd,
)
from tests.capture.transcript.support import of, read_records, texts

PATCH = (
    "*** Begin Patch\n*** Add File: new file.py\n+x = 1\n*** Update File: a.py\n*** Move to: b.py\n"
    "@@ def f():\n keep\n-old\n+new\n@@\n-gone\n*** Delete File: c.py\n*** End Patch"
)
EDITS = (
    Edit("new file.py", new="x = 1\n", whole=True),
    Edit("b.py", "keep\nold\n", "keep\nnew\n"),
    Edit("b.py", "gone\n", ""),
    Edit("c.py", deleted=True),
)


def item(type, **payload):
    return {"type": "response_item", "payload": {"type": type, **payload}}


def event(type, **payload):
    return {"type": "event_msg", "payload": {"type": type, **payload}}


def call(id, name, **arguments):
    return item("function_call", call_id=id, name=name, arguments=json.dumps(arguments))


def script(id, source):
    return item("custom_tool_call", call_id=id, name="exec", input=source)


def output(id, text):
    return item("function_call_output", call_id=id, output=text)


def printed(id, *values, header="Script completed"):
    parts = [f"{header}\nWall time 1 seconds\nOutput:\n", *(v if isinstance(v, str) else json.dumps(v) for v in values)]
    return output(id, [{"type": "input_text", "text": part} for part in parts])


def said(role, text):
    return item("message", role=role, content=[{"type": "text", "text": text}])


def results(events, id):
    return [(r.outcome, r.exit_code, r.output) for r in of(ToolResult, events) if r.call_id == id]


def test_each_message_is_given_once_and_injected_context_never(tmp_path):
    turn = [
        said("user", "# AGENTS.md instructions"),
        said("user", "again"),
        event("user_message", message="again"),
        said("assistant", "Done."),
        event("agent_message", message="Done."),
    ]
    events = read_records(tmp_path, *turn, *turn, event("user_message", message="Implement the plan."))
    assert (texts(Prompt, events), texts(Reply, events)) == (["again"] * 2, ["Done."] * 2)
    assert of(Aside, events)[0].instructs


def test_the_first_releases_bare_items(tmp_path):
    items = [said("user", "<environment_context>"), said("user", "go"), call("a", "shell", command=["ls", "a b"])]
    events = read_records(tmp_path, {"id": "s"}, {"record_type": "state"}, *(i["payload"] for i in items))
    assert (texts(Prompt, events), of(ToolCall, events)[0].target) == (["go"], "ls 'a b'")


@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        (call("a", "shell", command=["bash", "-lc", "make"]), '{"output":"boom","metadata":{"exit_code":2}}'),
        (call("a", "shell_command", command="make"), "Exit code: 2\nWall time: 1 seconds\nOutput:\nboom"),
        (call("a", "exec_command", cmd="make"), "Chunk ID: 1\nProcess exited with code 2\nOutput:\nboom"),
        (
            item("local_shell_call", call_id="a", action={"command": ["make"]}),
            '{"output":"boom","metadata":{"exit_code":2}}',
        ),
    ],
)
def test_each_shape_of_shell_call(tmp_path, asked, answer):
    events = read_records(tmp_path, asked, output("a", answer))
    assert [(c.kind, c.target) for c in of(ToolCall, events)] == [(ToolKind.SHELL, "make")]
    assert results(events, "a") == [(CallOutcome.FAILED, 2, "boom")]


def test_a_commands_own_words_are_not_taken_for_a_refusal(tmp_path):
    answers = ['{"output":"push rejected by remote","metadata":{"exit_code":1}}', "exec command rejected by user"]
    records = [record for text in answers for record in (call("a", "shell", command="git push"), output("a", text))]
    assert [found[0] for found in results(read_records(tmp_path, *records), "a")] == ["failed", "refused"]


@pytest.mark.parametrize("announced", [False, True])
def test_a_long_command_ends_through_a_later_call(tmp_path, announced):
    end = event("exec_command_end", call_id="a", process_id="7", command=["x"], aggregated_output="..F", exit_code=1)
    events = read_records(
        tmp_path,
        call("a", "exec_command", cmd="pytest"),
        output("a", "Process running with session ID 7\nOutput:\n.."),
        call("b", "write_stdin", session_id=7, chars=""),
        *[end] * announced,
        output("b", "Process exited with code 1\nOutput:\nF"),
    )
    assert results(events, "a") == [(CallOutcome.RUNNING, None, ".."), (CallOutcome.FAILED, 1, "F")]
    assert results(events, "b") == [(CallOutcome.OK, None, "")]


@pytest.mark.parametrize(
    "asked",
    [
        item("custom_tool_call", call_id="a", name="apply_patch", input=PATCH),
        call("a", "apply_patch", input=PATCH),
        call("a", "shell", command=["apply_patch", PATCH]),
        call("a", "exec_command", cmd=f"apply_patch <<'EOF'\n{PATCH}\nEOF"),
        script("a", f"const patch = {json.dumps(PATCH)};\ntext(await tools.apply_patch(patch));"),
        script("a", f"await tools.apply_patch(`{PATCH}`)"),
    ],
)
def test_each_way_of_patching(tmp_path, asked):
    assert [(c.kind, c.edits) for c in of(ToolCall, read_records(tmp_path, asked))] == [(ToolKind.EDIT, EDITS)]


@pytest.mark.parametrize(
    ("source", "commands"),
    [
        ("""tools.exec_command({cmd:"echo \\"a\\"\\nls", "workdir":'/x'})""", ['echo "a"\nls']),
        ("const cmd = 'make test'; await tools.exec_command({cmd})", ["make test"]),
        ("// tools.exec_command({cmd:'rm -rf x'})\ntext('tools.exec_command({cmd:1})')", []),
        ("for (const cmd of ['go vet', 'go test']) await tools.exec_command({cmd})", ["go vet\ngo test"]),
        ("const quote = /['`]/; tools.exec_command({cmd: 'ls'})", ["ls"]),
        (r"tools.exec_command({cmd: String.raw`grep '\bx\n' f`})", [r"grep '\bx\n' f"]),
        ("const run = 'make'; tools.exec_command({cmd: run + ' test ' + name})", ["make test ${name}"]),
        ("tools.exec_command({cmd: ['make', 'make test'].join(' && '), env: {cmd: 'no'}})", ["make && make test"]),
        ("let cmd = 'ls'; cmd = next(); tools.exec_command({cmd})", [""]),
        pytest.param("let cmd = 'ab';" + "cmd = cmd + cmd;" * 99 + "tools.exec_command({cmd})", [""], id="doubling"),
        pytest.param("f(" * 5000 + "tools.exec_command({cmd: 'ls'})" + ")" * 5000, ["ls"], id="deep"),
    ],
)
def test_the_commands_in_a_script(source, commands):
    assert [arguments["cmd"] for _, arguments in acts(source)] == commands


@pytest.mark.parametrize(
    "source",
    [
        'const r = await tools.exec_command({cmd:"a \\"b\\"\\n\\x41})","workdir":"/x",tty:true}); text(r.output)',
        '// @exec: {}\ntext(await tools.write_stdin({\n  session_id: 12,\n  chars: "",\n}));',
        'const patch = "*** Begin Patch";\ntext(await tools.apply_patch(patch));',
        'const patch = "x"; await tools.apply_patch(other)',
        'const cmd = "ls"; await tools.exec_command({cmd})',
        'await tools.exec_command({cmd: "a" + "b"})',
        'await tools.exec_command({cmd: "a", env: {cmd: "b"}})',
        'await tools.exec_command({cmd: "a"}); await tools.exec_command({cmd: "b"})',
        'await tools.exec_command({workdir: "/x"})',
        '// await tools.exec_command({cmd: "a"})',
    ],
)
def test_a_simple_script_is_read_as_the_parser_would(source):
    assert list(acts(source)) == list(parsed_acts(source))


def test_a_script_of_two_commands_is_one_call_whose_results_come_late(tmp_path):
    events = read_records(
        tmp_path,
        script("a", "await Promise.all([tools.exec_command({cmd:'make test'}), tools.exec_command({cmd:'make vet'})])"),
        printed("a", {"session_id": 7, "output": ""}, {"exit_code": 0, "output": "clean"}),
        script("b", "text(await tools.write_stdin({session_id:7,chars:''}))"),
        printed("b", header="Script running with cell ID 3"),
        call("c", "wait", cell_id="3"),
        printed("c", {"exit_code": 1, "output": "1 failed"}),
    )
    test, vet, *_ = of(ToolCall, events)
    assert [c.extra for c in of(ToolCall, events)] == [False, True, False, False]
    assert results(events, test.id)[-1] == (CallOutcome.FAILED, 1, "1 failed")
    assert results(events, vet.id) == [(CallOutcome.OK, 0, "clean")]


@pytest.mark.parametrize(
    ("values", "outcome", "exit_code", "hidden"),
    [
        (["Compiling"], "ok", None, True),
        (["Compiling", "SESSION_ID=7"], "running", None, True),
        (["Compiling", "\nexit=0"], "ok", 0, False),
        (["Compiling", "---EXIT:-9---"], "failed", -9, False),
        (["Compiling", "Exit code: 2"], "failed", 2, False),
        ([{"exit_code": 0, "output": "Compiling"}], "ok", 0, False),
    ],
)
def test_a_script_that_ends_well_does_not_vouch_for_its_command(tmp_path, values, outcome, exit_code, hidden):
    events = read_records(tmp_path, script("a", "tools.exec_command({cmd: 'make test'})"), printed("a", *values))
    assert results(events, "a") == [(outcome, exit_code, "Compiling")]
    assert of(ToolResult, events)[0].exit_hidden == hidden


@pytest.mark.parametrize(
    ("then", "values", "ending"),
    [
        ("", ["exit=1"], ("failed", 1)),
        ("", [], ("running", None)),
        ("if (r.session_id) text(`session: ${r.session_id}`)", ["session: 7"], ("running", None)),
        ("if (r.session_id) text(`session: ${r.session_id}`)", [], ("ok", None)),
    ],
)
def test_a_poll_belongs_to_the_process_whose_id_a_script_printed(tmp_path, then, values, ending):
    events = read_records(
        tmp_path,
        script("a", "tools.exec_command({cmd: 'make test'})"),
        printed("a", "Compiling", "session: 7"),
        script("b", "const r = await tools.write_stdin({session_id: 7, chars: ''}); text(r.output); " + then),
        printed("b", "more", *values),
    )
    assert results(events, "a")[-1] == (*ending, "more")


def test_a_command_that_a_script_worked_out_is_known_from_codexs_report(tmp_path):
    report = {"type": "CommandExecution", "id": "e", "command": ["sh", "-lc", "pytest a"], "exit_code": 1}
    source = script("a", "tools.exec_command({cmd: `pytest ${name}`})")
    events = read_records(tmp_path, source, event("item_completed", item=report))
    assert [(c.target, c.extra) for c in of(ToolCall, events)][-1] == ("pytest a", True)
    assert results(events, "e") == [(CallOutcome.FAILED, 1, "")]


def test_an_older_error_event_is_not_wiped_by_the_turns_end(tmp_path):
    events = read_records(tmp_path, event("error", message="Usage limit"), event("task_complete"))
    assert [(end.ending, end.detail) for end in of(TurnEnd, events)] == [(Ending.ERROR, "Usage limit")]


def test_polls_of_a_process_whose_start_was_not_seen(tmp_path):
    running = "Process running with session ID 7\nOutput:\n"
    answers = {"a": running + "one", "b": running + "two", "c": "Process exited with code 1\nOutput:\nthree"}
    polls = ((call(id, "write_stdin", session_id=7), output(id, text)) for id, text in answers.items())
    events = read_records(tmp_path, *(entry for poll in polls for entry in poll))
    assert results(events, "a") == [("running", None, "one"), ("running", None, "two"), ("failed", 1, "three")]
    assert results(events, "b") == results(events, "c") == [("ok", None, "")]


def test_what_a_script_printed_before_it_was_waited_for_is_kept(tmp_path):
    events = read_records(
        tmp_path,
        script("a", "text(await tools.exec_command({cmd: 'make'}))"),
        printed("a", {"exit_code": 2, "output": "API_TOKEN=k3J9x2Lq8Zp1"}, header="Script running with cell ID 3"),
        call("b", "wait", cell_id="3"),
        printed("b"),
    )
    assert results(events, "a") == [("failed", 2, "API_TOKEN=k3J9x2Lq8Zp1")]


def test_an_output_that_was_cut_when_it_was_saved_is_truncated():
    assert read_output("1\n" * 30_000 + "... command output truncated for persistence ...\n9").truncated
    assert not read_output("collecting ...\n9 passed").truncated
