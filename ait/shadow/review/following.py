"""Following a transcript for more detail than a record keeps. Each look costs only the bytes that are new."""

from collections.abc import Callable, Sequence
from typing import Generic, Protocol, TypeVar

from ait.capture.agent import Agent, Session
from ait.capture.transcript.events import Event
from ait.capture.transcript.reading import TranscriptReader


class Sink(Protocol):
    def feed(self, events: Sequence[Event]) -> None: ...


S = TypeVar("S", bound=Sink)


class Follower(Generic[S]):
    """Feeds the events to a sink. After `/clear`, or when the file is replaced, it begins again with a new sink."""

    def __init__(self, new_sink: Callable[[Agent], S]) -> None:
        self.session: Session | None = None
        self.moved = False
        """The last look brought events."""
        self._new_sink = new_sink
        self._sink: S | None = None
        self._followed: object = None
        self._reader: TranscriptReader | None = None

    def follow(self, agent: Agent) -> S:
        self.session, self.moved = (session := agent.session), False
        followed = (agent.key, session and (session.id, session.path))
        if self._sink is None or followed != self._followed:
            self._followed, self._reader = followed, TranscriptReader(session) if session else None
            self._sink = self._new_sink(agent)
        while self._reader and self._reader.behind:
            restarts = self._reader.restarts
            events = self._reader.read()
            if self._reader.restarts != restarts:
                self._sink = self._new_sink(agent)
            self._sink.feed(events)
            self.moved |= bool(events)
        return self._sink
