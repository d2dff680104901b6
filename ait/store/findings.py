"""The checks' concerns, which follow the record: each stands for as long as the checks find it."""

import sqlite3
from collections.abc import Sequence

from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.concerns import Concern, Status
from ait.store import concerns
from ait.store.agents import conversation_id
from ait.store.event_log import note


def sync(db: sqlite3.Connection, agent: Agent, found: Sequence[Concern]) -> None:
    """Make the stored findings of the agent's conversation match all that stand now."""
    standing = _standing(db, agent)
    for finding in {finding.key: finding for finding in _unrejected(db, agent, found)}.values():
        if (stored := standing.pop(finding.key, None)) is None:
            note(db, agent.key, "finding", f"#{concerns.insert(db, agent, finding, None)} {finding.body}")
        elif (current := replace(finding, id=stored.id, status=stored.status)) != stored:
            concerns.revise(db, current)
    concerns.set_status(db, [concern.id for concern in standing.values()], Status.RESOLVED)


def _standing(db: sqlite3.Connection, agent: Agent) -> dict[str, Concern]:
    stored = [concern for concern in concerns.standing_on(db, conversation_id(agent)) if concern.check]
    # A file from format 1 holds a finding once more for each resume. The one that the user has dealt with stays.
    by_key = {concern.key: concern for concern in sorted(stored, key=lambda c: c.status is not Status.OPEN)}
    concerns.set_status(db, [concern.id for concern in stored if by_key[concern.key] is not concern], Status.DROPPED)
    return by_key


def _unrejected(db: sqlite3.Connection, agent: Agent, found: Sequence[Concern]) -> list[Concern]:
    # A key may name a place in one transcript, so after `/clear` it takes the same words to make the same finding.
    query = f"""SELECT finding, iif(session = :session, NULL, body) FROM concerns
                WHERE check_name != '' AND {concerns.REJECTED}"""
    refused = {tuple(row) for row in db.execute(query, {"key": agent.key, "session": agent.session_id})}
    return [each for each in map(concerns.tidy, found) if not {(each.key, None), (each.key, each.body)} & refused]
