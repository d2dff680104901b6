"""The chats of one project in Gemini CLI's folder, and the log of what was typed in them."""

import re
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from ait.capture.agent import Session
from ait.capture.sessions.candidates import excerpt, modified, written_since
from ait.capture.transcript.decoding import decode, first_value, seconds
from ait.capture.transcript.file_stream import ENTRY_LIMIT, Stamp, file_stamp

_TAIL = 1 << 16


class Chat(Struct, frozen=True):
    id: str
    path: str
    began: float | None
    """None for a chat with no head. Each start-up deletes the empty chats, and their processes write on regardless."""
    spoke: float
    """The time of its last message. The file also changes when another process adds a summary."""
    prompted: bool

    def session(self, how: str = "") -> Session:
        return Session("gemini", self.id, self.path, how)


class Move(Struct, frozen=True):
    """A command that took a process to another chat."""

    session_id: str
    time: float
    clears: bool


class InputLog(Struct, frozen=True):
    exists: bool
    ids: frozenset[str]
    """The chats that somebody typed in, which leaves out headless runs."""
    moves: tuple[Move, ...]


class _Typed(Struct, rename="camel"):
    session_id: str = ""
    message: str = ""
    timestamp: str = ""


class _Registry(Struct):
    projects: dict[str, str] = {}


_TYPED = msgspec.json.Decoder(list[_Typed])
_REGISTRY = msgspec.json.Decoder(_Registry)


def project_folder(home: Path, cwd: str) -> Path:
    slug = _slugs(home / "projects.json", file_stamp(home / "projects.json")).get(cwd)
    return home / "tmp" / (slug or project_hash(cwd))


def project_hash(folder: str) -> str:
    import hashlib

    return hashlib.sha256(folder.encode(errors="replace")).hexdigest()


def read_project(folder: Path, since: float) -> tuple[list[Chat], InputLog]:
    log = _log(folder / "logs.json", file_stamp(folder / "logs.json"))
    files = written_since(folder / "chats", since, (".json", ".jsonl"))
    return [chat for file in files if (chat := _chat(file, file_stamp(file), log.ids))], log


@lru_cache(maxsize=16)
def _slugs(registry: Path, _unchanged_since: Stamp) -> dict[str, str]:
    return (decode(_REGISTRY, excerpt(registry, ENTRY_LIMIT)) or _Registry()).projects


@lru_cache(maxsize=512)
def _chat(path: Path, _unchanged_since: Stamp, known_ids: frozenset[str]) -> Chat | None:
    head, tail = excerpt(path, 1024), excerpt(path, -_TAIL)
    if not path.name.startswith("session-") or re.search(rb'"kind": ?"subagent"', head + tail[-1024:]):
        return None
    short = path.stem.rpartition("-")[2]
    id = first_value(head, "sessionId") or next((id for id in known_ids if id.startswith(short)), short)
    began = seconds(first_value(head, "startTime"))
    last = tail.rfind(b'"timestamp"')
    spoke = seconds(first_value(tail[last:], "timestamp")) if last >= 0 else None
    prompted = len(tail) == _TAIL or tail.count(b'"timestamp"') > tail.count(b"<session_context>")
    return Chat(id, str(path), began, spoke or modified(path), prompted)


@lru_cache(maxsize=256)
def _log(path: Path, version: Stamp) -> InputLog:
    entries = decode(_TYPED, excerpt(path, ENTRY_LIMIT)) or ()
    moves = (
        Move(entry.session_id, seconds(entry.timestamp) or 0, command[1] is not None)
        for entry in entries
        if (command := re.match(r"/(?:(clear|new)\b|(?:resume|chat)(?: resume\b| load\b|\s*$))", entry.message))
    )
    return InputLog(version is not None, frozenset(entry.session_id for entry in entries), tuple(moves))
