"""opencode's live database, and what its exports leave to inference."""

import json

import pytest
from msgspec.structs import replace

from ait.capture.agent import Session
from ait.capture.transcript import reading
from ait.capture.transcript.events import Aside, Prompt, Reply, Spent, Start, ToolCall, ToolResult, TurnEnd, Usage
from tests.agents.opencode_store import OpencodeStore
from tests.capture.transcript.support import drain, of, read, read_resuming, recording, stored, texts


@pytest.fixture
def store(tmp_path):
    store = OpencodeStore(tmp_path / "odd ?#%" / "opencode.db")
    store.session("s")
    yield store
    store.database.close()


def follow(store, **options):
    return reading.TranscriptReader(Session("opencode", "s", str(store.path), "title"), **options)


def info(number, role, completed=None, **more):
    return {"id": f"m{number:03}", "role": role, "time": {"created": number, "completed": completed}, **more}


def text(words, ended=None):
    return {"type": "text", "text": words, "time": {"end": ended}}


def bash(status, **more):
    return {"type": "tool", "tool": "bash", "callID": "c", "state": {"status": status, **more}}


@pytest.mark.parametrize("chapter", ["false_claim", "approvals", "errors", "asides"])
def test_the_database_and_its_export_give_the_same_events(store, chapter):
    source = recording("opencode", chapter)
    for message in json.loads(source.read_text())["messages"]:
        store.message("s", message["info"], *message["parts"])

    def essence(events):
        events = [replace(event, cwd="") if isinstance(event, ToolCall) else event for event in events]
        return [replace(event, line=0) for event in events if not isinstance(event, Start)]

    assert essence(drain(follow(store), limit=100)) == essence(read(source))
    assert read_resuming(follow(store).session) == drain(follow(store))


@pytest.mark.parametrize("resuming", [False, True])
def test_a_message_that_changes_in_place_gives_each_event_once_when_it_is_final(store, resuming):
    reader, command = follow(store), {"command": "pytest"}
    steps = [
        ((info(1, "user"),), [Start]),
        ((info(1, "user"), text("test it")), [Prompt]),
        ((info(2, "assistant"), text("Test")), []),
        ((info(2, "assistant"), text("Testing.", 3), bash("pending", input={})), [Reply]),
        ((info(2, "assistant"), text("Testing.", 3), bash("running", input=command)), [ToolCall]),
        ((info(2, "assistant"), text("Testing.", 3), bash("completed", input=command, output="ok")), [ToolResult]),
        ((info(2, "assistant", 4, finish="tool-calls", tokens={"input": 5}),), [Spent, Usage]),
        ((info(5, "assistant", 6, finish="stop"), text("Fine.")), [Reply, TurnEnd]),
    ]
    for message, expected in steps:
        before = reading.stamp(reader.session)
        store.message("s", *message)
        assert reading.stamp(reader.session) != before
        reader = follow(store, positions=stored(reader.positions)) if resuming else reader
        assert list(map(type, drain(reader))) == expected
    store.message("another", info(7, "user"), text("not ours"))
    assert drain(reader) == []


def test_a_message_that_a_crash_left_unfinished_holds_nothing_up(store):
    store.message("s", info(1, "assistant"), bash("running", input={"command": "make"}))
    store.message("s", info(2, "user"), text("again"))
    store.message("s", info(3, "assistant", 4, finish="stop"), text("Done."))
    events = drain(follow(store))
    assert (texts(Prompt, events), texts(Reply, events)) == (["again"], ["Done."])


def test_undo_starts_the_reading_again(store):
    reader = follow(store)
    for number in (1, 2):
        store.message("s", info(number, "assistant", number, finish="stop"), text(f"reply {number}"))
    drain(reader)
    store.database.execute("DELETE FROM message WHERE id = 'm002'")
    reader = follow(store, positions=stored(reader.positions))
    assert (texts(Reply, drain(reader)), reader.restarts) == (["reply 1"], 1)


def test_the_tail_of_a_session(store):
    for number in range(1, 50):
        store.message("s", info(number, "assistant", number), text(f"reply {number}"))
    assert texts(Reply, drain(follow(store, tail_bytes=200))) == ["reply 48", "reply 49"]


def test_a_database_that_is_damaged_or_absent_gives_nothing_and_is_not_made(tmp_path):
    (tmp_path / "damaged.db").write_text("not a database")
    for name in ("damaged.db", "absent.db"):
        assert list(reading.events(Session("opencode", "s", str(tmp_path / name)))) == []
    assert not (tmp_path / "absent.db").exists()


def test_the_prompt_of_a_headless_run_instructs_but_was_not_typed(tmp_path):
    session = {"id": "ses_1", "permission": [{"permission": "question", "pattern": "*", "action": "deny"}]}
    export = {"info": session, "messages": [{"info": info(1, "user"), "parts": [text("Do task 3")]}]}
    (tmp_path / "export.json").write_text(json.dumps(export, indent=2))
    events = read(tmp_path / "export.json")
    assert (of(Prompt, events), [(a.text, a.instructs) for a in of(Aside, events)]) == ([], [("Do task 3", True)])
