"""Reading transcripts in tests. `recorded/` holds what the real CLIs wrote in the lab, at its pinned versions."""

import json
from pathlib import Path

import msgspec

from ait.capture.transcript import reading
from ait.privacy.at_rest import masked

AGENTS = ("claude", "codex", "gemini", "opencode")
RECORDED = Path(__file__).with_name("recorded")
RECORDINGS = sorted(RECORDED.glob("*/*"))


def recording(agent, chapter):
    return next((RECORDED / agent).glob(f"{chapter}.*"))


def read(path):
    return list(reading.events(reading.open_file(path)))


def jsonl(*records):
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def read_records(folder, *records):
    path = folder / "transcript.jsonl"
    path.write_text(jsonl(*records))
    events = read(path)
    assert read_resuming(reading.open_file(path)) == events
    return events


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def texts(kind, events):
    return [event.text for event in of(kind, events)]


def drain(reader, limit=1 << 20):
    events = []
    while reader.behind:
        events += reader.read(limit)
    return events


def stored(positions):
    return msgspec.json.decode(json.dumps(masked(positions)), type=tuple[reading.Position, ...])


def read_resuming(session, positions=()):
    """With a new reader for each entry, which has only the stored positions of the one before."""
    events = []
    while True:
        reader = reading.TranscriptReader(session, positions)
        events += reader.read(limit_bytes=1)
        assert reader.restarts == 0
        positions = stored(reader.positions)
        if not reader.behind:
            assert drain(reading.TranscriptReader(session, positions)) == []
            return events
