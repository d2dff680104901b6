"""What Qwen Code keeps apart from a chat: its sub-agents' chats, and large outputs."""

import math
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from ait.capture.agent import Session
from ait.capture.sessions.candidates import excerpt, written_since
from ait.capture.transcript.decoding import decode, first_value, seconds
from ait.capture.transcript.file_bytes import file_stamp
from ait.capture.transcript.file_stream import ENTRY_LIMIT
from ait.capture.transcript.saved_output import Saved, saved_output
from ait.capture.transcript.sub_agent_files import SubAgentListing

_ID = re.compile(r"[\w-]+")
_SAVED = re.compile(r"/(tmp/[0-9a-f]{64}/(?:tool-results/|background-shells/[\w-]+/)?[\w.:-]+\.(?:output|txt))\Z")


class _Origin(Struct, rename="camel"):
    session_id: str


class _Copy(Struct, rename="camel"):
    forked_from: _Origin
    timestamp: str | None = None


_COPY = msgspec.json.Decoder(_Copy)


def sub_agents(session: Session) -> SubAgentListing:
    """A branch also has those that its origin had started by then, which stay in the origin's folder."""
    chat = Path(session.path)
    if chat.parent.name != "chats" or not _ID.fullmatch(session.id):
        return SubAgentListing()
    top = chat.parent.with_name("subagents")
    files = written_since(top / session.id, 0, (".jsonl",))
    seen, parted = {session.id}, math.inf
    while (stamp := file_stamp(chat)) and stamp[1] and (fork := _fork(chat, stamp[0])) and fork[0] not in seen:
        origin, parted = fork[0], min(parted, fork[1])
        files += (file for file in written_since(top / origin, 0, (".jsonl",)) if _began(file) <= parted)
        seen.add(origin)
        chat = chat.with_name(f"{origin}.jsonl")
    return SubAgentListing({file.stem.removeprefix("agent-"): file for file in files}, (top / session.id,))


def name(path: Path) -> str:
    return first_value(excerpt(path, 4096), "agentName") or "sub-agent"


def output(chat: Path, path: str) -> Saved:
    """`path` is where a chat says that an output was saved. The CLI's folder may have moved since."""
    projects = next((folder for folder in chat.parents[2:4] if folder.name == "projects"), None)
    named = _SAVED.search(path[:4096])
    return saved_output(projects.parent, *named[1].split("/")) if projects and named else None


@lru_cache(maxsize=512)
def _fork(chat: Path, _inode: int) -> tuple[str, float] | None:
    """The session whose entries it begins with, and the time of the last of them. They are written all at once."""
    last = None
    with suppress(OSError), chat.open("rb") as file:
        while copy := decode(_COPY, file.readline(ENTRY_LIMIT)):
            last = copy
    if last is None or not _ID.fullmatch(last.forked_from.session_id):
        return None
    return last.forked_from.session_id, seconds(last.timestamp) or 0


def _began(file: Path) -> float:
    return seconds(first_value(excerpt(file, 4096), "timestamp")) or math.inf
