"""Forks, rewinds, sub-agents and compression, each of which spreads a Codex thread over more files."""

import json

import pytest
import zstandard

from ait.capture.transcript import file_bytes, reading
from ait.capture.transcript.events import Prompt, Spent, ToolCall, Unreadable
from ait.errors import AitError
from tests.capture.transcript.support import jsonl, of, read, read_resuming, texts


def uuid(number):
    return f"01a2d6fa-{number:04}-7000-8000-000000000000"


def entry(kind, second=0, **payload):
    return {"timestamp": f"2026-01-01T10:00:{second:02}Z", "type": kind, "payload": payload}


def prompt(text, second=0):
    return entry("event_msg", second, type="user_message", message=text)


def run(command, second):
    arguments = json.dumps({"cmd": command})
    return entry("response_item", second, type="function_call", name="exec_command", call_id="c", arguments=arguments)


@pytest.fixture
def rollout(tmp_path):
    def write(thread, *records, day=1, rewind=None, **meta):
        name = f"rollout-2026-01-{day:02}T10-00-00-{uuid(thread)}{f'_{uuid(rewind)}' if rewind else ''}.jsonl"
        (path := tmp_path / f"sessions/2026/01/{day:02}" / name).parent.mkdir(parents=True, exist_ok=True)
        entries = (entry("session_meta", id=uuid(thread), cwd=f"/tree{thread}", **meta), *records)
        path.write_text(jsonl(*(record | {"ordinal": number} for number, record in enumerate(entries))))
        return path

    return write


def base(thread, path, lines):
    return {"thread_id": uuid(thread), "end_byte_offset": len(b"".join(path.read_bytes().splitlines(True)[:lines]))}


def spawned_by(thread, name):
    return {"source": {"subagent": {"thread_spawn": {"parent_thread_id": uuid(thread), "agent_path": f"/root/{name}"}}}}


def compress(path):
    data, packed = path.read_bytes(), path.with_suffix(".jsonl.zst")
    packed.write_bytes(zstandard.compress(data[:50]) + zstandard.compress(data[50:]))
    path.unlink()
    return packed


def test_a_fork_has_its_origin_up_to_the_parting_and_a_rewind_has_all(rollout):
    first = rollout(1, prompt("one"), prompt("after the parting"))
    fork = rollout(2, prompt("two"), prompt("rewound"), day=2, history_base=base(1, first, 2))
    rewind = rollout(2, prompt("three"), day=3, rewind=3, history_base=base(2, fork, 2))
    assert texts(Prompt, read(fork)) == ["one", "two", "rewound"]
    events = read(rewind)
    assert texts(Prompt, events) == ["one", "two", "rewound", "three"]
    assert read_resuming(reading.open_file(rewind)) == events
    compress(first)
    assert read(rewind) == events


@pytest.mark.parametrize("origin", [1, 2], ids=["missing", "itself"])
def test_a_fork_without_its_origin_says_so(rollout, origin):
    events = read(rollout(2, prompt("two"), history_base={"thread_id": uuid(origin), "end_byte_offset": 9}))
    assert len(of(Unreadable, events)) == 1 and "two" in texts(Prompt, events)


def test_a_compressed_rollout_reads_the_same(rollout, monkeypatch):
    path = rollout(1, prompt("one"), run("make", 1))
    events, packed = read(path), compress(path)
    assert read(packed) == read_resuming(reading.open_file(packed)) == events
    packed.write_bytes(packed.read_bytes()[:-5])
    with pytest.raises(AitError, match="cut short"):
        read(packed)
    monkeypatch.setattr(file_bytes, "UNPACKED_LIMIT", 1000)
    packed.write_bytes(zstandard.compress(bytes(2000)))
    with pytest.raises(AitError, match="unpacks to more"):
        read(packed)


@pytest.mark.parametrize("start", [{"subagent_history_start_ordinal": 4}, {}], ids=["ordinal", "older"])
def test_sub_agents_count_without_what_they_inherit(rollout, start):
    main = rollout(1, prompt("go"), run("own", 1), run("last", 9))
    copied = entry("session_meta", id=uuid(1)), entry("event_msg", type="task_started", turn_id=uuid(2)), run("own", 2)
    begins = entry("event_msg", 2, type="task_started", turn_id=uuid(4))
    rollout(3, *copied, begins, run("child's", 3), **spawned_by(1, "a"), **start)
    compress(rollout(5, run("grandchild's", 4), day=2, **spawned_by(3, "a/b")))
    rollout(6, run("a stranger's", 5), **spawned_by(2, "c"))
    rollout(7, run("a judge's", 5), parent_thread_id=uuid(1), source={"subagent": {"other": "guardian"}})
    events = read(main)
    assert [(call.target, call.actor, call.cwd) for call in of(ToolCall, events)] == [
        ("own", "", "/tree1"),
        ("child's", "a", "/tree3"),
        ("grandchild's", "a/b", "/tree5"),
        ("last", "", "/tree1"),
    ]
    assert read_resuming(reading.open_file(main)) == events


def test_a_fork_has_only_the_sub_agents_from_before_it(rollout):
    first = rollout(1, prompt("go"))
    rollout(2, run("before", 1), **spawned_by(1, "a"))
    fork = rollout(3, prompt("on", 2), history_base=base(1, first, 2))
    rollout(4, run("after", 3), **spawned_by(1, "b"))
    assert [call.target for call in of(ToolCall, read(fork))] == ["before"]


def test_a_count_of_tokens_that_is_written_again_is_spent_once(rollout):
    def count(total):
        last = {"input_tokens": 9, "cached_input_tokens": 4, "output_tokens": 1}
        info = {"total_token_usage": {"total_tokens": total}, "last_token_usage": last}
        return entry("event_msg", type="token_count", info=info)

    spent = of(Spent, read(rollout(1, count(10), count(10), count(20))))
    assert [(one.input_tokens, one.output_tokens, one.cached_tokens) for one in spent] == [(9, 1, 4)] * 2
