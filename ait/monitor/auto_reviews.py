"""Which of a server's agents are due for a review that nobody asked for."""

import time
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ait.capture.agent import Agent, State
from ait.config import Settings
from ait.monitor.rows import Recorded
from ait.record.freshness import is_current
from ait.record.marks import mark_of, with_code_change
from ait.shadow.pane.triggers import Triggers
from ait.shadow.review.job import ASKED, Job
from ait.store import Mark, Overview, Review, ReviewClaim, Store
from ait.store.agents import conversation_id


class _Followed(Struct):
    triggers: Triggers
    mark: Mark
    seen: object = None


class AutoReviews:
    def __init__(self, store: Store, since: float) -> None:
        """What ended before `since` is the past, and is not reviewed."""
        self.since = since
        self._store = store
        self._followed: dict[str, _Followed] = {}

    def due(self, agents: Sequence[Agent], recorded: Mapping[str, Recorded], settings: Settings) -> list[Job]:
        # A look at a turn under way is for a shadow. Over all agents it would use up the cap on unfinished work.
        settings = replace(settings, long_turn_calls=0)
        keys = {agent.key for agent in agents}
        self._followed = {key: followed for key, followed in self._followed.items() if key in keys}
        shadowed = self._store.claims.keys(ReviewClaim.SCHEDULE) if any(agent.shadow for agent in agents) else set()
        jobs = []
        for agent in agents:
            if (followed := self._follow(agent, recorded.get(agent.key), settings)) is None:
                continue
            triggers, mark = followed.triggers, followed.mark
            if agent.key in shadowed:
                triggers.pass_over(mark)
            elif (trigger := triggers.due_in(self._store, agent, mark)) and time.monotonic() >= triggers.not_before:
                jobs.append(Job(agent, settings, trigger.reason, trigger.skill, automatic=True, mark=mark))
        return jobs

    def record(self, job: Job, review: Review) -> None:
        if (followed := self._followed.get(job.agent.key)) and not job.question:
            # The review may have read further than the job knew. Without a transcript, only we count the turns.
            read_on = job.agent.session and review.mark.line > job.mark.line
            mark = review.mark if read_on else job.mark if job.automatic else followed.mark
            followed.triggers.record_own(mark, review, asked=job.trigger == ASKED)
            followed.seen = None

    def _follow(self, agent: Agent, recorded: Recorded | None, settings: Settings) -> _Followed | None:
        """None while its conversation has not been read to the end."""
        followed, seen = self._followed.get(agent.key), (recorded, agent.session, agent.verdict)
        if followed and followed.seen == seen:
            return followed
        overview = Overview()
        if agent.session:
            # From the store: a monitor's own copy is old after it was hidden, and a review reads on by itself.
            record = self._store.records.get(agent.key)
            if not (record and record.conversation == conversation_id(agent) and record.reach.stamp is not None):
                return None
            if not (followed and followed.mark.session == agent.session_id) and not is_current(record, agent):
                return None  # What it lacks would pass for news.
            overview = record.overview
        if followed is None or followed.mark.session != agent.session_id:
            followed = self._followed[agent.key] = _Followed(Triggers(settings), mark_of(agent, overview))
            followed.triggers.pass_over(self._past(agent, overview, followed.mark))
        followed.mark = with_code_change(mark_of(agent, overview, followed.mark), self._store, agent, overview)
        followed.seen = seen
        return followed

    def _past(self, agent: Agent, overview: Overview, mark: Mark) -> Mark:
        """A short turn can be over before its transcript is first read, and is news all the same."""
        since = max(self.since, agent.process.started if agent.process else 0)
        is_news = (overview.ended or 0) > since and mark.state is State.IDLE
        return replace(mark, ended=mark.ended - is_news)
