"""Reading transcripts in tests. `recorded/` holds what the real CLIs wrote in the lab, at its pinned versions."""

import json
from pathlib import Path

from ait.capture.transcript import reading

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
    return read(path)


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def texts(kind, events):
    return [event.text for event in of(kind, events)]


def drain(reader, limit=1 << 20):
    events = []
    while reader.behind:
        events += reader.read(limit)
    return events
