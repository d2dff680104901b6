"""The first half of a review: the record, the context and a skill become the requests to send."""

import hashlib
import time

from msgspec import Struct
from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.concerns import Concern
from ait.errors import AitError
from ait.record.advancing import advance
from ait.record.marks import mark_of
from ait.shadow import skills
from ait.shadow.review.evidence import context
from ait.shadow.review.evidence.conversation import Conversation
from ait.shadow.review.following import Follower
from ait.shadow.review.job import Job
from ait.shadow.review.prompt import building
from ait.shadow.review.suggestion import suggest
from ait.store import Advice, Review, ReviewKind, Store

EXCHANGES = 4
SEEN_DIFFS = 2000


class NothingToReadError(AitError):
    """A model that is shown nothing finds nothing wrong, so it is not asked."""


class Coverage(Struct, frozen=True):
    """What an agent's last good review covered. It is stored, so a restarted shadow carries on from here."""

    session: str = ""
    since: int = 0
    line: int = 0
    seen: tuple[str, ...] = ()
    """Fingerprints of the file diffs that were sent whole, oldest first."""
    evidence: str = ""
    """A hash of what it was about."""
    newest_concern: int = 0
    """The latest concern that it was told of."""


class PreparedReview(Struct, frozen=True):
    job: Job
    review: Review
    skill: skills.Skill
    requests: list[building.Request]
    findings: list[Concern]
    coverage: Coverage
    """To be stored if the review goes well."""
    sources: tuple[str, ...]
    """What every request holds, for the receipt."""
    problems: list[str]


class Preparer:
    """It remembers the transcript, so that a later review of the same agent reads only what is new."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._secrets: frozenset[str] = frozenset()
        self._follower = Follower(lambda agent: Conversation(agent, self._secrets))

    def prepare(self, job: Job) -> PreparedReview:
        agent, started, self._secrets = job.agent, time.time(), job.secrets
        mark = mark_of(agent, advance(self._store, agent).overview)
        conversation = self._follower.follow(agent)
        catalogue = skills.load(agent.cwd)
        review = job.review(started)
        skill = catalogue.skill(job.skill or (skills.ASK if review.question else suggest(agent, conversation)))
        persona = catalogue.persona(job.settings.persona)
        fetched = context.fetch(agent, conversation, job.task)
        if not (conversation.position or agent.screen.strip() or fetched.changes.files):
            raise NothingToReadError("There is nothing to review yet: no conversation, no screen and no changes.")
        if job.kind is ReviewKind.SUMMARY and agent.session and not conversation.rounds:
            raise NothingToReadError("The agent was given no work.")

        record = advance(self._store, agent, fetched.changes)
        advice = self._store.advice(agent.key, mark.session)
        findings = advice.findings
        raised = [concern for concern in advice.concerns + advice.handled if not concern.check]
        last = self._store.reviews.coverage(agent.key, Coverage) or Coverage()
        evidence = _hash(conversation.position, agent.screen, fetched.changes.files, skill.name, persona.name)
        coverage = _next(last, mark.session, conversation.position, evidence, raised)
        brief = building.Brief(
            persona=persona,
            skill=skill,
            question=review.question,
            since=coverage.since if skill.concerns else 0,
            seen=frozenset(coverage.seen if job.automatic else ()),
            facts=findings,
            open=[concern for concern in raised if concern.id <= coverage.newest_concern],
            rejected=list(advice.rejected),
            exchanges=_exchanges(advice) if review.question else [],
        )
        requests = building.build(agent, conversation, fetched, brief, job.settings.budget)
        seen = dict.fromkeys((*coverage.seen, *(diff for request in requests for diff in request.seen)))
        return PreparedReview(
            job,
            replace(review, skill=skill.name, persona=persona.name, mark=mark),
            skill,
            requests,
            findings,
            replace(coverage, seen=tuple(seen)[-SEEN_DIFFS:]),
            (
                *_sources(agent, fetched),
                *(f"the project's own {s.kind} {s.name}" for s in (skill, persona) if s.origin == "project"),
            ),
            [*catalogue.problems, *record.overview.problems],
        )


def _next(last: Coverage, session: str, line: int, evidence: str, raised: list[Concern]) -> Coverage:
    if last.session != session or last.line > line:
        last = Coverage()
    if last.evidence == evidence:
        return last  # Nothing has changed, so ask just as before, and the cache will answer.
    since = last.since if last.line == line else last.line
    return Coverage(session, since, line, last.seen, evidence, max((concern.id for concern in raised), default=0))


def _hash(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()


def _exchanges(advice: Advice) -> list[tuple[str, str]]:
    """The advice that a follow-up question may be about."""
    answered = [review for review in advice.reviews if review.text or review.concerns]
    return [
        (
            review.question or f"({review.skill or 'review'})",
            "\n".join([review.text, *(concern.item() for concern in review.concerns)]),
        )
        for review in answered[-EXCHANGES:]
    ]


def _sources(agent: Agent, fetched: context.Context) -> tuple[str, ...]:
    screen = ["the screen" if agent.session else "the screen (no transcript)"] if agent.screen.strip() else []
    named = [("task", fetched.task), ("plan", fetched.plan), *(("rules", rules) for rules in fetched.rules)]
    return (*screen, *(f"the {role} in {document.name}" for role, document in named if document))
