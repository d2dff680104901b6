"""What our hook last noted about an agent process."""

import time
from pathlib import Path

import msgspec
from msgspec import Struct

from ait.capture.agent import Session, Sighting, State, Verdict
from ait.capture.sessions.candidates import excerpt, modified
from ait.capture.sessions.environment import own_pid
from ait.capture.transcript.decoding import decode
from ait.hook import note_file

_GRACE = 2.0


class _Note(Struct):
    event: str
    session: str
    transcript: str
    time: float


_NOTE = msgspec.json.Decoder(_Note)


def hooked_file(sighting: Sighting) -> Path | None:
    try:
        return note_file(*own_pid(sighting))
    except OSError:  # The state folder cannot be made, so no hook has written there.
        return None


def hooked_session(sighting: Sighting) -> Session | None:
    note = _read(sighting)
    return Session(sighting.agent, note.session, note.transcript, "hook") if note and note.transcript else None


def hooked_status(sighting: Sighting) -> Verdict | None:
    """No hook fires on Esc or on a denial, so a prompt counts only briefly, and a stop until the transcript grows."""
    note = _read(sighting)
    if note and note.event == "prompt" and time.time() < note.time + _GRACE:
        return Verdict(State.WORKING, rule="hook:prompt", since=note.time)
    if note and note.event == "stop" and modified(Path(note.transcript)) < note.time + _GRACE:
        return Verdict(State.IDLE, rule="hook:stop", since=note.time)
    return None


def _read(sighting: Sighting) -> _Note | None:
    path = hooked_file(sighting)
    note = decode(_NOTE, excerpt(path, 1 << 16)) if path else None
    # An older note was left by a killed process that had the same pid.
    return note if note and note.time >= sighting.started else None
