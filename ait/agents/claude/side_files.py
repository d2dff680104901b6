"""The folder beside a transcript, of the same name, which holds sub-agents' transcripts and large outputs.

Version 2.0 has no such folder. It puts the sub-agents of all a project's sessions among the transcripts.
"""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ait.capture.agent import Session
from ait.capture.sessions.candidates import excerpt
from ait.capture.transcript.decoding import first_value
from ait.capture.transcript.file_bytes import Stamp, Unwritten, file_stamp
from ait.capture.transcript.saved_output import Saved, saved_output
from ait.capture.transcript.sub_agent_files import SubAgentListing

# Claude Code's own errands get a copy of the conversation, and do none of its work.
_SUB_AGENT = re.compile(r"agent-(?!a(?:compact|prompt_suggestion|side_question)-)([\w-]+)\.jsonl")
_WARM_UP = re.compile(rb'"content"\s*:\s*"Warmup"')
_SESSION_ID = re.compile(r"[0-9a-f-]{36}")


def sub_agents(session: Session) -> SubAgentListing:
    transcript = Path(session.path)
    top, files = _sub_agents_folder(transcript), _flat_files(transcript)
    folders = dict.fromkeys([top, transcript.parent] if _flat_names(transcript.parent) else [top])
    # A workflow's agents are in folders of their own.
    for place, _, names in os.walk(top):
        folders[folder := Path(place)] = None
        files |= {found[1]: folder / name for name in names if (found := _SUB_AGENT.fullmatch(name))}
    return SubAgentListing(files, tuple(folders))


def has_file(transcript: Path, agent_id: str) -> bool:
    """An entry that names no sub-agent may be any one's."""
    folder = _sub_agents_folder(transcript)
    if agent_id:
        return os.path.exists(folder / f"agent-{agent_id}.jsonl") or agent_id in _flat_files(transcript)
    return os.path.exists(folder) or bool(_flat_files(transcript))


def name(path: Path) -> str:
    kind = first_value(excerpt(path.with_suffix(".meta.json"), 4096), "agentType")
    return plain_name(path.stem.removeprefix("agent-"), kind or "agent")


def plain_name(agent_id: str, kind: str = "agent") -> str:
    return f"{kind}-{agent_id[-7:]}".rstrip("-")


def output(transcript: Path, session_id: str, file_name: str) -> Saved:
    """A fork's outputs stay with the session that made them, and a copied session may have been renamed."""
    parents = (folder.parent for folder in transcript.parents if folder.name == "subagents")
    own = next(parents, _own_folder(transcript)) if _SUB_AGENT.fullmatch(transcript.name) else _own_folder(transcript)
    found = (saved_output(own.parent, folder, "tool-results", file_name) for folder in (own.name, session_id))
    return next(filter(None, found), None)


def _flat_files(transcript: Path) -> dict[str, Path]:
    if _SUB_AGENT.fullmatch(transcript.name) or not (names := _flat_names(transcript.parent)):
        return {}
    renamed = not _SESSION_ID.fullmatch(transcript.stem)
    session = first_value(excerpt(transcript, 1 << 16), "sessionId") if renamed else transcript.stem
    files = {}
    for id, name in names:
        with suppress(Unwritten):
            if _parent_session(transcript.parent, name) == session:
                files[id] = transcript.with_name(name)
    return files


def _flat_names(folder: Path) -> tuple[tuple[str, str], ...]:
    return _list_flat_names(folder, file_stamp(folder))


@lru_cache(maxsize=256)
def _list_flat_names(folder: Path, _unchanged_since: Stamp) -> tuple[tuple[str, str], ...]:
    """Each sub-agent's id, and the name of its file."""
    try:
        return tuple((found[1], name) for name in os.listdir(folder) if (found := _SUB_AGENT.fullmatch(name)))
    except OSError:
        return ()


@lru_cache(maxsize=1 << 14)
def _parent_session(folder: Path, name: str) -> str:
    """Empty for the agents that only warm the model's cache at each start."""
    head = excerpt(folder / name, 4096)
    if len(head) < 4096 and b"\n" not in head:
        raise Unwritten
    return "" if _WARM_UP.search(head.partition(b"\n")[0]) else first_value(head, "sessionId") or ""


def _own_folder(transcript: Path) -> Path:
    return transcript.parent / transcript.stem


def _sub_agents_folder(transcript: Path) -> Path:
    return _own_folder(transcript) / "subagents"
