"""The folder beside a transcript, of the same name, which holds sub-agents' transcripts and large outputs."""

import os
import re
from pathlib import Path

from ait.capture.agent import Session
from ait.capture.sessions.candidates import excerpt
from ait.capture.transcript.decoding import first_value
from ait.capture.transcript.saved_output import saved_output
from ait.capture.transcript.sub_agent_files import Listing

# Claude Code's own errands get a copy of the conversation, and do none of its work.
_SUB_AGENT = re.compile(r"agent-(?!a(?:compact|prompt_suggestion|side_question)-)([\w-]+)\.jsonl")


def sub_agents(session: Session) -> Listing:
    top = _sub_agents_folder(Path(session.path))
    files: dict[str, Path] = {}
    folders = {top: None}
    # A workflow's agents are in folders of their own.
    for place, _, names in os.walk(top):
        folders[folder := Path(place)] = None
        files |= {found[1]: folder / name for name in names if (found := _SUB_AGENT.fullmatch(name))}
    return Listing(files, tuple(folders))


def has_file(transcript: Path, agent_id: str) -> bool:
    """An entry that names no sub-agent may be any one's."""
    folder = _sub_agents_folder(transcript)
    return os.path.exists(folder / f"agent-{agent_id}.jsonl" if agent_id else folder)


def name(path: Path) -> str:
    kind = first_value(excerpt(path.with_suffix(".meta.json"), 4096), "agentType")
    return plain_name(path.stem.removeprefix("agent-"), kind or "agent")


def plain_name(agent_id: str, kind: str = "agent") -> str:
    return f"{kind}-{agent_id[-7:]}".rstrip("-")


def output(transcript: Path, session_id: str, file_name: str) -> tuple[str, bool] | None:
    """A fork's outputs stay with the session that made them, and a copied session may have been renamed."""
    parents = (folder.parent for folder in transcript.parents if folder.name == "subagents")
    own = next(parents, _own_folder(transcript)) if _SUB_AGENT.fullmatch(transcript.name) else _own_folder(transcript)
    found = (saved_output(own.parent, folder, "tool-results", file_name) for folder in (own.name, session_id))
    return next(filter(None, found), None)


def _own_folder(transcript: Path) -> Path:
    return transcript.parent / transcript.stem


def _sub_agents_folder(transcript: Path) -> Path:
    return _own_folder(transcript) / "subagents"
