"""The secrets that a whole conversation has shown, since its latest turns may repeat one.

They are never stored. Only the places that showed them are, so a new process reads those again, and then what is new.
"""

import threading

from msgspec import Struct

from ait.bounded import digest, remember
from ait.capture.agent import Agent, Session
from ait.capture.transcript import events
from ait.capture.transcript.events import CallOutcome, ToolCall, ToolResult
from ait.capture.transcript.reading import Position, TranscriptReader
from ait.privacy.redaction import Redactor
from ait.shadow.review.evidence.steps import of_aside

_CALLS_AT_ONCE = 500
_SESSIONS_KEPT = 8
_MOST_STRETCHES = 40

Positions = tuple[Position, ...]


class Stretch(Struct, frozen=True):
    start: Positions
    end: dict[str, int]
    """For each stream, the first line after it."""


class Bookmarks(Struct, frozen=True):
    transcript: int = 0
    """A digest of the session's id and path."""
    stretches: tuple[Stretch, ...] = ()
    """Those that showed a secret."""
    rest: Positions = ()
    """Where the part begins that has not been searched."""

    @property
    def bytes_searched(self) -> int:
        return sum(position.offset for position in self.rest)


class _Shown(Struct):
    call: ToolCall
    result: ToolResult
    stretch: Stretch


class _Learner:
    def __init__(self, agent: Agent, session: Session, bookmarks: Bookmarks) -> None:
        self._session, self._redactor = session, Redactor(agent)
        self._calls: dict[str, tuple[ToolCall, Positions]] = {}
        self._awaited: dict[str, Positions] = {}
        self._users_command: tuple[ToolCall, Positions] | None = None
        self._stretches: list[Stretch] = []
        for stretch in bookmarks.stretches:
            self._read(TranscriptReader(session, stretch.start), stretch.end)
        self._awaited, self._users_command = {}, None
        self._reader = TranscriptReader(session, bookmarks.rest)

    def catch_up(self) -> tuple[frozenset[str], Bookmarks]:
        self._read(self._reader)
        # A result says nothing without its call, so a new process begins before any call that has none yet.
        waiting = [*self._awaited.values(), *([self._users_command[1]] if self._users_command else [])]
        rest = min(waiting, key=_lines_before, default=self._reader.positions)
        return self._redactor.known, Bookmarks(_digest_of(self._session), tuple(self._stretches), rest)

    def _read(self, reader: TranscriptReader, end: dict[str, int] | None = None) -> None:
        shown: list[_Shown] = []
        while reader.behind and not (end and _has_reached(reader.positions, end)):
            start, piece = reader.positions, reader.read()
            lines = {position.stream_id: position.line for position in reader.positions}
            shown += filter(None, (self._take(event, start, lines) for event in piece))
            if len(shown) >= _CALLS_AT_ONCE:
                self._study(shown)
                shown = []
        self._study(shown)

    def _study(self, shown: list[_Shown]) -> None:
        for at in self._redactor.study([(each.call, each.result) for each in shown]):
            stretch, last = shown[at].stretch, self._stretches[-1] if self._stretches else None
            if last and (last.start == stretch.start or len(self._stretches) >= _MOST_STRETCHES):
                self._stretches[-1] = Stretch(min(last.start, stretch.start, key=_lines_before), stretch.end)
            else:
                self._stretches.append(stretch)

    def _take(self, event: events.Event, start: Positions, end: dict[str, int]) -> _Shown | None:
        match event:
            case ToolCall():
                remember(self._calls, event.id, (event, start))
                remember(self._awaited, event.id, start)
            case ToolResult() if asked := self._calls.get(event.call_id):
                if event.outcome is not CallOutcome.RUNNING:
                    self._awaited.pop(event.call_id, None)
                return _Shown(asked[0], event, Stretch(asked[1], end))
            case events.Prompt(queued=False):
                self._awaited = {}
            case events.Aside(instructs=False):
                # Some agents record a `!` command and its output apart.
                typed, self._users_command = self._users_command, None
                if typed and not event.text.startswith("!"):
                    return _Shown(typed[0], ToolResult("", CallOutcome.OK, event.text), Stretch(typed[1], end))
                call, result = of_aside(event.text)
                self._users_command = (call, start) if event.text.startswith("!") else None
                return _Shown(call, result, Stretch(start, end))
        return None


def _digest_of(session: Session) -> int:
    return digest(session.id, session.path)


def _has_reached(place: Positions, end: dict[str, int]) -> bool:
    lines = {position.stream_id: position.line for position in place}
    return all(lines.get(stream, 0) >= line for stream, line in end.items())


def _lines_before(place: Positions) -> int:
    return sum(position.line for position in place)


_learners: dict[Session, _Learner] = {}
_lock = threading.Lock()


def past_secrets(
    agent: Agent, session: Session, bookmarks: Bookmarks | None = None
) -> tuple[frozenset[str], Bookmarks]:
    """`bookmarks` are what an earlier call returned, perhaps in another process."""
    with _lock:
        usable = bookmarks if bookmarks and bookmarks.transcript == _digest_of(session) else Bookmarks()
        learner = _learners.get(session) or _Learner(agent, session, usable)
        remember(_learners, session, learner, _SESSIONS_KEPT)
        return learner.catch_up()
