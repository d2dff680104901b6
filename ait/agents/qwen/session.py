"""Qwen Code names its session in `sessions/<pid>.json`. Older versions write no such file."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from ait.capture.agent import Session, Sighting
from ait.capture.sessions.candidates import Candidates, SessionFinder, excerpt, modified, written_since
from ait.capture.sessions.environment import own_path, variable
from ait.capture.transcript.decoding import decode


class _Registration(Struct, rename="camel"):
    session_id: str
    cwd: str


_REGISTRATION = msgspec.json.Decoder(_Registration)


def _candidates(agents: list[Sighting]) -> dict[str, Candidates]:
    return {agent.pane.id: _candidates_of(agent) for agent in agents}


def _candidates_of(agent: Sighting) -> Candidates:
    file = own_path(agent, "QWEN_HOME", ".qwen", f"sessions/{agent.pid}.json")
    # An older one was left by a killed process that had the same pid.
    own = decode(_REGISTRATION, excerpt(file, 1 << 16)) if modified(file) >= agent.started else None
    if own and re.fullmatch(r"[\w-]+", own.session_id):
        chat = _chats(agent, own.cwd) / f"{own.session_id}.jsonl"
        # The second file is there before the first prompt. With neither, a setting has moved the chats.
        if modified(chat) or modified(chat.with_suffix(".runtime.json")):
            return Candidates(Session("qwen", own.session_id, str(chat), "status file"))
        return Candidates()
    files = written_since(_chats(agent, agent.cwd), agent.started, (".jsonl",))
    return Candidates(None, tuple(Session("qwen", file.stem, str(file)) for file in files))


def _chats(agent: Sighting, cwd: str) -> Path:
    named_by = "QWEN_RUNTIME_DIR" if variable(agent, "QWEN_RUNTIME_DIR") else "QWEN_HOME"
    return own_path(agent, named_by, ".qwen", f"projects/{re.sub('[^a-zA-Z0-9]', '-', cwd)}/chats")


SESSION = SessionFinder(_candidates)
