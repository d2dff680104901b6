"""A concern's life: raised once, held back if it was rejected, and resolved when later work settles it."""

import sqlite3
import time
from collections.abc import Iterable, Sequence

from msgspec import Struct, convert
from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.concerns import Concern, Priority, Status
from ait.store import tables
from ait.store.event_log import note
from ait.store.records import register, session_of
from ait.store.tables import as_json
from ait.store.values import Badge, Review
from ait.text import one_line

STANDING = (Status.OPEN, Status.FORWARDED, Status.SPUN_OFF)
_COMPARED = 200
_CONTENT = ("priority", "region", "body", "evidence", "grounded", "line", "disposition", "verified")
_COLUMNS = f'id, status, check_name AS "check", finding AS key, {", ".join(_CONTENT)}'
# A rejection follows the conversation, since a resumed agent is a new run with the same session.
_REJECTED = """id IN (
    SELECT id FROM concerns WHERE key = :key AND status = 'rejected' UNION
    SELECT id FROM concerns WHERE status = 'rejected' AND session != ''
        AND session IN (:session, (SELECT session FROM runs WHERE key = :key)))"""


def select(db: sqlite3.Connection, where: str, **values: object) -> tuple[Concern, ...]:
    """Most serious first, then oldest first."""
    cursor = db.execute(f"SELECT {_COLUMNS} FROM concerns WHERE {where}", values)
    found = (convert(dict(row), Concern, strict=False) for row in cursor)
    return tuple(sorted(found, key=lambda concern: (concern.priority.rank, concern.id)))


def having(db: sqlite3.Connection, key: str, *statuses: Status) -> tuple[Concern, ...]:
    where = "key = :key AND status IN (SELECT value FROM json_each(:statuses))"
    return select(db, where, key=key, statuses=as_json(statuses))


def rejected(db: sqlite3.Connection, key: str, session: str) -> tuple[tuple[Concern, ...], int]:
    """The rejected concerns, and how often they were held back."""
    query = f"SELECT total(suppressed) FROM concerns WHERE {_REJECTED}"
    (suppressed,) = db.execute(query, {"key": key, "session": session}).fetchone()
    return select(db, _REJECTED, key=key, session=session), int(suppressed)


def badges(db: sqlite3.Connection, keys: list[str], latest: dict[str, Review]) -> dict[str, Badge]:
    query = """SELECT key, sum(priority = 'high'), sum(priority = 'medium'), sum(priority = 'low'),
                   max(iif(priority = 'low', 0, id))
               FROM concerns WHERE status = 'open' AND key IN (SELECT value FROM json_each(?)) GROUP BY key"""
    found = {key: Badge(review=review) for key, review in latest.items()}
    for key, high, medium, low, newest in db.execute(query, (as_json(keys),)):
        found[key] = Badge(high, medium, low, newest, latest.get(key))
    return found


def set_status(db: sqlite3.Connection, ids: Iterable[int], status: Status, by: int | None = None) -> None:
    query = """UPDATE concerns SET status = ?1, updated = ?2, resolved_by = ?3 WHERE id = ?4 AND status != ?1
               RETURNING key, body"""
    for number in ids:
        for key, body in db.execute(query, (status, time.time(), by, number)).fetchall():
            note(db, key, "reopened" if status is Status.OPEN else status, f"#{number} {body}")


class Difference(Struct, frozen=True):
    """How the checks' present findings differ from the stored ones."""

    new: list[Concern]
    revised: list[Concern]
    settled: list[int]

    def __bool__(self) -> bool:
        return bool(self.new or self.revised or self.settled)


def compare(db: sqlite3.Connection, agent: Agent, findings: Sequence[Concern]) -> Difference:
    standing = {concern.key: concern for concern in having(db, agent.key, *STANDING) if concern.check}
    new, revised = [], []
    for finding in {finding.key: _tidy(finding) for finding in unrejected(db, agent, findings)}.values():
        if (stored := standing.pop(finding.key, None)) is None:
            new.append(finding)
        elif (current := replace(finding, id=stored.id, status=stored.status)) != stored:
            revised.append(current)
    return Difference(new, revised, [concern.id for concern in standing.values()])


def unrejected(db: sqlite3.Connection, agent: Agent, findings: Sequence[Concern]) -> list[Concern]:
    # A key may name a place in one transcript, so after `/clear` it takes the same words to make the same finding.
    query = f"SELECT finding, iif(session = :session, NULL, body) FROM concerns WHERE check_name != '' AND {_REJECTED}"
    refused = {tuple(row) for row in db.execute(query, {"key": agent.key, "session": session_of(agent)})}
    return [found for found in findings if not {(found.key, None), (found.key, _tidy(found).body)} & refused]


def sync(db: sqlite3.Connection, agent: Agent, findings: Sequence[Concern]) -> None:
    register(db, agent)
    difference = compare(db, agent, findings)
    for number in difference.settled:
        (session,) = db.execute("SELECT session FROM concerns WHERE id = ?", (number,)).fetchone()
        set_status(db, [number], Status.RESOLVED if session == session_of(agent) else Status.DROPPED)
    for finding in difference.revised:
        _revise(db, finding)
    for finding in difference.new:
        note(db, agent.key, "finding", f"#{_insert(db, agent, finding, None)} {finding.body}")


def admit(db: sqlite3.Connection, agent: Agent, review: Review, resolved: Iterable[int]) -> None:
    """Record a review's concerns, except those that are rejected or already stand, and what it found fixed."""
    from ait.store.repeats import closest

    standing = having(db, agent.key, *STANDING)
    known = _latest(standing) + _latest(rejected(db, agent.key, session_of(agent))[0])
    # Only the checks settle a check's finding.
    fixed = {concern.id for concern in standing if not concern.check}.intersection(resolved)
    for concern in dict.fromkeys(map(_tidy, review.concerns)):
        if (twin := closest(concern, known)) is None:
            _insert(db, agent, concern, review.id)
        elif twin.status is Status.REJECTED:
            db.execute("UPDATE concerns SET suppressed = suppressed + 1 WHERE id = ?", (twin.id,))
            note(db, agent.key, "suppressed", f"As rejected #{twin.id}: {concern.body}")
        else:
            fixed.discard(twin.id)
            db.execute("UPDATE concerns SET repeats = repeats + 1 WHERE id = ?", (twin.id,))
            note(db, agent.key, "repeated", f"As #{twin.id}: {concern.body}")
            if not twin.check and concern.priority.rank < twin.priority.rank:
                _revise(db, replace(concern, id=twin.id))
    set_status(db, sorted(fixed), Status.RESOLVED, by=review.id)


def any_serious(db: sqlite3.Connection, key: str) -> bool:
    return any(concern.priority is not Priority.LOW for concern in having(db, key, *STANDING))


def _latest(found: Iterable[Concern]) -> list[Concern]:
    """Comparing words takes time, during which no other process can write."""
    return sorted(found, key=lambda concern: concern.id)[-_COMPARED:]


def _tidy(concern: Concern) -> Concern:
    limits = {"region": 80, "body": 4000, "evidence": 1000}
    return replace(concern, **{name: one_line(getattr(concern, name), limit) for name, limit in limits.items()})


def _insert(db: sqlite3.Connection, agent: Agent, concern: Concern, review: int | None) -> int:
    now = time.time()
    owner = {"key": agent.key, "session": session_of(agent), "review": review}
    origin = {"check_name": concern.check, "finding": concern.key, "created": now, "updated": now}
    return tables.insert(db, "concerns", **owner, **origin, status=Status.OPEN, **_content(concern))


def _revise(db: sqlite3.Connection, concern: Concern) -> None:
    tables.update(db, "concerns", concern.id, updated=time.time(), **_content(concern))


def _content(concern: Concern) -> dict[str, object]:
    return {name: getattr(concern, name) for name in _CONTENT}
