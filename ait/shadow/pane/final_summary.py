"""The summary that is written when a shadowed agent ends."""

from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.config import Settings
from ait.privacy.redaction import known_secrets
from ait.shadow import skills
from ait.shadow.review import worker
from ait.shadow.review.job import Job
from ait.store import Mark, ReviewKind, Store


class FinalSummary:
    """Keeps what can be learnt only while the agent lives: its transcript, account and secrets."""

    def __init__(self, settings: Settings, store: Store, task: str | None = None) -> None:
        self._settings, self._store, self._task = settings, store, task
        self._job: Job | None = None
        self._agent: Agent | None = None
        self._substance = 0
        self._written = False

    def note(self, agent: Agent, mark: Mark) -> None:
        # An agent on its way out drops its status file, and `/clear` leaves nothing to sum up. Keep what came before.
        substance = (agent.session is not None) + bool(mark.ended or mark.calls)
        if self._job is None or self._job.choice is None:
            job = Job(
                agent, self._settings, "the agent ended", skills.SUMMARY, task=self._task, kind=ReviewKind.SUMMARY
            )
            self._job = replace(job.with_model(), secrets=known_secrets(agent))
        if substance >= self._substance:
            self._agent, self._substance = agent, substance

    def write(self, paused: bool = False) -> None:
        """Start the summary, once, and return without waiting for it."""
        if self._written or not (self._job and self._agent):
            return
        self._written = True
        if paused:
            self._store.log.add(self._agent.key, "held", "No summary although the agent ended: the shadow is paused.")
        else:
            worker.detach(replace(self._job, agent=self._agent))
