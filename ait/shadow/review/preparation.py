"""The first half of a review: the record, the context and a skill become the requests to send."""

import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from ait.capture.agent import Agent, State
from ait.concerns import Concern
from ait.errors import AitError
from ait.facts.turns import Turn
from ait.record.advancing import advance
from ait.record.marks import mark_of
from ait.record.work import agents_work
from ait.shadow import skills
from ait.shadow.review.evidence import context
from ait.shadow.review.evidence.conversation import Conversation, read_conversation
from ait.shadow.review.evidence.past_secrets import Bookmarks, past_secrets
from ait.shadow.review.job import Job
from ait.shadow.review.prompt import building
from ait.shadow.review.suggestion import suggest
from ait.store import Advice, Review, ReviewKind, Store, StoreError
from ait.text import counted

EXCHANGES = 4
SEEN_DIFFS = 2000
MOST_TURNS = 12
WORK_REACH = 4
"""A first review looks so many turns back for one that edited a file."""
_WORTH_SAVING = 1 << 20


class NothingToReadError(AitError):
    """A model that is shown nothing finds nothing wrong, so it is not asked."""


class Coverage(Struct, frozen=True):
    """What an agent's last good review covered. It is stored, so a restarted shadow carries on from here."""

    session: str = ""
    line: int = 0
    first: int = 0
    last: int = 0
    """The first and the last turn that it read."""
    last_turn: str = ""
    """A hash of the last, which may have gone on since."""
    seen: tuple[str, ...] = ()
    """Fingerprints of the file diffs that were sent whole, oldest first."""
    evidence: str = ""
    """A hash of what it was about."""
    newest_concern: int = 0
    """The latest concern that it was told of."""
    bookmarks: Bookmarks = Bookmarks()
    """Unlike the rest, they move on with any review that is prepared."""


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
    unread: tuple[str, ...]
    """Why the requests do not hold all of the agent's work. With any, the review cannot be clean."""


def prepare(store: Store, job: Job) -> PreparedReview:
    agent, review, catalogue = job.agent, job.review(time.time()), skills.load(job.agent.cwd)
    named = job.skill or (skills.ASK if review.question else "")
    last = store.reviews.coverage(agent.key, Coverage) or Coverage()
    record, bookmarks = advance(store, agent), _search_for_secrets(store, agent, last)
    if last.session != agent.session_id or last.line > record.overview.line:
        last = Coverage()
    turns = store.records.turns(record.conversation) if agent.session else []
    turn_count = _turns_under_review(turns, last, catalogue.skill(named or skills.REVIEW))
    conversation = read_conversation(agent, turn_count, turns, job.secrets)
    if turns and store.records.turns(advance(store, agent).conversation, 1)[0].number != turns[-1].number:
        return prepare(store, job)  # Turns are counted from the end, so a new prompt shifts them.
    skill = catalogue.skill(named or suggest(agent, conversation))
    persona = catalogue.persona(job.settings.persona)
    fetched = context.fetch(
        agent, conversation, job.task, None if _worked_elsewhere(agent) else agents_work(store, agent)
    )
    if not (turns or conversation.steps or agent.screen.strip() or fetched.changes.files):
        raise NothingToReadError("There is nothing to review yet: no conversation, no screen and no changes.")
    if job.kind is ReviewKind.SUMMARY and agent.session and not any(turn.prompt for turn in turns):
        raise NothingToReadError("The agent was given no work.")

    mark = mark_of(agent, record.overview)
    # The record waits for the rest of a last half entry, which a saved file will never get.
    problems = advance(store, agent, fetched.changes).overview.problems or tuple(conversation.problems)
    advice = store.advice(agent.key, mark.session)
    raised = [concern for concern in advice.concerns + advice.handled if not concern.check]
    evidence = _hash(mark.line, agent.screen, fetched.changes.files, skill.name, persona.name)
    # If nothing has changed, ask just as before, and the cache will answer.
    newest = last.newest_concern if last.evidence == evidence else max((concern.id for concern in raised), default=0)
    brief = building.Brief(
        persona=persona,
        skill=skill,
        question=review.question,
        seen=frozenset(last.seen if job.automatic else ()),
        findings=advice.findings,
        open=[concern for concern in raised if concern.id <= newest],
        rejected=list(advice.rejected),
        exchanges=_exchanges(advice) if review.question else [],
    )
    requests = building.build(agent, conversation, fetched, brief, budget_of(job))
    seen = tuple(dict.fromkeys((*last.seen, *(diff for request in requests for diff in request.seen))))
    read = (turns[-turn_count].number, turns[-1].number, _turn_hash(turns[-1])) if turns else (0, 0, "")
    return PreparedReview(
        job,
        replace(review, skill=skill.name, persona=persona.name, mark=mark),
        skill,
        requests,
        advice.findings,
        Coverage(mark.session, mark.line, *read, seen[-SEEN_DIFFS:], evidence, newest, bookmarks),
        (
            *_sources(agent, fetched),
            *(f"the project's own {s.kind} {s.name}" for s in (skill, persona) if s.origin == "project"),
        ),
        [*catalogue.problems, *problems],
        (
            *problems,
            *map(
                conversation.redactor.clean,
                _unread(agent, conversation, fetched, last if skill.concerns else Coverage()),
            ),
            *requests[0].unread,
        ),
    )


def budget_of(job: Job) -> int:
    """The setting, or less for a model with a small window, which must hold its answer too."""
    window = job.choice.window if job.choice else None
    return min(job.settings.budget, window * 3 // 4) if window else job.settings.budget


def _search_for_secrets(store: Store, agent: Agent, last: Coverage) -> Bookmarks:
    """A long search is saved at once, so that no later process repeats it, however this review ends."""
    if agent.session is None or not os.path.exists(agent.session.path):
        return Bookmarks()
    _, bookmarks = past_secrets(agent, agent.session, last.bookmarks)
    if bookmarks.bytes_searched - last.bookmarks.bytes_searched > _WORTH_SAVING:
        with suppress(StoreError):
            store.reviews.save_coverage(
                agent, replace(store.reviews.coverage(agent.key, Coverage) or last, bookmarks=bookmarks)
            )
    return bookmarks


def _worked_elsewhere(agent: Agent) -> bool:
    """A transcript from another machine, or of a folder that has gone, is all that there is to read."""
    return agent.session is not None and agent.session.how == "file" and not os.path.isdir(agent.cwd)


def _turns_under_review(turns: Sequence[Turn], last: Coverage, skill: skills.Skill) -> int:
    """Those with news since the last review. Without one, the latest piece of work, and the talk that followed it."""
    if not turns or skill.focus == "session":
        return min(len(turns), 2 * MOST_TURNS) or 1
    if last.last and skill.concerns:
        read_whole = any(turn.number == last.last and _turn_hash(turn) == last.last_turn for turn in turns)
        first = last.last + read_whole
        count = turns[-1].number + 1 - (first if first <= turns[-1].number else last.first)
        return max(min(count, len(turns), MOST_TURNS), 1)
    return next((age for age, turn in enumerate(reversed(turns[-WORK_REACH:]), 1) if turn.files), 1)


def _unread(agent: Agent, conversation: Conversation, fetched: context.ProjectContext, last: Coverage) -> Iterator[str]:
    yield from fetched.changes.unread
    if _worked_elsewhere(agent) and any(turn.files or turn.write_spans for turn in conversation.turns):
        yield "what its commands wrote and how its files ended up, since its folder is gone or on another machine"
    elif agent.session and agent.session.how == "file" and _shows_none_of_its_edits(conversation, fetched):
        yield "how its files ended up, since this machine's folder of that name holds none of its changes"
    if last.last and conversation.turns and (skipped := conversation.turns[0].number - last.last - 1) > 0:
        yield f"{counted(skipped, 'turn')} since the last review, before the latest {len(conversation.turns)}"
    if conversation.lost_work:
        yield "the start of a very long turn"
    if not conversation.steps and not fetched.changes.files and agent.verdict.state not in (State.WAITING, State.ERROR):
        yield "there is no transcript and no change, only a screen"


def _shows_none_of_its_edits(conversation: Conversation, fetched: context.ProjectContext) -> bool:
    named = {item.path for item in fetched.changes.left_out} - fetched.changes.not_its_own
    return any(turn.files for turn in conversation.turns) and not (fetched.changes.files or named)


def _turn_hash(turn: Turn) -> str:
    return _hash(turn.prompt, turn.closing, turn.files, turn.runs)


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


def _sources(agent: Agent, fetched: context.ProjectContext) -> tuple[str, ...]:
    screen = ["the screen" if agent.session else "the screen (no transcript)"] if agent.screen.strip() else []
    named = [("task", fetched.task), ("plan", fetched.plan), *(("rules", rules) for rules in fetched.rules)]
    return (*screen, *(f"the {role} in {document.name}" for role, document in named if document))
