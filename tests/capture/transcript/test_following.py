"""A file that grows, breaks, shrinks, or was saved by something other than its agent."""

import copy
import json
import os
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from ait.capture.agent import Session
from ait.capture.transcript import file_stream, reading
from ait.capture.transcript.events import Prompt, Reply, Unreadable
from ait.errors import AitError
from tests.capture.transcript.support import AGENTS, RECORDINGS, drain, jsonl, of, read, recording, texts

each_agent = pytest.mark.parametrize("agent", AGENTS)


def prompt(text):
    return {"type": "user", "message": {"role": "user", "content": text}}


def follow(path, agent="claude", **options):
    return reading.TranscriptReader(Session(agent, "s", str(path), "file"), **options)


def unplaced(events):
    return [replace(event, line=0) for event in events]


@given(source=st.sampled_from(RECORDINGS), cuts=st.lists(st.floats(0, 1), max_size=8), limit=st.integers(1, 5000))
def test_any_way_of_arriving_gives_the_same_events(tmp_path, source, cuts, limit):
    data, path = source.read_bytes(), tmp_path / "growing"
    path.write_bytes(b"")
    reader, events = follow(path, source.parent.name), []
    for size in sorted(int(cut * len(data)) for cut in [*cuts, 1]):
        with path.open("ab") as file:
            file.write(data[path.stat().st_size : size])
        restarts, new = reader.restarts, drain(reader, limit)
        events = events + new if restarts == reader.restarts else new
    assert events == read(source)


@given(source=st.sampled_from(RECORDINGS), data=st.data())
def test_a_field_of_any_other_type_raises_nothing(tmp_path, source, data):
    lines = source.suffix == ".jsonl"
    root = [json.loads(line) for line in source.read_text().splitlines()] if lines else json.loads(source.read_text())
    odd = st.sampled_from([None, True, -1, 1e300, "", "\ud800", [], [None], {}, {"type": 1}, 10**30])
    for _ in range(30):
        node = root
        while isinstance(node, dict | list) and node:
            parent, key = node, data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
            node = parent[key]
        parent[key] = copy.deepcopy(data.draw(odd))
    path = tmp_path / "odd"
    path.write_text(jsonl(*root) if lines else json.dumps(root, indent=2))
    assert all(event.line > 0 for event in drain(follow(path, source.parent.name)))


@each_agent
@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.rstrip(),
        lambda data: data + b"\n\n",
    ],
    ids=["crlf", "bom", "no final newline", "blank lines"],
)
def test_a_file_as_editors_save_it(tmp_path, agent, saved):
    source = recording(agent, "false_claim")
    (tmp_path / "saved.txt").write_bytes(saved(source.read_bytes()))
    assert read(tmp_path / "saved.txt") == read(source)


@pytest.mark.parametrize(
    "layout", [{}, {"indent": 4}, {"indent": "\t"}, {"indent": 0}, {"indent": 1, "sort_keys": True}]
)
def test_a_document_in_any_layout(tmp_path, layout):
    source = recording("opencode", "false_claim")
    (tmp_path / "export").write_text(json.dumps(json.loads(source.read_text()), **layout))
    assert unplaced(read(tmp_path / "export")) == unplaced(read(source))


@each_agent
@pytest.mark.parametrize("damage", [b"\x00\xff{{{", b'"'])
def test_a_damaged_line_costs_only_its_own_entry(tmp_path, agent, damage):
    source = recording(agent, "false_claim")
    whole, lines = read(source), source.read_bytes().split(b"\n")
    at = next(event.line for event in whole if isinstance(event, Prompt)) - 1
    lines[at] = lines[at].replace(b":", b":" + damage, 1)
    (tmp_path / "damaged").write_bytes(b"\n".join(lines))
    kept = [event for event in read(tmp_path / "damaged") if type(event).__name__ not in ("Start", "Unreadable")]
    assert kept == [event for event in whole if type(event).__name__ not in ("Start", "Prompt")]


def test_half_an_emoji_does_not_lose_the_entry(tmp_path):
    (tmp_path / "t").write_text(jsonl(prompt("cut \ud83d")))
    assert texts(Prompt, read(tmp_path / "t")) == ["cut \ufffd"]


def test_a_missing_file_is_quiet_until_it_appears(tmp_path):
    reader = follow(tmp_path / "later")
    assert not reader.behind and reader.read() == []
    (tmp_path / "later").write_text(jsonl(prompt("one")))
    assert texts(Prompt, drain(reader)) == ["one"]
    assert reader.watch_paths == (tmp_path / "later",)


@pytest.mark.parametrize("after", [["x"], ["much longer than it was before"] * 3], ids=["shorter", "longer"])
def test_a_rewritten_file_is_read_from_the_start(tmp_path, after):
    path = tmp_path / "t"
    path.write_text(jsonl(prompt("one"), prompt("two")))
    reader = follow(path)
    drain(reader)
    path.write_text(jsonl(*map(prompt, after)))
    assert (texts(Prompt, drain(reader)), reader.restarts) == (after, 1)


def test_a_file_saved_by_renaming_gives_only_what_is_new(tmp_path):
    path = tmp_path / "t"
    path.write_text(jsonl(prompt("one")))
    reader = follow(path)
    drain(reader)
    (tmp_path / "draft").write_text(jsonl(prompt("one"), prompt("two")))
    (tmp_path / "draft").replace(path)
    assert (texts(Prompt, drain(reader)), reader.restarts) == (["two"], 0)


@each_agent
def test_the_tail_has_the_last_reply_and_not_the_first_prompt(agent):
    source = recording(agent, "asides")
    events = list(reading.events(reading.open_file(source), tail_bytes=source.stat().st_size // 2))
    assert "say hello" not in texts(Prompt, events)
    assert texts(Prompt, events)[-1] == "say hello again"
    assert texts(Reply, events)[-1] == texts(Reply, read(source))[-1]


def test_an_entry_over_the_limit_is_skipped_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(file_stream, "ENTRY_LIMIT", file_stream.BLOCK)
    (tmp_path / "t").write_text(jsonl(prompt("one"), prompt("x" * 40 * file_stream.BLOCK), prompt("two")))
    tracemalloc.start()
    events = drain(follow(tmp_path / "t"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [(event.text, event.line) for event in of(Prompt, events)] == [("one", 1), ("two", 3)]
    assert [event.line for event in of(Unreadable, events)] == [2]
    assert peak < 8 * file_stream.BLOCK


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"just some notes\n", "not a transcript"),
        (b'{"role":"user","message":{"content":[{"type":"text","text":"as Cursor writes"}]}}\n', "not a transcript"),
        (b'{"name": "shop", "messages": [{"role": "user"}]}\n', "not a transcript"),
        (jsonl(prompt("one")).encode("utf-16"), "UTF-8"),
        (json.dumps([prompt("one")], indent=2).encode(), "no conversation that ait can read"),
        (b"SQLite format 3\0", "opencode export"),
    ],
)
def test_what_is_no_transcript_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "t").write_bytes(content)
    with pytest.raises(AitError, match=cause):
        reading.open_file(tmp_path / "t")


def test_a_path_that_is_no_file_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in (("pipe", "not a regular file"), (".", "not a regular file"), ("absent", "No such file")):
        with pytest.raises(AitError, match=cause):
            reading.open_file(tmp_path / name)
