"""A concern's life: raised once, held back if it was rejected, and resolved when later work settles it."""

import sqlite3
import time
from collections.abc import Iterable

from msgspec import convert
from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.concerns import Concern, Priority, Status
from ait.store import tables
from ait.store.agents import conversation_id
from ait.store.event_log import note
from ait.store.tables import as_json
from ait.store.values import Badge, Review
from ait.text import one_line

STANDING = (Status.OPEN, Status.FORWARDED, Status.SPUN_OFF)
_COMPARED = 200
_CONTENT = ("priority", "region", "body", "evidence", "grounded", "line", "turn", "disposition", "verified")
_COLUMNS = f'id, status, check_name AS "check", finding AS key, {", ".join(_CONTENT)}'
# A rejection follows the conversation, since a resumed agent is a new process with the same session.
REJECTED = """id IN (
    SELECT id FROM concerns WHERE key = :key AND status = 'rejected' UNION
    SELECT id FROM concerns WHERE status = 'rejected' AND session != ''
        AND session IN (:session, (SELECT session FROM agents WHERE key = :key)))"""
# An agent's concerns are those on its conversation, whichever process held that, and a model's on its earlier ones.
_OWN = " UNION ".join(
    f"""SELECT agents.key, concerns.id, priority, status FROM json_each(:keys) AS wanted
        CROSS JOIN agents ON agents.key = wanted.value CROSS JOIN concerns ON {owned}
        WHERE status IN (SELECT value FROM json_each(:statuses))"""
    for owned in (
        "concerns.conversation = agents.conversation AND agents.conversation != ''",
        "concerns.key = agents.key AND check_name = ''",
    )
)


def select(db: sqlite3.Connection, where: str, **values: object) -> tuple[Concern, ...]:
    """Most serious first, then oldest first."""
    cursor = db.execute(f"SELECT {_COLUMNS} FROM concerns WHERE {where}", values)
    found = (convert(dict(row), Concern, strict=False) for row in cursor)
    return tuple(sorted(found, key=lambda concern: (concern.priority.rank, concern.id)))


def having(db: sqlite3.Connection, key: str, *statuses: Status) -> tuple[Concern, ...]:
    where = f"id IN (SELECT id FROM ({_OWN}))"
    return select(db, where, keys=as_json([key]), statuses=as_json(statuses))


def standing_on(db: sqlite3.Connection, conversation: str) -> tuple[Concern, ...]:
    where = "conversation = :conversation AND status IN (SELECT value FROM json_each(:statuses))"
    return select(db, where, conversation=conversation, statuses=as_json(STANDING))


def rejected(db: sqlite3.Connection, key: str, session: str) -> tuple[tuple[Concern, ...], int]:
    """The rejected concerns, and how often they were held back."""
    query = f"SELECT total(suppressed) FROM concerns WHERE {REJECTED}"
    (suppressed,) = db.execute(query, {"key": key, "session": session}).fetchone()
    return select(db, REJECTED, key=key, session=session), int(suppressed)


def badges(db: sqlite3.Connection, keys: list[str], latest: dict[str, Review]) -> dict[str, Badge]:
    query = f"""SELECT key, sum(open = 'high'), sum(open = 'medium'), sum(open = 'low'),
                   max(iif(open IN ('high', 'medium'), id, 0)), sum(open = '' AND priority != 'low')
               FROM (SELECT *, iif(status = 'open', priority, '') AS open FROM ({_OWN})) GROUP BY key"""
    found = {key: Badge(review=review) for key, review in latest.items()}
    values = {"keys": as_json(keys), "statuses": as_json([Status.OPEN, Status.FORWARDED])}
    for key, high, medium, low, newest, forwarded in db.execute(query, values):
        found[key] = Badge(high, medium, low, newest, latest.get(key), forwarded)
    return found


def set_status(db: sqlite3.Connection, ids: Iterable[int], status: Status, by: int | None = None) -> None:
    query = """UPDATE concerns SET status = ?1, updated = ?2, resolved_by = ?3 WHERE id = ?4 AND status != ?1
               RETURNING key, body"""
    for number in ids:
        for key, body in db.execute(query, (status, time.time(), by, number)).fetchall():
            note(db, key, "reopened" if status is Status.OPEN else status, f"#{number} {body}")


def admit(db: sqlite3.Connection, agent: Agent, review: Review, resolved: Iterable[int]) -> None:
    """Record a review's concerns, except those that are rejected or already stand, and what it found fixed."""
    from ait.store.repeats import closest

    standing = having(db, agent.key, *STANDING)
    known = _latest(standing) + _latest(rejected(db, agent.key, agent.session_id)[0])
    # Only the checks settle a check's finding.
    fixed = {concern.id for concern in standing if not concern.check}.intersection(resolved)
    for concern in dict.fromkeys(map(tidy, review.concerns)):
        if (twin := closest(concern, known)) is None:
            insert(db, agent, concern, review.id)
        elif twin.status is Status.REJECTED:
            db.execute("UPDATE concerns SET suppressed = suppressed + 1 WHERE id = ?", (twin.id,))
            note(db, agent.key, "suppressed", f"As rejected #{twin.id}: {concern.body}")
        else:
            fixed.discard(twin.id)
            db.execute("UPDATE concerns SET repeats = repeats + 1 WHERE id = ?", (twin.id,))
            note(db, agent.key, "repeated", f"As #{twin.id}: {concern.body}")
            if not twin.check and concern.priority.rank < twin.priority.rank:
                revise(db, replace(concern, id=twin.id))
    set_status(db, sorted(fixed), Status.RESOLVED, by=review.id)


def any_serious(db: sqlite3.Connection, key: str) -> bool:
    return any(concern.priority is not Priority.LOW for concern in having(db, key, *STANDING))


def _latest(found: Iterable[Concern]) -> list[Concern]:
    """Comparing words takes time, during which no other process can write."""
    return sorted(found, key=lambda concern: concern.id)[-_COMPARED:]


def tidy(concern: Concern) -> Concern:
    limits = {"region": 80, "body": 4000, "evidence": 1000}
    return replace(concern, **{name: one_line(getattr(concern, name), limit) for name, limit in limits.items()})


def insert(db: sqlite3.Connection, agent: Agent, concern: Concern, review: int | None) -> int:
    now = time.time()
    owner = {"key": agent.key, "session": agent.session_id, "conversation": conversation_id(agent), "review": review}
    origin = {"check_name": concern.check, "finding": concern.key, "created": now, "updated": now}
    return tables.insert(db, "concerns", **owner, **origin, status=Status.OPEN, **_content(concern))


def revise(db: sqlite3.Connection, concern: Concern) -> None:
    tables.update(db, "concerns", concern.id, updated=time.time(), **_content(concern))


def _content(concern: Concern) -> dict[str, object]:
    return {name: getattr(concern, name) for name in _CONTENT}
