"""What Gemini CLI keeps beside a chat: its sub-agents' chats, and large outputs."""

import re
from pathlib import Path

from ait.capture.agent import Session
from ait.capture.sessions.candidates import written_since
from ait.capture.transcript.saved_output import Saved, saved_output
from ait.capture.transcript.sub_agent_files import SubAgentListing

_SAVED = re.compile(r"/tool-outputs/(session-[\w-]+)/([\w.-]+\.txt)")


def sub_agents(session: Session) -> SubAgentListing:
    if not re.fullmatch(r"[\w-]+", session.id):
        return SubAgentListing()
    folder = Path(session.path).parent / session.id
    return SubAgentListing({file.stem: file for file in written_since(folder, 0, (".jsonl",))}, (folder,))


def name(path: Path) -> str:
    return f"agent-{path.stem[:8]}"


def output(chat: Path, excerpt: str) -> Saved:
    """The whole of an output, from the file that its excerpt names."""
    project = next((folder.parent for folder in chat.parents[:2] if folder.name == "chats"), None)
    named = _SAVED.search(excerpt, 0, 4096)
    return saved_output(project, "tool-outputs", named[1], named[2]) if project and named else None
