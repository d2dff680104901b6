"""Conversations that their agents have left, by ending or by `/clear`."""

from ait.capture import processes
from ait.capture.agent import Agent, Session
from ait.capture.panes.listing import Pane
from ait.store import Record, Store
from ait.store.agents import FROM_RECORD


def left_conversations(store: Store) -> list[Record]:
    """Those of every tmux server. The store is asked, so no server has to run."""
    held = {record.conversation for record in store.records.all() if processes.runs(record.pid, record.start_stamp)}
    return [record for record in store.records.conversations() if record.conversation not in held]


def as_agent(record: Record) -> Agent:
    """What `advance` needs to take in the rest of such a conversation."""
    session = Session(record.name, record.session, record.transcript, FROM_RECORD)
    return Agent(record.key, record.name, record.cwd, session, Pane(record.pane or "", 0))
