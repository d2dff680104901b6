"""Carrying on from stored positions."""

import json
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from ait.capture.agent import Session
from ait.capture.transcript import reading
from ait.capture.transcript.events import Plan, Prompt, Reply, ToolResult
from ait.capture.transcript.reading import TranscriptReader
from ait.privacy.at_rest import masked
from tests.capture.transcript.support import RECORDINGS, drain, jsonl, of, read, read_resuming, recording, stored, texts

each_recording = pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: f"{path.parent.name}-{path.stem}")


def prompts(*words):
    return jsonl(*({"type": "user", "message": {"role": "user", "content": word}} for word in words))


@pytest.fixture
def session(tmp_path):
    (tmp_path / "t").write_text(prompts("one", "two"))
    return Session("claude", "s", str(tmp_path / "t"))


def at_the_end(session):
    reader = TranscriptReader(session)
    drain(reader)
    return stored(reader.positions)


@each_recording
def test_storing_the_positions_after_every_entry_changes_no_event(path):
    assert read_resuming(reading.open_file(path)) == read(path)


@each_recording
def test_positions_hold_no_text_of_the_conversation(path):
    events = read(path)
    said = [event.text for event in of(Prompt | Reply | Plan, events)] + [r.output for r in of(ToolResult, events)]
    phrases = set(re.findall(r"\w+ \w+", "\n".join(said)))
    reader = TranscriptReader(reading.open_file(path))
    while reader.behind:
        reader.read(limit_bytes=1)
        assert stored(reader.positions) == reader.positions
        assert not phrases & set(re.findall(r"\w+ \w+", json.dumps(masked(reader.positions))))


@pytest.mark.parametrize("layout", [{}, {"indent": 0}, {"indent": "\t"}])
def test_a_document_in_any_layout_is_read_once(tmp_path, layout):
    path = tmp_path / "export"
    path.write_text(json.dumps(json.loads(recording("opencode", "asides").read_text()), **layout))
    assert read_resuming(reading.open_file(path)) == read(path)


@pytest.mark.parametrize(
    ("now", "new", "restarts"), [(("one", "two", "three"), ["three"], 0), (("x",), ["x"], 1), ("abc", [*"abc"], 1)]
)
def test_a_file_that_changed_since_the_position(session, now, new, restarts):
    positions, before = at_the_end(session), reading.stamp(session)
    assert reading.stamp(session) == before
    Path(session.path).write_text(prompts(*now))
    reader = TranscriptReader(session, positions)
    assert reading.stamp(session) != before
    assert (texts(Prompt, drain(reader)), reader.restarts) == (new, restarts)


def test_a_state_of_another_shape_starts_the_reading_again(session):
    reader = TranscriptReader(session, [replace(at_the_end(session)[0], parser_state={"queue": 1})])
    assert (texts(Prompt, drain(reader)), reader.restarts) == (["one", "two"], 1)
