"""Following one agent's transcript: each look costs only the bytes that are new."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from ait.capture.agent import Agent, State
from ait.capture.transcript.events import Event
from ait.capture.transcript.progress import Progress
from ait.capture.transcript.reading import PIECE, TranscriptReader
from ait.store import Mark


class Sink(Protocol):
    def feed(self, events: Sequence[Event]) -> object: ...


S = TypeVar("S", bound=Sink)


class Follower(Generic[S]):
    """Feeds the events to a sink. After `/clear`, or when the file is replaced, it begins again with a new sink."""

    def __init__(self, new_sink: Callable[[Agent], S]) -> None:
        self._new_sink = new_sink
        self._sink: S | None = None
        self._source: object = None
        self._reader: TranscriptReader | None = None
        self.progress = Progress()
        self._line = 0
        self.mark = Mark()

    @property
    def watch_paths(self) -> tuple[Path, ...]:
        return self._reader.watch_paths if self._reader else ()

    @property
    def behind(self) -> bool:
        return self._reader is not None and self._reader.behind

    def follow(self, agent: Agent, piece: int | None = None) -> S:
        """Read all that is new, or only about `piece` bytes of it, and update `mark`."""
        session = agent.session
        source = (agent.key, session and (session.id, session.path))
        if self._sink is None or source != self._source:
            self._source, self._reader = source, TranscriptReader(session) if session else None
            self._sink = self._begin(agent)
        while self._reader and self._reader.behind:
            restarts = self._reader.restarts
            events = self._reader.read(piece or PIECE)
            if self._reader.restarts != restarts:
                self._sink = self._begin(agent)
            self.progress.feed(events)
            self._sink.feed(events)
            self._line = max([self._line, *(event.line for event in events)])
            if piece:
                break
        self.mark = self._by_transcript(agent, session.id) if session else self._by_state(agent)
        return self._sink

    def _begin(self, agent: Agent) -> S:
        self.progress, self._line, self.mark = Progress(), 0, Mark()
        return self._new_sink(agent)

    def _by_transcript(self, agent: Agent, session: str) -> Mark:
        progress, verdict = self.progress, agent.verdict
        # Some transcripts never mark a turn's end: a last reply and an agent at rest are all there is.
        unmarked_end = progress.turn_open and progress.verdict is None and verdict.state is State.IDLE
        calls = progress.calls_this_turn if progress.turn_open and not unmarked_end else 0
        # A transcript ends its turn a moment before the agent comes to rest, and a review made then would be stale.
        winding_down = verdict.state is State.WORKING and progress.verdict and progress.verdict.state is State.IDLE
        ended = progress.rounds + unmarked_end - bool(winding_down)
        return Mark(session, self._line, progress.rounds, ended, calls, verdict.state, verdict.detail, verdict.plan)

    def _by_state(self, agent: Agent) -> Mark:
        before, verdict = self.mark, agent.verdict
        if verdict.state is State.UNKNOWN:
            return before
        ends = verdict.state is State.IDLE and before.state in (State.WORKING, State.WAITING)
        line = before.line + (verdict.state is not before.state)
        return Mark("", line, None, before.ended + ends, 0, verdict.state, verdict.detail, verdict.plan)
