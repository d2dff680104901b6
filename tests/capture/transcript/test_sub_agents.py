"""Sub-agents' files are part of their parent's conversation."""

import json
import os
import random
import time

import pytest

from ait.capture.transcript import reading, sub_agent_files
from ait.capture.transcript.events import Prompt, Reply, Spent, ToolCall, ToolResult, Unreadable
from ait.capture.transcript.progress import Progress
from tests.capture.transcript.support import drain, jsonl, of, read, read_resuming, stored, texts


def at(second):
    return {} if second is None else {"timestamp": f"2026-01-01T10:{second // 60:02}:{second % 60:02}.000Z"}


def say(role, text, second):
    return {"type": role, "message": {"role": role, "content": text}, **at(second)}


def call(command, second, tool="Bash", id=None, **fields):
    block = {"type": "tool_use", "id": id or command, "name": tool, "input": {"command": command, "prompt": command}}
    return say("assistant", [block], second) | fields


def result(id, second, text="ok", **fields):
    return say("user", [{"type": "tool_result", "tool_use_id": id, "content": text}], second) | fields


def append(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(jsonl(*records))


@pytest.fixture
def main(tmp_path):
    append(tmp_path / "s.jsonl", say("user", "go", 0), call("chores", 1, "Agent"))
    return tmp_path / "s.jsonl"


def side(main, id="a1"):
    return main.parent / f"s/subagents/agent-{id}.jsonl"


def acts(events):
    return [(event.target, event.actor, event.line) for event in of(ToolCall, events)]


def test_acts_come_in_order_at_the_parents_line(main):
    append(main, call("own", 5), result("chores", 9), say("assistant", "Done.", 10), say("user", "next", 20))
    append(side(main), say("user", "task", 2), call("one", 3, cwd="/tree"), call("three", 7), say("assistant", "Hi", 8))
    append(side(main, "workflows").parent / "workflows/w/agent-a2.jsonl", call("two", 4), call("late", 21))
    side(main).with_suffix(".meta.json").write_text(json.dumps({"agentType": "Explore"}))
    events = read(main)
    assert acts(events) == [
        ("chores", "", 2),
        ("one", "Explore-a1", 2),
        ("two", "agent-a2", 2),
        ("own", "", 3),
        ("three", "Explore-a1", 3),
        ("late", "agent-a2", 6),
    ]
    assert of(ToolCall, events)[1].cwd == "/tree"
    assert (texts(Prompt, events), texts(Reply, events)) == (["go", "next"], ["Done."])
    assert read_resuming(reading.open_file(main)) == events


@pytest.mark.parametrize("second", [None, 1], ids=["no times", "one time"])
def test_where_times_do_not_tell_it_comes_before_the_entry_that_names_it(tmp_path, second):
    report = result("t", second, toolUseResult={"agentId": "a1"})
    append(main := tmp_path / "s.jsonl", call("chores", second, "Agent", "t"), report, say("assistant", "Ok", second))
    append(side(main), call("one", second, id="t"), result("t", second, "its own"))
    parents, subs, *results = of(ToolCall | ToolResult, read(main))
    assert [(event.call_id, event.output) for event in results] == [(subs.id, "its own"), (parents.id, "ok")]
    assert subs.id != parents.id


def test_what_the_parent_relays_comes_once(main):
    def relay(id, record):
        return {"type": "progress", "data": {"message": record, "agentId": id}, **at(3)}

    append(main, relay("a1", call("one", 3)), relay("a2", call("two", 3)))
    append(side(main), call("one", 3))
    append(side(main, "acompact-12ab"), call("chores", 1, "Agent"))
    assert sorted(act[:2] for act in acts(read(main))) == [("chores", ""), ("one", "agent-a1"), ("two", "agent-a2")]


def test_a_live_sub_agent_is_noticed_and_carried_on_from(main):
    session = reading.open_file(main)
    reader = reading.TranscriptReader(session)
    drain(reader)
    for second, command in enumerate(["one", "two"], 2):
        before = reading.stamp(session)
        append(side(main), call(command, second))
        assert reading.stamp(session) != before
        assert side(main) in reading.watch_paths(session)
        assert acts(drain(reading.TranscriptReader(session, stored(reader.positions)))) == [(command, "agent-a1", 2)]
        assert acts(drain(reader)) == [(command, "agent-a1", 2)]


def test_finished_sub_agents_are_looked_at_only_in_a_sweep(main, monkeypatch):
    for number in range(100):
        append(side(main, f"a{number}"), call("one", 2))
        os.utime(side(main, f"a{number}"), (0, 0))
    session, looked = reading.open_file(main), []
    before, stamp_of = reading.stamp(session), sub_agent_files.file_stamp
    monkeypatch.setattr(sub_agent_files, "file_stamp", lambda path: looked.append(path) or stamp_of(path))
    assert (reading.stamp(session), looked) == (before, [side(main).parent])
    append(side(main), call("woken", 3))
    monkeypatch.setattr(sub_agent_files, "SWEEP", 0)
    assert reading.stamp(session) != before


def test_a_sub_agent_that_was_silent_through_a_slow_run_shows_at_once(main, monkeypatch):
    monkeypatch.setattr(sub_agent_files, "SWEEP", 1e9)
    append(side(main), call("make test", 2))
    os.utime(side(main), (time.time() - 20 * 60,) * 2)
    before = reading.stamp(session := reading.open_file(main))
    append(side(main), result("make test", 3))
    assert reading.stamp(session) != before


@pytest.mark.parametrize("name", ["0b156fec-8c71-45f4-ad4f-1f81a74ea0ed", "renamed"])
def test_version_2_0_keeps_the_sub_agents_of_all_sessions_in_one_folder(tmp_path, name):
    own = {"sessionId": "0b156fec-8c71-45f4-ad4f-1f81a74ea0ed"}
    append(main := tmp_path / f"{name}.jsonl", own | say("user", "go", 0), call("chores", 1, "Task"))
    relayed = {"type": "progress", "data": {"agentId": "a1", "message": call("own", 2)}}
    append(main, relayed, result("chores", 9))
    for id, session, task in (("a1", own, "own"), ("a2", {"sessionId": "other"}, "other"), ("a3", own, "Warmup")):
        append(tmp_path / f"agent-{id}.jsonl", session | say("user", task, 2), call(task, 3))
    assert acts(read(main)) == [("chores", "", 2), ("own", "agent-a1", 3)]
    assert acts(read(tmp_path / "agent-a1.jsonl")) == [("own", "", 2)]


def test_a_tail_has_the_sub_agents_of_its_own_time(main):
    append(main, say("assistant", "x" * 2000, 4), say("user", "more", 5), say("assistant", "Done.", 9))
    append(side(main), call("early", 2), call("recent", 6))
    os.utime(side(main), (2e9, 2e9))
    session = reading.open_file(main)
    assert acts(reading.events(session, tail_bytes=1000)) == [("recent", "agent-a1", 1)]
    assert acts(drain(reading.TranscriptReader(session, tail_bytes=1000))) == []


def test_its_tokens_and_its_damage_count_but_not_its_calls(main):
    spending = call("one", 2)
    spending["message"]["usage"] = {"input_tokens": 7, "output_tokens": 3}
    append(side(main), spending)
    side(main).write_text(side(main).read_text() + "{damaged\n")
    events, progress = read(main), Progress()
    progress.feed(events)
    assert [(spent.input_tokens, spent.output_tokens) for spent in of(Spent, events)] == [(7, 3)]
    assert (len(of(Unreadable, events)), progress.tool_calls, progress.context_tokens) == (1, 1, 0)


def test_gemini_writes_a_call_again_with_its_result(tmp_path):
    def message(id, second, name, status, ended):
        tool = {"id": id, "name": name, "args": {"command": id}, "status": status, **at(ended)}
        return {"id": id, "type": "gemini", "toolCalls": [tool], **at(second)}

    asked, answered = (message("ask", 1, "invoke_agent", *state) for state in (("scheduled", 1), ("success", 9)))
    append(main := tmp_path / "session.jsonl", {"sessionId": "s-1", "projectHash": "h"}, asked, answered)
    append(tmp_path / "s-1/c0ffee.jsonl", {"sessionId": "c0ffee"}, message("make", 2, "run_shell_command", "error", 3))
    events = of(ToolCall | ToolResult, read(main))
    assert [type(event) for event in events] == [ToolCall, ToolCall, ToolResult, ToolResult]
    assert acts(events)[1] == ("make", "agent-c0ffee", 2)


@pytest.mark.parametrize("piece", [1, 20_000, reading.PIECE])
def test_sub_agents_that_work_at_once_keep_their_order_from_any_position(main, piece):
    sizes = random.Random(0).choices([0, 300, 9_000, 100_000], [8, 8, 8, 1], k=150)
    for second, size in enumerate(sizes, 2):
        append(side(main, f"a{second % 5}") if second % 7 else main, call(str(second), second, padding="x" * size))
    side(main).write_text(side(main).read_text().rstrip())
    session = reading.open_file(main)
    reader, seen = reading.TranscriptReader(session), []
    expected = ["chores", *map(str, range(2, 152))]
    while reader.behind:
        seen += [act[0] for act in acts(reader.read(piece))]
        resumed = reading.TranscriptReader(session, stored(reader.positions))
        next_ones = [act[0] for act in acts(resumed.read(piece))]
        assert (next_ones, resumed.restarts) == (expected[len(seen) :][: len(next_ones)], 0)
    assert seen == expected


def test_a_file_that_is_replaced_while_it_waits_for_its_turn_is_read_again(main):
    for second in range(2, 12):
        append(side(main, f"a{second % 2}"), call(str(second), second))
    reader = reading.TranscriptReader(reading.open_file(main))
    while "5" not in [act[0] for act in acts(reader.read(1))]:
        assert reader.behind
    side(main).write_text(jsonl(call("new", 20)))
    assert (acts(drain(reader))[-1][0], reader.restarts) == ("new", 1)
